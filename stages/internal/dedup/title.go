package dedup

import (
	"slices"
	"strings"
)

// heading is what a title says about which work a paper is. Both lists hold
// hashes of the first of their kind, in ascending order after the unused zeros.
type heading struct {
	words   [14]uint16
	numbers [6]uint16
}

func newHeading(title string) (h heading) {
	stems, numbers := h.words[:0], h.numbers[:0]
	var previous uint64
	for w := range words(title) {
		number, ok := numberIn(w, previous)
		previous = w.hash
		switch {
		case ok && len(numbers) < cap(numbers):
			numbers = append(numbers, shorten(number))
		case !ok && len(stems) < cap(stems) && !emptyWords[w.hash]:
			if s := shorten(stem(w)); !slices.Contains(stems, s) {
				stems = append(stems, s)
			}
		}
	}
	slices.Sort(h.words[:])
	slices.Sort(h.numbers[:])
	return h
}

func shorten(hash uint64) uint16 { return uint16(1 + mix(hash)%(1<<16-1)) }

// stem hashes a word's first letters, which its plural and other forms share.
func stem(w word) uint64 {
	const letters = 5
	s, n := strings.TrimSuffix(strings.ToLower(w.text), "s"), 0
	for i := range s {
		if n++; n > letters {
			return hashOf(s[:i])
		}
	}
	return hashOf(s)
}

// numberIn hashes the number that a word gives, alike for "2", "2nd", "second"
// and "II". Digits in a name count ("Lakes2020"), as does the letter of "Part B".
func numberIn(w word, previous uint64) (hash uint64, ok bool) {
	if digits := strings.TrimFunc(w.text, func(r rune) bool { return r < '0' || r > '9' }); digits != "" {
		return hashOf(strings.ToLower(strings.TrimLeft(digits, "0"))), true
	}
	if hash, ok := spelledNumbers[w.hash]; ok {
		return hash, true
	}
	return w.hash, len(w.text) == 1 && partWords[previous]
}

func (h *heading) missing() bool { return *h == heading{} }

func (h *heading) lists() [2][]uint16 { return [...][]uint16{h.words[:], h.numbers[:]} }

// key is equal for equal headings.
func (h *heading) key() (key uint64) {
	for _, list := range h.lists() {
		for _, hash := range list {
			key = mix(key + uint64(hash))
		}
	}
	return key
}

// overlap counts what two lists of a heading share, and the shorter and the longer list.
func overlap(a, b []uint16) (shared, fewer, more int) {
	a, b = used(a), used(b)
	return countShared(a, b), min(len(a), len(b)), max(len(a), len(b))
}

func used(list []uint16) []uint16 {
	first, _ := slices.BinarySearch(list, 1)
	return list[first:]
}
