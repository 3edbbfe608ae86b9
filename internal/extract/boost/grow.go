package boost

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
)

const (
	bins         = 64
	shrinkage    = 60  // added to a leaf's curvature: the L2 penalty
	minCurvature = 5   // the least that either side of a split may hold
	featureShare = 0.5 // of the features, drawn for each tree
)

// sums holds the first and second derivatives of the log-likelihood of some rows.
type sums struct{ slope, curvature float64 }

func (s sums) plus(t sums) sums  { return sums{s.slope + t.slope, s.curvature + t.curvature} }
func (s sums) minus(t sums) sums { return sums{s.slope - t.slope, s.curvature - t.curvature} }
func (s sums) step() float64     { return s.slope / (s.curvature + shrinkage) }
func (s sums) gain() float64     { return s.slope * s.step() }

type sample struct {
	row int
	sums
}

// histogram has, for each feature in use, the sums of each bin.
type histogram [][bins]sums

// grower builds one tree after another over rows reduced to a byte a feature.
type grower struct {
	cuts    [][]float32 // by feature: the top of each bin but the last
	binned  []uint8
	workers int
	random  *rand.Rand

	samples  []sample
	features []int // that the current tree may use
	tree     Tree
}

func newGrower(rows Rows, workers int, random *rand.Rand) *grower {
	g := &grower{binned: make([]uint8, len(rows.Values)), workers: workers, random: random}
	for f := range rows.Width {
		g.cuts = append(g.cuts, quantiles(rows, f))
	}
	for i := range rows.Len() {
		for f, v := range rows.Row(i) {
			bin, _ := slices.BinarySearch(g.cuts[f], v)
			g.binned[i*rows.Width+f] = uint8(bin)
		}
	}
	return g
}

// quantiles cuts a feature into bins. Each takes an equal share of the rows
// that are left, so a very common value does not use up the bins.
func quantiles(rows Rows, feature int) []float32 {
	const looked = 40_000
	var values, cuts []float32
	for i := 0; i < rows.Len(); i += 1 + rows.Len()/looked {
		values = append(values, rows.Row(i)[feature])
	}
	slices.Sort(values)
	for len(values) > 0 && len(cuts) < bins-1 {
		i := len(values) / (bins - len(cuts))
		cut := values[i]
		for i < len(values) && values[i] == cut {
			i++
		}
		cuts, values = append(cuts, cut), values[i:]
	}
	return cuts
}

func (g *grower) grow(samples []sample) Tree {
	g.samples, g.tree = samples, Tree{}
	g.features = g.random.Perm(len(g.cuts))[:int(math.Ceil(featureShare*float64(len(g.cuts))))]
	slices.Sort(g.features)
	g.split(1, samples, g.count(samples))
	return g.tree
}

// split fills in node and everything below it. It reorders samples and spoils h.
func (g *grower) split(node int, samples []sample, h histogram) {
	feature, bin, left, right := g.bestSplit(h)
	g.tree.Threshold[node] = math.MaxFloat32
	if feature >= 0 {
		g.tree.Feature[node], g.tree.Threshold[node] = uint8(feature), g.cuts[feature][bin]
	}
	if 2*node >= Leaves {
		g.tree.Leaf[2*node-Leaves] = float32(learningRate * left.step())
		g.tree.Leaf[2*node+1-Leaves] = float32(learningRate * right.step())
		return
	}
	n := len(samples)
	if feature >= 0 {
		n = g.partition(samples, feature, bin)
	}
	sides, small := [2][]sample{samples[:n], samples[n:]}, 0
	if n > len(samples)/2 {
		small = 1
	}
	counted := g.count(sides[small])
	for f := range h { // the larger side is the rest, and needs no counting
		for b := range bins {
			h[f][b] = h[f][b].minus(counted[f][b])
		}
	}
	g.split(2*node+small, sides[small], counted)
	g.split(2*node+1-small, sides[1-small], h)
}

// bestSplit returns the feature and the last bin of the left side. When no
// split gains, the feature is -1 and everything is on the left.
func (g *grower) bestSplit(h histogram) (feature, bin int, left, right sums) {
	var total sums
	for _, s := range h[0] {
		total = total.plus(s)
	}
	feature, left = -1, total
	best := total.gain()
	for i, f := range g.features {
		var l sums
		for b := range g.cuts[f] {
			l = l.plus(h[i][b])
			r := total.minus(l)
			if gain := l.gain() + r.gain(); gain > best && min(l.curvature, r.curvature) >= minCurvature {
				best, feature, bin, left, right = gain, f, b, l, r
			}
		}
	}
	return feature, bin, left, right
}

// partition moves the samples that go left to the front, and counts them.
func (g *grower) partition(samples []sample, feature, bin int) int {
	n := 0
	for i, s := range samples {
		if int(g.binned[s.row*len(g.cuts)+feature]) <= bin {
			samples[n], samples[i] = s, samples[n]
			n++
		}
	}
	return n
}

// count shares out features, not rows, so that every sum is taken in one order.
func (g *grower) count(samples []sample) histogram {
	h := make(histogram, len(g.features))
	share := (len(g.features) + g.workers - 1) / g.workers
	var wg sync.WaitGroup
	for from := 0; from < len(g.features); from += share {
		features, h := g.features[from:min(from+share, len(g.features))], h[from:]
		wg.Go(func() {
			for _, s := range samples {
				row := g.binned[s.row*len(g.cuts):]
				for i, f := range features {
					bin := &h[i][row[f]%bins]
					*bin = bin.plus(s.sums)
				}
			}
		})
	}
	wg.Wait()
	return h
}
