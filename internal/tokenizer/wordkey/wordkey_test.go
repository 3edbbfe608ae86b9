package wordkey

import (
	"strings"
	"testing"
)

func TestEveryByteCounts(t *testing.T) {
	for n := 1; n <= 2*Exact; n++ {
		word := strings.Repeat("a", n)
		for i := range n {
			if other := word[:i] + "b" + word[i+1:]; Of(other) == Of(word) {
				t.Errorf("%q and %q have one key", word, other)
			}
		}
	}
}

func TestLengthCounts(t *testing.T) {
	seen := map[Key]bool{{}: true}
	for n := 1; n <= 2*Exact; n++ {
		key := Of(strings.Repeat("\x00", n))
		if seen[key] || key.IsExact() != (n <= Exact) {
			t.Errorf("%d NULs have the key %x", n, key)
		}
		seen[key] = true
	}
}
