package thesaurus

import (
	"slices"
	"strings"
	"testing"

	"paperpipe/internal/phrase"
)

func ids(matches []Match) (list []string) {
	for _, m := range matches {
		list = append(list, m.ID)
	}
	return list
}

func TestALabelIsFoundAsAPaperWritesIt(t *testing.T) {
	th := load(t, "a.tsv", strings.Join([]string{
		"aml\tLeukemia, Myeloid, Acute", "mi\tMyocardial Infarction\theart attack", "data\tDatasets", "anion\tAnions", "who\tWHO", "cat\tCats",
		"coli\tE. coli", "neg\tHER2− tumors", "cpp\tC++", "planet\tMercury (Planet)", "ad\tAlzheimer Disease", "dna\tDNA",
		"tnf\tTNF-alpha", "bile\tBile Acids", "will\tWill", "year\t2020", "dx\t2,4-Dinitrophenol",
	}, "\n"))
	for text, want := range map[string]string{
		"Acute myeloid leukaemias relapse":                  "aml",
		"ACUTE MYELOID LEUKEMIA IN CATS":                    "aml cat",
		"Leukemia, myeloid, acute":                          "aml",
		"After heart attacks":                               "mi",
		"A data set, and an ion":                            "data",
		"Those who had a CAT scan will come":                "",
		"The WHO counts cats":                               "cat who",
		"E. coli's DNA":                                     "coli dna",
		"HER2+ tumours in C, in 2020":                       "",
		"HER2− tumours in C++":                              "cpp neg",
		"The orbit of Mercury":                              "planet",
		"Alzheimer’s disease and TNF-α":                     "ad tnf",
		"We drew bile. Acids rose in bile, acids in blood.": "",
		"With 2,4-dinitrophenol":                            "dx",
	} {
		got := ids(th.Rank(text, "", nil, nil))
		if slices.Sort(got); strings.Join(got, " ") != want {
			t.Errorf("%s: %q, want %q", text, got, want)
		}
	}
	if got := th.Rank("Stones of the bile", "Acids dissolve them.", nil, nil); got != nil {
		t.Errorf("a label runs from the title into the abstract: %v", got)
	}
}

func TestEachKindOfEvidenceRaisesAConcept(t *testing.T) {
	th := load(t, "a.tsv", "1\tAtrial Fibrillation\n2\tAmniotic Fluid\tAF\n")
	score := func(title, abstract string, phrases ...phrase.Candidate) float64 {
		matches := th.Rank(title, abstract, phrases, nil)
		if len(matches) != 1 {
			t.Fatalf("%s: %v", abstract, matches)
		}
		return matches[0].Score
	}
	const text = "Atrial fibrillation is common."
	plain := score("", text)
	for name, higher := range map[string]float64{
		"the title":           score(text, ""),
		"a repeat":            score("", text+" "+text),
		"its acronym":         score("", "Atrial fibrillation (AF) is common. AF kills."),
		"the model's phrases": score("", text, phrase.Candidate{Text: "atrial fibrillation"}),
	} {
		if higher <= plain {
			t.Errorf("%s: %v, and without it %v", name, higher, plain)
		}
	}
}

func TestGeneralWordsRankLow(t *testing.T) {
	th := load(t, "a.tsv", "1\tMethods\n2\tLeptospirosis\n")
	if got := ids(th.Rank("", "Methods for leptospirosis are few in these parts.", nil, nil)); !slices.Equal(got, []string{"2", "1"}) {
		t.Errorf("got %v", got)
	}
}

func TestAStopListHoldsEverySpelling(t *testing.T) {
	list, err := LoadStopList(write(t, "stop.txt", "\ufeffCase Studies\r\n\r\n# tumor\r\n\"data set\"\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{"case-study": true, "Datasets": true, "case": false, "tumor": false} {
		if list.Has(text) != want {
			t.Errorf("Has(%q) = %v", text, !want)
		}
	}
	if got := load(t, "a.tsv", "1\tDataset\n").Rank("A dataset", "", nil, list); len(got) > 0 {
		t.Errorf("an excluded concept is offered: %v", got)
	}
}
