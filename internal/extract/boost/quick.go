package boost

import (
	"math"
	"slices"
)

// Quick is a forest arranged for scoring some dozens of rows at once. It gives
// the sums of Forest.Predict to the last bit, and is safe for concurrent use.
//
// A set of rows is a word with a bit for each. The rows above each threshold
// are found once, for all trees; a tree then splits sets, not single rows.
type Quick struct {
	forest Forest
	cuts   []int64          // every threshold in use: by feature, then rising
	starts []int            // by feature: its first cut
	nodes  [][Leaves]uint32 // by tree and node: its cut
}

// Quick arranges f for rows of that width.
func (f Forest) Quick(width int) *Quick {
	q := &Quick{forest: f, starts: []int{0}, nodes: make([][Leaves]uint32, len(f))}
	byFeature := make([][]int64, width)
	for t := range f {
		for n := 1; n < Leaves; n++ {
			byFeature[f[t].Feature[n]] = append(byFeature[f[t].Feature[n]], ordinal(f[t].Threshold[n]))
		}
	}
	for _, cuts := range byFeature {
		slices.Sort(cuts)
		q.cuts = append(q.cuts, slices.Compact(cuts)...)
		q.starts = append(q.starts, len(q.cuts))
	}
	for t := range f {
		for n := 1; n < Leaves; n++ {
			feature := int(f[t].Feature[n])
			i, _ := slices.BinarySearch(q.cuts[q.starts[feature]:q.starts[feature+1]], ordinal(f[t].Threshold[n]))
			q.nodes[t][n] = uint32(q.starts[feature] + i)
		}
	}
	return q
}

// Predict returns the log-odds of each row.
func (q *Quick) Predict(rows Rows) []float32 {
	const block = 64
	n := rows.Len()
	sums := make([]float32, n+block)
	var room [4096]uint64
	above := slices.Grow(room[:0], len(q.cuts))[:len(q.cuts)]
	for from := 0; from < n; from += block {
		size := min(block, n-from)
		q.compare(above, Rows{rows.Width, rows.Values[from*rows.Width : (from+size)*rows.Width]})
		for t := range q.forest {
			addLeaves((*[block]float32)(sums[from:]), size, &q.forest[t].Leaf, &q.nodes[t], above)
		}
	}
	return sums[:n]
}

// compare finds the set of rows above each cut.
func (q *Quick) compare(above []uint64, rows Rows) {
	clear(above)
	var values, below [64]int64 // by row; below counts the cuts under its value
	n := rows.Len()
	for f := range rows.Width {
		cuts, sets := q.cuts[q.starts[f]:q.starts[f+1]], above[q.starts[f]:q.starts[f+1]]
		for i := range n {
			values[i], below[i] = ordinal(rows.Values[i*rows.Width+f]), 0
		}
		// All rows take each step of a binary search together, without a branch.
		for left := len(cuts); left > 0; left /= 2 {
			step := int64(left+1) / 2
			pivots := cuts[step-1:]
			for i, v := range values[:n] {
				below[i] += step & ((pivots[below[i]] - v) >> 63)
			}
		}
		for i, count := range below[:n] {
			if count > 0 {
				sets[count-1] |= 1 << (i % 64)
			}
		}
		var higher uint64
		for c := len(sets) - 1; c >= 0; c-- {
			higher |= sets[c]
			sets[c] = higher
		}
	}
}

// ordinal is a whole number that rises with v.
func ordinal(v float32) int64 {
	bits := int64(int32(math.Float32bits(v)))
	negative := bits >> 63
	return (bits&math.MaxInt32 ^ negative) - negative
}

// spread moves each bit of a byte into a byte of its own.
var spread = func() (table [256]uint64) {
	for b := range table {
		for bit := range 8 {
			table[b] |= uint64(b>>bit&1) << (8 * bit)
		}
	}
	return table
}()

func addLeaves(sums *[64]float32, size int, leaves *[Leaves]float32, nodes *[Leaves]uint32, above []uint64) {
	// Each level of the tree gives one bit of each row's leaf. It is picked
	// among that level's sets by the bits before it, half of them at a time.
	set := func(n uint8) uint64 { return above[nodes[n%Leaves]] }
	pick := func(bit, ifNot, ifSo uint64) uint64 { return ifNot ^ bit&(ifNot^ifSo) }
	ofFour := func(a, b uint64, n uint8) uint64 {
		return pick(a, pick(b, set(n), set(n+1)), pick(b, set(n+2), set(n+3)))
	}
	b0 := set(1)
	b1 := pick(b0, set(2), set(3))
	b2 := ofFour(b0, b1, 4)
	b3 := pick(b0, ofFour(b1, b2, 8), ofFour(b1, b2, 12))
	b4 := pick(b0, pick(b1, ofFour(b2, b3, 16), ofFour(b2, b3, 20)), pick(b1, ofFour(b2, b3, 24), ofFour(b2, b3, 28)))
	b5 := pick(b0,
		pick(b1, pick(b2, ofFour(b3, b4, 32), ofFour(b3, b4, 36)), pick(b2, ofFour(b3, b4, 40), ofFour(b3, b4, 44))),
		pick(b1, pick(b2, ofFour(b3, b4, 48), ofFour(b3, b4, 52)), pick(b2, ofFour(b3, b4, 56), ofFour(b3, b4, 60))))
	for from := 0; from < size; from += 8 {
		at := uint(from) % 64
		leaf := spread[uint8(b0>>at)]<<5 | spread[uint8(b1>>at)]<<4 | spread[uint8(b2>>at)]<<3 |
			spread[uint8(b3>>at)]<<2 | spread[uint8(b4>>at)]<<1 | spread[uint8(b5>>at)]
		s := (*[8]float32)(sums[from:])
		s[0], s[1], s[2], s[3] = s[0]+leaves[leaf%Leaves], s[1]+leaves[leaf>>8%Leaves], s[2]+leaves[leaf>>16%Leaves], s[3]+leaves[leaf>>24%Leaves]
		s[4], s[5], s[6], s[7] = s[4]+leaves[leaf>>32%Leaves], s[5]+leaves[leaf>>40%Leaves], s[6]+leaves[leaf>>48%Leaves], s[7]+leaves[leaf>>56%Leaves]
	}
}
