package prep

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"paperpipe/internal/jobs"
	"paperpipe/internal/staged"
)

const maxHeldOut = 10_000

// heldOut returns the size of each of test and valid.
func heldOut(kept int64) int { return int(min(maxHeldOut, kept/100)) }

// holdOut gives test the papers with the smallest id hashes, and valid the next.
func (c *court) holdOut(ctx context.Context) error {
	type candidate struct {
		hash [hashBytes]byte
		at   jobs.Position
	}
	k := heldOut(c.kept)
	if k == 0 {
		return nil
	}
	var best []candidate
	var bar []byte // the largest hash that can still make it, once that is known
	trim := func() {
		slices.SortFunc(best, func(a, b candidate) int {
			return cmp.Or(bytes.Compare(a.hash[:], b.hash[:]), cmp.Compare(a.at, b.at))
		})
		best = best[:2*k]
		bar = bytes.Clone(best[2*k-1].hash[:])
	}
	err := c.eachKept(ctx, func(at jobs.Position, key *staged.Key) error {
		if hash := jobs.IDHash(key.ID); bar == nil || bytes.Compare(hash[:], bar) < 0 {
			if best = append(best, candidate{hash, at}); len(best) == 4*k {
				trim()
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	trim()
	for i, b := range best {
		if err := c.rule(b.at, staged.Verdict{Split: []string{test, valid}[i/k]}); err != nil {
			return err
		}
	}
	return nil
}
