package score

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Pair is a document's precision and recall, in one group at one cut-off.
type Pair struct{ Precision, Recall float64 }

// Pair returns that of a group and a cut-off, named as in Scores.
func (r *Row) Pair(group, at string) Pair {
	c := r.AllColumns
	switch group {
	case groupNames[present]:
		c = AllColumns(r.PresentColumns)
	case groupNames[absent]:
		c = AllColumns(r.AbsentColumns)
	}
	return [...]Pair{
		at5: {c.PrecisionAt5, c.RecallAt5}, at10: {c.PrecisionAt10, c.RecallAt10},
		atM: {c.PrecisionAtM, c.RecallAtM}, atO: {c.PrecisionAtO, c.RecallAtO},
	}[slices.Index(cutOffNames[:], at)]
}

// Resamples is how many collections the bootstrap draws.
const Resamples = 2000

// Bootstrap is a system's F1 on a collection, and on collections drawn from that with replacement.
type Bootstrap struct {
	F1        float64
	Resampled []float64
}

// NewBootstrap resamples the documents of one or more runs of a system, which have the same documents
// in the same order. F1 is the paper's, of mean precision and mean recall, averaged over the runs.
// The draws depend only on the seed and the number of documents, which is what pairs two systems.
func NewBootstrap(runs [][]Pair, seed uint64) Bootstrap {
	n := len(runs[0])
	weights := slices.Repeat([]float64{1}, n)
	weighed := func() (mean float64) {
		for _, run := range runs {
			var sum Pair
			for i, p := range run[:n] {
				sum.Precision += weights[i] * p.Precision
				sum.Recall += weights[i] * p.Recall
			}
			mean += f1(ratio(sum.Precision, float64(n)), ratio(sum.Recall, float64(n)))
		}
		return mean / float64(len(runs))
	}
	b := Bootstrap{weighed(), make([]float64, Resamples)}
	rng := rand.New(rand.NewPCG(seed, uint64(n)))
	for r := range b.Resampled {
		clear(weights)
		for range n {
			weights[rng.IntN(n)]++
		}
		b.Resampled[r] = weighed()
	}
	return b
}

// Interval returns the middle 95% of the resampled scores.
func (b Bootstrap) Interval() (low, high float64) {
	sorted := slices.Sorted(slices.Values(b.Resampled))
	tail := len(sorted) / 40
	return sorted[tail], sorted[len(sorted)-1-tail]
}

// Minus returns the bootstrap of the difference between two systems, made with one seed on one collection.
func (b Bootstrap) Minus(other Bootstrap) Bootstrap {
	d := Bootstrap{b.F1 - other.F1, make([]float64, len(b.Resampled))}
	for i := range d.Resampled {
		d.Resampled[i] = b.Resampled[i] - other.Resampled[i]
	}
	return d
}

// P is the two-sided p-value of a difference: how often the resampled one strays from it by as
// much as it is from zero. The collection itself counts as one such, so P is never 0.
func (b Bootstrap) P() float64 {
	const rounding = 1e-12
	strays := 1
	for _, d := range b.Resampled {
		if math.Abs(d-b.F1) >= math.Abs(b.F1)-rounding {
			strays++
		}
	}
	return float64(strays) / float64(len(b.Resampled)+1)
}
