package extract

import (
	"slices"
	"strings"
	"testing"

	"paperpipe/internal/phrase"
	"paperpipe/paper"
)

var namedPapers = []struct{ title, abstract, subjects, pieces string }{
	{"Sorption of As(V) on poly(acrylic acid)", "Gels of poly(acrylic acid) take up As(V). Uptake of As(V) by poly(acrylic acid) falls with salt.",
		"As(V);poly(acrylic acid)", "V;acrylic acid;poly;acid"},
	{"Benzo[b]fluoranthene in smoked fish", "We found benzo[b]fluoranthene and 1,4-dioxane in smoked fish. Most benzo[b]fluoranthene was in the skin.",
		"benzo[b]fluoranthene", "fluoranthene;benzo;dioxane"},
	{"Hemophilia A in infants", "Hemophilia A causes bleeding. We screened infants for hemophilia A, and treated hemophilia A early.",
		"hemophilia A", "hemophilia"},
	{"Biofilms of P. aeruginosa", "We grew P. aeruginosa on catheters. Biofilms protected P. aeruginosa from antibiotics.",
		"P. aeruginosa", "aeruginosa"},
	{"CD8+ T cells in melanoma", "Tumours exclude CD8+ T cells. We counted CD8+ T cells in melanoma, and CD8+ T cells predicted survival.",
		"CD8+ T cells", "CD8;CD8+;T cells;cells"},
	{"ER+ and ER− ovarian cancer", "ER+ ovarian cancer relapses later than ER− ovarian cancer. We followed ER+ ovarian cancer and ER− ovarian cancer.",
		"ER+ ovarian cancer;ER− ovarian cancer", "ER;ER+ ovarian;ER− ovarian;cancer"},
	{"Hannah Arendt on judgement", "We read Hannah Arendt on judgement. For Arendt, judgement is political, and Arendt draws on Kant.", "", ""},
}

func TestTheTitlesSubjectPassesTheDefaultCutOff(t *testing.T) {
	e := open(t, Builtin, Options{})
	candidates, _ := e.Extract(&paper.Paper{
		Title: "Outcomes of PR+ and PR− uterine cancer",
		Abstract: "We compared PR+ uterine cancer with PR− uterine cancer. PR− uterine cancer had more NF-κB and p53 than PR+ uterine cancer. " +
			"Hypoxia, p53 and NF-κB predicted relapse in PR− uterine cancer.",
	})
	_, least := e.Defaults()
	for _, want := range []string{"PR+ uterine cancer", "PR− uterine cancer"} {
		if !slices.ContainsFunc(candidates, func(c phrase.Candidate) bool { return c.Text == want && c.Score >= least }) {
			t.Errorf("%q is not over %.2f in %v", want, least, candidates)
		}
	}
}

func TestNamesAreOfferedWholeAndOnce(t *testing.T) {
	for _, name := range Names() {
		e := open(t, name, Options{})
		for _, c := range namedPapers {
			candidates, _ := e.Extract(&paper.Paper{Title: c.title, Abstract: c.abstract})
			var texts []string
			for _, k := range phrase.Resolve(c.title, c.abstract, candidates) {
				texts = append(texts, k.Phrase)
			}
			for i, text := range texts {
				if slices.Contains(strings.Split(c.pieces, ";"), candidates[i].Text) {
					t.Errorf("%s offers the piece %q", name, candidates[i].Text)
				}
				if name != Builtin && text == strings.ToLower(text) {
					continue // a baseline may repeat a common term
				}
				if j := slices.IndexFunc(texts, func(s string) bool { return s != text && strings.Contains(" "+s+" ", " "+text+" ") }); j >= 0 {
					t.Errorf("%s offers both %q and %q", name, text, texts[j])
				}
			}
			for subject := range strings.SplitSeq(c.subjects, ";") {
				if name == Builtin && subject != "" && !slices.Contains(texts[:KeepAtLeast], subject) {
					t.Errorf("%q is not among the best of %q", subject, texts)
				}
			}
		}
	}
}
