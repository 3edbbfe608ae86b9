package dedup

import (
	"context"
	"slices"
)

// judge takes pairs in ascending order, and decides each paper once it has all its candidates.
type judge struct {
	finder  *Finder
	removed bitset
	claimed bitset // untitled papers that are the twin of a titled one
	visit   func(number, twin uint64, similarity float64) error

	paper      uint32
	candidates []uint32
}

func (j *judge) add(ctx context.Context, later, earlier uint32) error {
	if later != j.paper {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := j.decide(); err != nil {
			return err
		}
		j.paper, j.candidates = later, j.candidates[:0]
	}
	j.candidates = append(j.candidates, earlier)
	return nil
}

// decide removes the current paper if it resembles a candidate. It tries the
// kept ones first, each kind from the earliest on.
func (j *judge) decide() error {
	if j.candidates = slices.Compact(j.candidates); len(j.candidates) == 0 {
		return nil
	}
	number, own, err := j.finder.load(j.paper)
	if err != nil {
		return err
	}
	for _, removed := range [...]bool{false, true} {
		for _, candidate := range j.candidates {
			if j.removed.has(uint64(candidate)) != removed {
				continue
			}
			twin, other, err := j.finder.load(candidate)
			if err != nil {
				return err
			}
			// An untitled paper stands for one work, or every work with its abstract would go.
			claims := other.title.missing() && !own.title.missing()
			if claims && (removed || j.claimed.has(uint64(candidate))) {
				continue
			}
			if similarity, ok := own.resembles(&other); ok {
				if claims {
					j.claimed.set(uint64(candidate))
				}
				j.removed.set(uint64(j.paper))
				return j.visit(number, twin, similarity)
			}
		}
	}
	return nil
}
