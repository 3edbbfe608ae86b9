// Package wordkey packs a word into two integers, so that the hash tables on
// the hot paths of counting and encoding compare most words without following
// a pointer. It also cuts plain text into such keys, many at a time.
package wordkey

import (
	"math/bits"

	"github.com/zeebo/xxh3"
)

// Exact is the length in bytes up to which a key holds the word itself. The key
// of a longer word is a digest.
const Exact = 15

// Key stands for a word. Its last byte is the word's length, or digest. No word has the zero Key.
type Key struct{ head, tail uint64 }

const digest = 0x80 << 56

// Of returns the key of a word, which must not be empty.
func Of(word string) Key {
	n := uint64(len(word))
	switch {
	case n < 4:
		return Key{uint64(word[0]) | uint64(word[n/2])<<(n/2*8) | uint64(word[n-1])<<(n*8-8), n << 56}
	case n <= 8:
		return Key{load32(word) | load32(word[n-4:])<<(n*8-32), n << 56}
	case n <= Exact:
		return Key{load64(word), load64(word[n-8:])>>(128-n*8) | n<<56}
	default:
		sum := xxh3.HashString128(word)
		return Key{sum.Lo, sum.Hi | digest}
	}
}

// IsExact reports whether no other word has the key.
func (k Key) IsExact() bool { return k.tail&digest == 0 }

// Hash mixes the key with a seed; every bit of the result is usable.
func (k Key) Hash(seed uint64) uint64 {
	hi, lo := bits.Mul64(k.head^seed^0x9e3779b97f4a7c15, k.tail^0xd1b54a32d192ed03)
	return hi ^ lo
}

func load32(s string) uint64 {
	_ = s[3]
	return uint64(uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24)
}

func load64(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}
