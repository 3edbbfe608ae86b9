// Package dedup finds papers that are nearly the same: among themselves
// (Finder), or as a paper of a test set (TestSet).
//
// Both compare sets of shingles, the runs of three words in a text, ignoring
// case and punctuation. Hashes have fixed seeds, so results never vary.
package dedup

import (
	"iter"
	"unicode"
	"unicode/utf8"
)

// Version goes up whenever the same papers would give another result.
const Version = 2

// word is a run of letters and digits, or one character of a script without spaces.
type word struct {
	text string
	hash uint64 // of its lower-case form
}

// asciiLower maps letters and digits to their lower case, and other bytes to 0.
var asciiLower = func() (table [256]byte) {
	for c := range rune(utf8.RuneSelf) {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			table[c] = byte(unicode.ToLower(c))
		}
	}
	return table
}()

func extend(hash uint64, r rune) uint64 { return hash*1_000_003 + uint64(r) }

func words(s string) iter.Seq[word] {
	return func(yield func(word) bool) {
		for i := 0; i < len(s); {
			start, hash := i, uint64(0)
			for ; i < len(s) && asciiLower[s[i]] != 0; i++ {
				hash = extend(hash, rune(asciiLower[s[i]]))
			}
			end := i
			if i++; end < len(s) && s[end] >= utf8.RuneSelf {
				end, i, hash = finishWord(s, start, end, hash)
			}
			if end > start && !yield(word{s[start:end], hash}) {
				return
			}
		}
	}
}

// finishWord reads the rest of a word that is not all ASCII, and says where to look for the next.
func finishWord(s string, start, i int, hash uint64) (end, next int, _ uint64) {
	for i < len(s) {
		r, size := utf8.DecodeRuneInString(s[i:])
		switch {
		case !unicode.In(r, unicode.L, unicode.N, unicode.M):
			return i, i + size, hash
		case !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			hash, i = extend(hash, unicode.ToLower(r)), i+size
		case i > start:
			return i, i, hash
		default:
			return i + size, i + size, extend(0, r)
		}
	}
	return i, i, hash
}

// shingler hashes each word together with the two before it. The first two
// words have shingles too, so even a text of one word has a set.
type shingler struct{ first, second uint64 }

func (s *shingler) next(word uint64) uint64 {
	shingle := mix(s.first*0x9e3779b97f4a7c15 + s.second*0xc2b2ae3d27d4eb4f + word)
	s.first, s.second = s.second, word
	return shingle
}

// mix spreads each bit of x over all of the result.
func mix(x uint64) uint64 {
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	return x ^ x>>32
}
