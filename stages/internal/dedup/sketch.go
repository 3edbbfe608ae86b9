package dedup

import (
	"math"
	"slices"
)

const (
	bins  = 128
	bands = 32 // of four bins each: papers that share 60% of their shingles share a band 99% of the time
)

// Sketch is the MinHash of a paper. It uses one permutation: each shingle falls
// into one bin, and each bin keeps its least.
type Sketch struct {
	keys    [bands]uint64 // papers with an equal key are compared
	glimpse [2]uint64     // a bit of each bin
	profile profile
}

const unfilled = math.MaxUint32

// NewSketch sketches a cleaned paper.
func NewSketch(title, abstract string) Sketch {
	var least [bins]uint32
	for i := range least {
		least[i] = unfilled
	}
	for _, text := range [...]string{title, abstract} {
		var sh shingler
		for w := range words(text) {
			hash := sh.next(w.hash)
			least[hash%bins] = min(least[hash%bins], uint32(hash>>33))
		}
	}
	var s Sketch
	for i, hash := range least {
		if hash != unfilled {
			s.profile.bins[i] = byte(1 + hash%255)
		}
	}
	if s.blank() {
		return s
	}
	for bin, hash := range least {
		for i := 0; hash == unfilled; i++ {
			hash = least[lenders[bin][i]]
		}
		s.keys[bin%bands] = mix(s.keys[bin%bands] + uint64(bin)<<32 + uint64(hash))
		s.glimpse[bin%2] |= mix(uint64(bin)<<32+uint64(hash)) & 1 << (bin / 2)
	}
	s.profile.title, s.profile.series = newHeading(title), inSeries(title, abstract)
	return s
}

// blank reports whether the paper has no words, and so resembles nothing.
func (s *Sketch) blank() bool { return s.profile.bins == [bins]byte{} }

// lenders gives each bin its own order of the bins to borrow from when it is
// empty, so that the bands of a short text still differ from each other.
var lenders = func() (orders [bins][bins]byte) {
	for bin := range orders {
		order := orders[bin][:]
		for i := range order {
			order[i] = byte(i)
		}
		rank := func(b byte) int { return int(mix(uint64(bin)<<8+uint64(b)+1) >> 34) }
		slices.SortStableFunc(order, func(a, b byte) int { return rank(a) - rank(b) })
	}
	return orders
}()
