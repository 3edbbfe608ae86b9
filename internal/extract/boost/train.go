package boost

import (
	"context"
	"math"
	"math/rand/v2"
)

// Set is labelled rows. The three slices run in step with the rows.
type Set struct {
	Rows
	Label  []bool
	Weight []float32
	Start  []float32 // the log-odds that the trees are to correct
}

// Options adjusts training. The forest does not depend on Workers.
type Options struct {
	Trees   int // at most
	Seed    uint64
	Workers int
}

const (
	learningRate = 0.13
	patience     = 30 // trees without a gain on the validation set before training stops
)

// Train fits trees to train by log loss, and returns as many as did best on valid.
func Train(ctx context.Context, train, valid Set, o Options) (Forest, error) {
	g := newGrower(train.Rows, max(1, o.Workers), rand.New(rand.NewPCG(o.Seed, 0)))
	trainOdds, validOdds := append([]float32(nil), train.Start...), append([]float32(nil), valid.Start...)
	var forest Forest
	best, bestLoss := 0, valid.loss(validOdds)
	for len(forest) < min(o.Trees, best+patience) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		tree := g.grow(train.sample(trainOdds, g.random, g.samples[:0]))
		tree.addTo(trainOdds, train.Rows)
		tree.addTo(validOdds, valid.Rows)
		forest = append(forest, tree)
		if loss := valid.loss(validOdds); loss < bestLoss {
			best, bestLoss = len(forest), loss
		}
	}
	return forest[:best], nil
}

// sample draws rows in proportion to their error and weights them back up.
// Most rows are plain negatives, so a tree sees few and loses little.
func (s Set) sample(logOdds []float32, random *rand.Rand, into []sample) []sample {
	for i, odds := range logOdds {
		p := Sigmoid(float64(odds))
		residual := -p
		if s.Label[i] {
			residual++
		}
		weight := float64(s.Weight[i])
		if chance := min(0.8, 0.01+2.5*weight*math.Abs(residual)); random.Float64() < chance {
			into = append(into, sample{i, sums{residual * weight / chance, p * (1 - p) * weight / chance}})
		}
	}
	return into
}

func (s Set) loss(logOdds []float32) float64 {
	var loss float64
	for i, odds := range logOdds {
		if !s.Label[i] {
			odds = -odds
		}
		loss -= float64(s.Weight[i]) * math.Log(Sigmoid(float64(odds)))
	}
	return loss
}
