package crf

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"paperpipe/internal/model/tagging"
)

func TestAgainstEveryPath(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	random := func() Scores { return Scores{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()} }
	for round := range 300 {
		c := Chain{random(), random(), [Tags]Scores{random(), random(), random()}}
		emissions := make([]Scores, 1+round%6)
		for i := range emissions {
			emissions[i] = random()
		}
		var best []tagging.Tag
		top, total, weights := math.Inf(-1), 0.0, make([]Scores, len(emissions))
		for code := range int(math.Pow(Tags, float64(len(emissions)))) {
			path, score, arriving := make([]tagging.Tag, len(emissions)), 0.0, c.Start
			for i := range path {
				path[i], code = tagging.Tag(code%Tags), code/Tags
				score, arriving = score+arriving[path[i]]+emissions[i][path[i]], c.Transitions[path[i]]
			}
			if score += c.End[path[len(path)-1]]; score > top {
				top, best = score, path
			}
			total += math.Exp(score)
			for i, tag := range path {
				weights[i][tag] += math.Exp(score)
			}
		}
		if got := c.Best(emissions); !slices.Equal(got, best) {
			t.Fatalf("round %d: the best path is %v, not %v", round, best, got)
		}
		for i, got := range c.Marginals(emissions) {
			for tag := range Tags {
				if want := weights[i][tag] / total; math.Abs(got[tag]-want) > 1e-9 {
					t.Fatalf("round %d, word %d, tag %d: %g, want %g", round, i, tag, got[tag], want)
				}
			}
		}
	}
}
