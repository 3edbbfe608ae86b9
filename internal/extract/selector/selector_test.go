package selector

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"paperpipe/internal/extract/bank"
	"paperpipe/internal/extract/extracttest"
	"paperpipe/internal/extract/ranker"
	"paperpipe/internal/phrase"
	"paperpipe/paper"
)

// papers have a keyphrase that only a model can tell: one of the codes in the text, at random.
func papers(n int, seed uint64) []*paper.Paper {
	list, random := extracttest.Topical(n, seed), rand.New(rand.NewPCG(seed, 9))
	for i := range list {
		code, _, _ := strings.Cut(strings.Split(list[i].Abstract, " At ")[1+random.IntN(4)], ",")
		list[i].Gold = append(list[i].Gold, code)
	}
	return ranker.Distinct(list, 0)
}

var sources struct {
	sync.Once
	Selector
}

func tuned(t *testing.T, model func(*paper.Paper) Neural) (Selector, Summary) {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	sources.Do(func() {
		var err error
		var training []paper.Paper
		for _, p := range papers(200, 1) {
			training = append(training, *p)
		}
		sources.Ranker, _, err = ranker.Train(t.Context(), training, ranker.Options{})
		must(err)
		sources.Bank, err = bank.Build(t.Context(), papers(200, 1), bank.Options{})
		must(err)
	})
	s, valid := sources.Selector, papers(100, 2)
	var outputs []Neural
	for i := 0; model != nil && i < len(valid); i++ {
		outputs = append(outputs, model(valid[i]))
	}
	summary, err := s.Tune(t.Context(), valid, outputs)
	must(err)
	return s, summary
}

func scoreOf(candidates []phrase.Candidate, text string) float64 {
	if i := slices.IndexFunc(candidates, func(c phrase.Candidate) bool { return strings.EqualFold(c.Text, text) }); i >= 0 {
		return candidates[i].Score
	}
	return 0
}

func TestEachSourceIsTrustedAsItDeserves(t *testing.T) {
	for name, c := range map[string]struct {
		model       func(*paper.Paper) Neural
		least, most float64 // of the code's mean score
	}{
		"a generator that is right once and wrong once": {func(p *paper.Paper) Neural {
			return Neural{Phrases: []phrase.Candidate{{Text: p.Gold[2], Score: 0.5}, {Text: "utter nonsense", Score: 0.99}}}
		}, 0.8, 1},
		"a tagger too unsure to mark anything": {func(p *paper.Paper) (o Neural) {
			for word := range strings.FieldsSeq(strings.ReplaceAll(p.Abstract, ",", " ,")) {
				o.Words = append(o.Words, Word{Text: word, Begin: 0.01 + 0.3*flag(word == p.Gold[2])})
			}
			return o
		}, 0.8, 1},
		"a model with nothing to say": {func(*paper.Paper) Neural { return Neural{} }, 0.15, 0.35},
	} {
		s, summary := tuned(t, c.model)
		var code, subject, nonsense float64
		for _, p := range papers(40, 3) {
			got, _ := s.Select(p, c.model(p))
			code, subject, nonsense = code+scoreOf(got, p.Gold[2])/40, subject+scoreOf(got, p.Gold[1])/40, max(nonsense, scoreOf(got, "utter nonsense"))
		}
		if code < c.least || code > c.most || subject < 0.8 || nonsense > 0.05 {
			t.Errorf("%s: the code scores %.2f, the subject %.2f, nonsense %.2f", name, code, subject, nonsense)
		}
		if summary.Ranker.AbsentAt5 != 0 || summary.Bank.AbsentAtM < 0.9 || summary.Model.CalibrationError > 0.05 ||
			(summary.Model.PresentAtM > summary.Bank.PresentAtM+0.05) != (c.least > 0.5) {
			t.Errorf("%s: %+v, %+v", name, summary, summary.Model)
		}
	}
}

func TestWhatIsOffered(t *testing.T) {
	s, summary := tuned(t, nil)
	if summary.Model != nil || !s.Valid() {
		t.Errorf("%+v, %+v", summary, s.Tuning)
	}
	// A model's placeholder is filled, and then it and the ranker have one phrase.
	p := &paper.Paper{Title: "Squid and IEEE 802 networks", Abstract: "A whale met plankton in a trench."}
	sheet := s.read(p).gather(Neural{Phrases: []phrase.Candidate{{Text: "ieee [digit] networks", Score: 1}}})
	if c := sheet.present.candidates[0]; c.modelPlace != 1 || c.rankerPlace == 0 || len(sheet.present.rows.Values) != features*len(sheet.present.candidates) {
		t.Errorf("%+v", c)
	}
	for tokenised, want := range map[bool]string{false: "deep-sea biology", true: "deep sea biology"} {
		p.Tokenised = tokenised
		if got, _ := s.Select(p, Neural{}); scoreOf(got, want) == 0 {
			t.Errorf("%q is not among %v", want, got)
		}
	}
	odd := Neural{Phrases: []phrase.Candidate{{Text: ""}, {Text: "?"}, {Text: "$x$"}, {Text: strings.Repeat("squid ", 30)}}, Words: []Word{{Text: "\u00ad"}, {Text: "squid", Inside: 1}}}
	for _, text := range []string{"", "?! $x$ ---", "squid", strings.Repeat("squid ", 30_000)} {
		got, cut := s.Select(&paper.Paper{Abstract: text}, odd)
		last := 1.0
		for _, c := range got {
			if !(c.Score >= 0 && c.Score <= last) || c.Text == "" {
				t.Errorf("%.20q gives %+v", text, c)
			}
			last = c.Score
		}
		if cut != (len(text) > 1000) {
			t.Errorf("%.20q: cut is %v", text, cut)
		}
	}
}
