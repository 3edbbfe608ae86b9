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

// HoldOutOnePercent holds out prep's test and valid.
func HoldOutOnePercent(papers int64) []Split {
	size := int(min(maxHeldOut, papers/100))
	return []Split{{Test, size}, {Valid, size}}
}

// holdOut gives the held-out splits the papers with the smallest id hashes.
func (d *decider) holdOut(ctx context.Context) error {
	type candidate struct {
		hash [hashBytes]byte
		at   run.Position
	}
	var splits []string // of each place
	for _, s := range d.rules.HoldOut(d.result.Kept) {
		splits = append(splits, slices.Repeat([]string{s.Name}, s.Size)...)
	}
	k := len(splits)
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
	err := d.eachKept(ctx, func(at run.Position, key *staged.Key) error {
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
		if err := d.decide(b.at, staged.Verdict{Split: splits[i]}); err != nil {
			return err
		}
	}
	return nil
}
