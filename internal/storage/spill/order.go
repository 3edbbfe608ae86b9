package spill

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"
)

// order sorts the index. Most records open with a hash, so dealing them into buckets
// by the first bits in which they differ leaves only a few to compare in each.
func (s *Sorter) order() {
	var differ uint64
	for _, e := range s.index {
		differ |= e.prefix ^ s.index[0].prefix
	}
	width := min(bits.Len(uint(len(s.index)/4)), 16, bits.Len64(differ))
	shift, mask := bits.Len64(differ)-width, uint64(1)<<width-1

	next := make([]uint32, mask+1) // where each bucket's next entry goes
	for _, e := range s.index {
		next[e.prefix>>shift&mask]++
	}
	var start uint32
	for b, size := range next {
		next[b], start = start, start+size
	}
	dealt := slices.Grow(s.spare[:0], len(s.index))[:len(s.index)]
	for _, e := range s.index {
		at := &next[e.prefix>>shift&mask]
		dealt[*at] = e
		*at++
	}
	s.index, s.spare = dealt, s.index

	start = 0
	for _, end := range next {
		slices.SortFunc(s.index[start:end], s.compare)
		start = end
	}
}

func (s *Sorter) compare(a, b entry) int {
	if a.prefix != b.prefix {
		return cmp.Compare(a.prefix, b.prefix)
	}
	return bytes.Compare(s.record(a), s.record(b))
}
