package text

import (
	"testing"

	"paperpipe/stages/internal/corpustest"
)

// advisedNoise is the limit that the manual recommends.
const advisedNoise = 0.1

func TestNoise(t *testing.T) {
	for s, want := range map[string]float64{
		"":                                  0,
		"We grow cells in 5 mM NaCl (H2O).": 0,
		`The mRNA of $x_{ij}$ -- 本文 слово`:  0,
		"tbe rec0gnition of words":          0.5,
		"th~ory .:;! (cid:12) y??re":        1,
		"s p a c e d out text":              0.75,
		"wordsthatranintoeachotherhere too": 0.5,
	} {
		if got := Noise(s); got != want {
			t.Errorf("Noise(%q) = %v, want %v", s, got, want)
		}
	}
}

func TestCorpusNoise(t *testing.T) {
	rows := corpustest.ACM(t)
	rows = append(rows, corpustest.Rows(t, "s2orc/2020/metadata_sample.jsonl.gz")...)
	rows = append(rows, corpustest.Rows(t, "arxiv/*.gz")...)
	var overHalf, over int
	for _, row := range rows {
		noise := Noise(Strip(Repair(row.Abstract), false))
		if noise > advisedNoise/2 {
			overHalf++
		}
		if noise > advisedNoise {
			over++
		}
	}
	t.Logf("of %d abstracts, %d are over %v and %d over %v", len(rows), overHalf, advisedNoise/2, over, advisedNoise)
	if over*10000 > len(rows) {
		t.Error("the advised limit rejects more than one ordinary abstract in 10,000")
	}
}
