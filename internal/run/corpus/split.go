package corpus

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"paperpipe/internal/run"
	"paperpipe/internal/storage/staged"
)

const maxHeldOut = 10_000

// onePercent returns the sizes of prep's test and valid.
func onePercent(kept int64) (test, valid int) {
	k := int(min(maxHeldOut, kept/100))
	return k, k
}

// holdOut gives test the papers with the smallest id hashes, and valid the next.
func (c *court) holdOut(ctx context.Context) error {
	type candidate struct {
		hash [hashBytes]byte
		at   run.Position
	}
	forTest, forValid := c.heldOut(c.kept)
	k := forTest + forValid
	if k == 0 {
		return nil
	}
	var best []candidate
	var bar []byte // the largest hash that can still make it, once that is known
	trim := func() {
		slices.SortFunc(best, func(a, b candidate) int {
			return cmp.Or(bytes.Compare(a.hash[:], b.hash[:]), cmp.Compare(a.at, b.at))
		})
		best = best[:k]
		bar = bytes.Clone(best[k-1].hash[:])
	}
	err := c.eachKept(ctx, func(at run.Position, key *staged.Key) error {
		if hash := run.IDHash(key.ID); bar == nil || bytes.Compare(hash[:], bar) < 0 {
			if best = append(best, candidate{hash, at}); len(best) == 2*k {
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
		split := valid
		if i < forTest {
			split = test
		}
		if err := c.rule(b.at, staged.Verdict{Split: split}); err != nil {
			return err
		}
	}
	return nil
}
