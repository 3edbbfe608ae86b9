// Package wordkey packs a word into two integers, so that the hash tables on
// the hot paths of counting and encoding compare most words without following
// a pointer.
package wordkey

import (
	"math/bits"

	"github.com/zeebo/xxh3"
)

// Exact is the length in bytes up to which two words of one length are equal
// exactly when their keys are. The key of a longer word is a digest.
const Exact = 16

// Key stands for a word of known length.
type Key struct{ head, tail uint64 }

// Of returns the key of a word, which must not be empty.
func Of(word string) Key {
	n := len(word)
	switch {
	case n < 4:
		return Key{head: uint64(word[0]) | uint64(word[n/2])<<8 | uint64(word[n-1])<<16}
	case n <= Exact:
		// Four loads that overlap as needed cover every length without a branch.
		step := min(n>>3, 1) * 4
		return Key{load(word) | load(word[step:])<<32, load(word[n-4:]) | load(word[n-4-step:])<<32}
	default:
		digest := xxh3.HashString128(word)
		return Key{digest.Lo, digest.Hi}
	}
}

// Hash mixes the key with a seed; every bit of the result is usable.
func (k Key) Hash(seed uint64) uint64 {
	hi, lo := bits.Mul64(k.head^seed^0x9e3779b97f4a7c15, k.tail^0xd1b54a32d192ed03)
	return hi ^ lo
}

func load(s string) uint64 {
	_ = s[3]
	return uint64(uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24)
}
