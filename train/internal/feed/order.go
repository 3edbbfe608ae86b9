package feed

import (
	"cmp"
	"math/bits"
	"slices"
)

// bucketBatches is how many batches' rows are sorted by length together.
const bucketBatches = 64

// order says which rows make up each step. An epoch is a permutation of the
// rows, cut into windows. A window is sorted by length and cut into batches,
// which are then taken in random order.
type order struct {
	seed   uint64
	count  int64
	batch  int64
	length func(row int64) (int, error) // nil for no sorting

	window []int64 // the rows of the window last used
	loaded [2]int64
}

func (o *order) steps() int64 { return (o.count + o.batch - 1) / o.batch }

func (o *order) rows(step int64) ([]int64, error) {
	epoch, at := step/o.steps(), step%o.steps()
	span := int64(1)
	if o.length != nil {
		span = bucketBatches
	}
	number := at / span
	if o.window == nil || o.loaded != [2]int64{epoch, number} {
		if err := o.load(epoch, number*span*o.batch, min(o.count, (number+1)*span*o.batch)); err != nil {
			return nil, err
		}
		o.loaded = [2]int64{epoch, number}
	}
	size := int64(len(o.window))
	from := o.batch * permute(at%span, (size+o.batch-1)/o.batch, mix(o.seed, uint64(epoch), uint64(number)))
	return o.window[from:min(size, from+o.batch)], nil
}

func (o *order) load(epoch, from, to int64) error {
	o.window = nil
	rows, key := make([]int64, 0, to-from), mix(o.seed, uint64(epoch))
	for at := from; at < to; at++ {
		rows = append(rows, permute(at, o.count, key))
	}
	if o.length != nil {
		lengths := make(map[int64]int, len(rows))
		for _, row := range rows {
			var err error
			if lengths[row], err = o.length(row); err != nil {
				return err
			}
		}
		slices.SortStableFunc(rows, func(a, b int64) int { return cmp.Compare(lengths[b], lengths[a]) })
	}
	o.window = rows
	return nil
}

// permute returns where i goes in the permutation of 0 to n-1 that key chooses.
// It needs no table: a Feistel network permutes the next power of four, and is
// applied again until the result is in range.
func permute(i, n int64, key uint64) int64 {
	half := max(2, (bits.Len64(uint64(n-1))+1)/2)
	mask := uint64(1)<<half - 1
	for x := uint64(i); ; {
		left, right := x>>half, x&mask
		for round := range uint64(8) {
			left, right = right, left^mix(key+round, right)&mask
		}
		if x = left<<half | right; x < uint64(n) {
			return int64(x)
		}
	}
}

// mix hashes some numbers, with SplitMix64's finaliser.
func mix(values ...uint64) (h uint64) {
	for _, v := range values {
		h += v + 0x9e3779b97f4a7c15
		h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
		h = (h ^ h>>27) * 0x94d049bb133111eb
		h ^= h >> 31
	}
	return h
}
