package dedup

import (
	"encoding/binary"
	"math"
	"math/bits"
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

// profile is the part of a Sketch that papers are compared by.
type profile struct {
	bins    [bins]byte // a byte of each bin's least hash; 0 for an empty bin
	title   [2]uint64  // a bit for each word of the title
	numbers uint32     // two bits for each number in the title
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
	s.profile.addTitle(title)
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

func (p *profile) addTitle(title string) {
	for w := range words(title) {
		hash := mix(w.hash)
		p.title[hash>>63] |= 1 << (hash % 64)
		if isNumber(w) {
			p.numbers |= 1<<(hash>>8%32) | 1<<(hash>>16%32)
		}
	}
}

func isNumber(w word) bool { return w.text[0]-'0' < 10 || numberWords[w.hash] }

var numberWords = hashesOf(`i ii iii iv v vi vii viii ix first second third fourth fifth sixth seventh eighth ninth tenth`)

func hashesOf(list string) map[uint64]bool {
	set := map[uint64]bool{}
	for w := range words(list) {
		set[w.hash] = true
	}
	return set
}

// resembles estimates the Jaccard similarity of two papers' shingles, and says
// whether they are near-duplicates.
func (p *profile) resembles(q *profile) (similarity float64, ok bool) {
	var equal, filled int
	for i := 0; i < bins; i += 8 {
		a, b := binary.LittleEndian.Uint64(p.bins[i:]), binary.LittleEndian.Uint64(q.bins[i:])
		filled += nonzeroBytes(a | b)
		equal += nonzeroBytes(a|b) - nonzeroBytes(a^b)
	}
	similarity = float64(equal) / float64(filled)
	if filled < fewShingles {
		return similarity, equal == filled
	}
	return similarity, similarity >= p.threshold(q)
}

func nonzeroBytes(x uint64) int {
	const low = 0x7f7f7f7f7f7f7f7f
	return bits.OnesCount64((x&low + low | x) &^ low)
}

// fewShingles marks texts so short that a placeholder abstract and a similar title would pass for a copy.
const fewShingles = 20

// threshold returns the least similarity of near-duplicates, by what their titles say.
func (p *profile) threshold(q *profile) float64 {
	count := func(a, b uint64) int { return bits.OnesCount64(a) + bits.OnesCount64(b) }
	shared := count(p.title[0]&q.title[0], p.title[1]&q.title[1])
	a, b := count(p.title[0], p.title[1]), count(q.title[0], q.title[1])
	switch {
	case p.numbers&^q.numbers != 0 && q.numbers&^p.numbers != 0: // parts or yearly editions of a series
		return 0.9
	case shared > 0 && 4*shared >= 3*(a+b-shared): // nearly the same title
		return 0.5
	case 3*shared >= 2*min(a, b): // a related title, or none
		return 0.6
	}
	return 0.8
}
