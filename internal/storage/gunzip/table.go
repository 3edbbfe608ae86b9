package gunzip

import "math/bits"

// An entry says what the next bits of input mean.
//
//	bits 0-7    how many they are, the symbol's extra bits included
//	bits 8-11   how many of them are its code
//	bits 12-15  its kind; none for a length or a distance
//	bits 16-31  its value, to which the extra bits are added
type entry uint32

const (
	literal entry = 1 << (12 + iota)
	endOfBlock
	invalid
	longer // the code goes on in the subtable that starts at the value
)

func (e entry) size() uint32 { return uint32(e) & 63 }

func (e entry) value(input uint64) int {
	return int(e>>16) + int(input&(1<<e.size()-1)>>(e>>8&15))
}

// table decodes a Huffman code by its first bits, and a long one by a second look.
// Each subtable serves two codes or more, so that all of them fit.
type table [1 << 13]entry

const (
	maxCode   = 15
	firstBits = 10
	subBits   = maxCode - firstBits
)

func (t *table) find(input uint64) entry {
	e := t[input%(1<<firstBits)]
	if e&longer != 0 {
		e = t[(uint64(e>>16)+input>>firstBits%(1<<subBits))%uint64(len(t))]
	}
	return e
}

// build makes the canonical code with some lengths. It refuses lengths that leave too
// few codes or too many, except that there may be no code or a single one of one bit.
func (t *table) build(lengths []uint8, meanings []entry) bool {
	var count, next [maxCode + 2]int
	for _, n := range lengths {
		count[n]++
	}
	for n := 1; n <= maxCode; n++ {
		next[n+1] = (next[n] + count[n]) << 1
	}
	if used := len(lengths) - count[0]; next[maxCode+1] != 2<<maxCode && used != 0 && (used != 1 || count[1] != 1) {
		return false
	}
	for i := range 1 << firstBits {
		t[i] = invalid | 1
	}
	free := 1 << firstBits
	for symbol, n := range lengths {
		if n == 0 {
			continue
		}
		code, e := int(bits.Reverse16(uint16(next[n]))>>(16-n)), meanings[symbol]+entry(n)<<8+entry(n)
		next[n]++
		slots := t[:1<<firstBits]
		if n > firstBits {
			link := &slots[code%len(slots)]
			if *link&longer == 0 {
				*link, free = longer|entry(free)<<16, free+1<<subBits
			}
			slots, code, n = t[*link>>16:][:1<<subBits], code>>firstBits, n-firstBits
		}
		for ; code < len(slots); code += 1 << n {
			slots[code] = e
		}
	}
	return true
}

// What the symbols of each alphabet mean, by RFC 1951, section 3.2.5.
var literalMeanings, distanceMeanings = func() (literals [288]entry, distances [32]entry) {
	for b := range 256 {
		literals[b] = literal | entry(b)<<16
	}
	// After the first few, each group of symbols has an extra bit more than the last.
	ranges := func(symbols []entry, base, group int) {
		for i := range symbols {
			extra := max(i/group-1, 0)
			symbols[i] = entry(base)<<16 | entry(extra)
			base += 1 << extra
		}
	}
	ranges(literals[257:285], 3, 4)
	ranges(distances[:30], 1, 2)
	literals[256], literals[285], literals[286], literals[287] = endOfBlock, maxMatch<<16, invalid, invalid
	distances[30], distances[31] = invalid, invalid
	return literals, distances
}()
