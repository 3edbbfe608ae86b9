package ranker

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"paperpipe/internal/extract/document"
	"paperpipe/internal/extract/extracttest"
	"paperpipe/paper"
)

func encoded(t testing.TB, papers []paper.Paper, o Options) []byte {
	t.Helper()
	m, _, err := Train(t.Context(), papers, o)
	if err != nil {
		t.Fatal(err)
	}
	file, err := m.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestTrainingDependsOnPapersAndSeedAlone(t *testing.T) {
	papers := extracttest.Invented(150, 1)
	want := encoded(t, papers, Options{Seed: 1, Workers: 1})
	slices.Reverse(papers)
	if !bytes.Equal(want, encoded(t, append(papers, papers[:20]...), Options{Seed: 1, Workers: 3})) {
		t.Error("order, repeats or workers changed the model")
	}
	if bytes.Equal(want, encoded(t, papers, Options{Seed: 2})) {
		t.Error("the seed changed nothing")
	}
}

func TestTrainRefusesWhatItCannotLearnFrom(t *testing.T) {
	unlabelled, absent := extracttest.Invented(150, 1), extracttest.Invented(150, 1)
	for i := range unlabelled {
		unlabelled[i].Gold, absent[i].Gold = []string{" "}, []string{"absent subject"}
	}
	for want, papers := range map[string][]paper.Paper{
		"has 0 (of 0 read)":   nil,
		"has 99 (of 99 read)": extracttest.Invented(99, 1),
		"has 0 (of 150 read)": unlabelled,
		"occurs in its title": absent,
	} {
		if _, _, err := Train(t.Context(), papers, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := Train(ctx, extracttest.Invented(150, 1), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}

func countAll(papers []paper.Paper) *table {
	var all []mention
	for i := range papers {
		all = append(all, mentions(document.New(&papers[i]), labelsOf(papers[i].Gold))...)
	}
	return newTable(all, len(papers))
}

func described(p *paper.Paper, t *table, lookup func(document.Key) counts) *sheet {
	d := document.New(p)
	s, a := new(sheet), t.analyse(d, candidates(d), lookup)
	s.fill(a, a.all())
	return s
}

// If a paper's own labels reached its features, training would learn to read them.
func TestTrainingFeaturesAreThoseOfAnUnseenPaper(t *testing.T) {
	papers := extracttest.Invented(30, 1)
	for i := range papers {
		papers[i].Gold = append(papers[i].Gold, []string{"laboratory", "field results", "good"}[i%3])
	}
	all := countAll(papers)
	for i := range papers {
		others := countAll(slices.Delete(slices.Clone(papers), i, i+1))
		d := document.New(&papers[i])
		unseen := all.without(labelsOf(papers[i].Gold), mainPhrases(d, candidates(d)))
		training, serving := described(&papers[i], all, unseen).rows, described(&papers[i], others, others.lookup).rows
		if len(serving.Values) == 0 || !slices.Equal(training.Values, serving.Values) {
			t.Fatalf("paper %d has other features in training", i)
		}
	}
}

func TestRowsHaveTheirStatedWidthAndNoBadValue(t *testing.T) {
	for _, p := range []paper.Paper{{Title: "Graphs"}, {Abstract: "Graphs"}, extracttest.Invented(1, 1)[0]} {
		empty := countAll(nil)
		s := described(&p, empty, empty.lookup)
		list := s.shortlist(make(linear, current.linearSize()), s.terms())
		if len(s.rows.Values) != len(s.phrases)*current.own || len(list.rows.Values) != len(list.phrases)*current.treeFeatures() {
			t.Fatalf("%d and %d values for %d and %d phrases", len(s.rows.Values), len(list.rows.Values), len(s.phrases), len(list.phrases))
		}
		if i := slices.IndexFunc(list.rows.Values, func(v float32) bool { return !(v >= 0) || math.IsInf(float64(v), 0) }); i >= 0 {
			t.Errorf("feature %d is %v", i%current.treeFeatures(), list.rows.Values[i])
		}
	}
}

func TestCalibrationMendsOverconfidence(t *testing.T) {
	var outcomes []outcome
	for i := range 2000 { // scores of 0.9 and 0.1 that hit 60% and 20% of the time
		outcomes = append(outcomes, outcome{weight: 1, guesses: []guess{{0.9, i%5 < 3}, {0.1, i%5 < 1}}})
	}
	before := calibrationError(outcomes)
	calibrate(outcomes)
	if after := calibrationError(outcomes); math.Abs(before-0.2) > 1e-9 || after > 0.01 {
		t.Errorf("error went from %.3f to %.3f", before, after)
	}
}

func TestSmallFilesAreWeightedUpAndValidated(t *testing.T) {
	papers := extracttest.Invented(120, 1)
	for i := range papers[:40] {
		papers[i].SourceFile = "small"
	}
	weight, valid := map[string]float32{}, map[string]int{}
	for _, e := range chooseExamples(papers, 1) {
		weight[e.paper.SourceFile] += e.weight
		valid[e.paper.SourceFile] += int(flag(e.valid))
	}
	if math.Abs(float64(weight["small"]/weight[""])-math.Sqrt(0.5)) > 1e-3 || valid["small"] != 5 || valid[""] != 10 {
		t.Errorf("weights %v, validation papers %v", weight, valid)
	}
}

func TestMostPresentKeyphrasesAreCandidates(t *testing.T) {
	var present, found int
	for _, p := range extracttest.Shared(t, "train/kp20k_small/valid_src.txt.gz") {
		h := heldOut{doc: document.New(&p), labels: labelsOf(p.Gold)}
		present += h.present()
		for _, c := range candidates(h.doc) {
			if h.labels[c.Key] {
				found++
			}
		}
	}
	share := float64(found) / float64(present)
	if t.Logf("%.3f of %d", share, present); share < 0.98 {
		t.Error("too few")
	}
}
