package bank

import (
	"context"
	"math/rand/v2"
	"slices"

	"paperpipe/internal/extract/boost"
	"paperpipe/internal/extract/document"
	"paperpipe/paper"
)

const (
	fittedPapers = 16_000
	validEvery   = 8
	mostTrees    = 150
	linearRows   = 60_000
)

// lesson is the rows that one judge learns from.
type lesson struct{ train, valid boost.Set }

// fit teaches the judges. Each paper is hidden from the bank while it is described, so it looks as new as a user's will.
func (b *Bank) fit(ctx context.Context, papers []*paper.Paper, o Options) error {
	chosen := rand.New(rand.NewPCG(o.Seed, 2)).Perm(len(papers))[:min(len(papers), fittedPapers)]
	var lessons [2]lesson
	err := inOrder(ctx, len(chosen), o.Workers, func(i int) [2]boost.Set {
		s := b.searches.Get().(*search)
		defer b.searches.Put(s)
		s.run(document.New(papers[chosen[i]]), int32(chosen[i]))
		// Nearly all candidates are wrong, and a sample of those teaches as much.
		random, oneIn := rand.New(rand.NewPCG(o.Seed, uint64(i))), 1+7*len(chosen)/fittedPapers
		return [2]boost.Set{s.examples(s.present, random, oneIn), s.examples(s.absent, random, oneIn)}
	}, func(i int, sets [2]boost.Set) {
		for kind, set := range sets {
			into := &lessons[kind].train
			if i%validEvery == validEvery-1 {
				into = &lessons[kind].valid
			}
			for row := range set.Label {
				into.Add(set.Row(row), set.Label[row], set.Weight[row], 0)
			}
		}
	})
	for kind, j := range []*judge{&b.present, &b.absent} {
		if err == nil {
			*j, err = lessons[kind].teach(ctx, o)
		}
	}
	return err
}

// examples describes the hidden paper's own phrases, and one in so many of the others.
func (s *search) examples(phrases []int32, random *rand.Rand, oneIn int) boost.Set {
	var set boost.Set
	var kept []int32
	for _, phrase := range phrases {
		listed, weight := slices.Contains(s.labels.at(s.hidden), uint32(phrase)), oneIn
		if listed {
			weight = 1
		}
		if random.IntN(weight) == 0 {
			kept, set.Label, set.Weight = append(kept, phrase), append(set.Label, listed), append(set.Weight, float32(weight))
		}
	}
	set.Rows = s.describe(kept)
	set.Values = slices.Clone(set.Values)
	return set
}

func (l *lesson) teach(ctx context.Context, o Options) (j judge, err error) {
	l.train.Width, l.valid.Width = features, features
	n := min(l.train.Len(), linearRows)
	j.linear = boost.FitLinear(boost.Set{
		Rows:  boost.Rows{Width: features, Values: l.train.Values[:n*features]},
		Label: l.train.Label[:n], Weight: l.train.Weight[:n], Start: l.train.Start[:n],
	}, 1)
	j.linear.AddTo(l.train.Start, l.train.Rows)
	j.linear.AddTo(l.valid.Start, l.valid.Rows)
	if slices.Contains(l.valid.Label, true) && n > 0 {
		j.forest, err = boost.Train(ctx, l.train, l.valid, boost.Options{Trees: mostTrees, Seed: o.Seed, Workers: o.Workers})
	}
	j.quick = j.forest.Quick(features)
	return j, err
}
