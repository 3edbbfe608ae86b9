package dedup

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// profile is the part of a Sketch that papers are compared by.
type profile struct {
	bins   [bins]byte // a byte of each bin's least hash; 0 for an empty bin
	title  heading
	series bool
}

const profileSize = bins + 2*len(heading{}.words) + 2*len(heading{}.numbers) + 1

func (p *profile) encode(record []byte) {
	record = append(record[:0], p.bins[:]...)
	for _, list := range p.title.lists() {
		for _, hash := range list {
			record = binary.LittleEndian.AppendUint16(record, hash)
		}
	}
	record = append(record, 0)
	if p.series {
		record[profileSize-1] = 1
	}
}

func (p *profile) decode(record []byte) {
	record = record[copy(p.bins[:], record):]
	for _, list := range p.title.lists() {
		for i := range list {
			list[i], record = binary.LittleEndian.Uint16(record), record[2:]
		}
	}
	p.series = record[0] == 1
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

// threshold returns the least similarity of near-duplicates, by what their
// titles say. No similarity is enough when they name distinct works.
func (p *profile) threshold(q *profile) float64 {
	if p.title.missing() || q.title.missing() {
		return 0.6
	}
	series := p.series || q.series
	shared, fewer, more := overlap(p.title.words[:], q.title.words[:])
	sharedNumbers, fewerNumbers, moreNumbers := overlap(p.title.numbers[:], q.title.numbers[:])
	loose, extraNumber := 3*shared < 2*fewer, sharedNumbers < moreNumbers
	switch {
	case 2*shared < fewer, sharedNumbers < fewerNumbers, series && (loose || extraNumber):
		return math.Inf(1)
	case series && shared < fewer:
		return 0.9
	case loose, extraNumber, series:
		return 0.7
	case 4*shared < 3*(fewer+more-shared):
		return 0.6
	}
	return 0.5
}
