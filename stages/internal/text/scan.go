package text

import (
	"iter"
	"strings"
)

// at returns s[i], or 0 outside s.
func at(s string, i int) byte {
	if uint(i) < uint(len(s)) {
		return s[i]
	}
	return 0
}

// skip returns the end of the run of bytes that starts at i and satisfies ok.
func skip(s string, i int, ok func(byte) bool) int {
	for i < len(s) && ok(s[i]) {
		i++
	}
	return i
}

// skipBack returns the start of the run of bytes that ends at i and satisfies ok.
func skipBack(s string, i int, ok func(byte) bool) int {
	for i > 0 && ok(s[i-1]) {
		i--
	}
	return i
}

func all(s string, ok func(byte) bool) bool { return skip(s, 0, ok) == len(s) }

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// countOf counts the bytes of s that are in set.
func countOf(s, set string) (n int) {
	for i := range len(set) {
		n += strings.Count(s, set[i:i+1])
	}
	return n
}

// longestWord bounds the look at a neighbouring word, which keeps scans linear.
const longestWord = 40

// wordAt returns the letters that start at i.
func wordAt(s string, i int) string {
	s = s[min(len(s), i):min(len(s), i+longestWord)]
	return s[:skip(s, 0, isLetter)]
}

// wordBefore returns the letters that end at i.
func wordBefore(s string, i int) string {
	s = s[max(0, i-longestWord):max(0, i)]
	return s[skipBack(s, len(s), isLetter):]
}

// nearby is how far a word's other occurrences are looked for.
const nearby = 2000

// occursNear reports whether word is in s, near s[start:end] and outside it.
func occursNear(s string, start, end int, word string) bool {
	return strings.Contains(s[max(0, start-nearby):start], word) || strings.Contains(s[end:min(len(s), end+nearby)], word)
}

func hasPrefixFold(s, prefix string) bool {
	n := len(prefix)
	if len(s) < n || n > 0 && prefix[n-1] < 0x80 && s[n-1]|0x20 != prefix[n-1]|0x20 { // settles most without a call
		return false
	}
	return strings.EqualFold(s[:n], prefix)
}

func hasSuffixFold(s, suffix string) bool {
	return len(s) >= len(suffix) && strings.EqualFold(s[len(s)-len(suffix):], suffix)
}

// positions yields each index of c in s.
func positions(s string, c byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; ; i++ {
			n := strings.IndexByte(s[i:], c)
			if n < 0 || !yield(i+n) {
				return
			}
			i += n
		}
	}
}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// The tests below look at eight bytes at a time, because nearly all text passes them.
const (
	ones  = 0x0101010101010101
	highs = 0x80 * ones
)

func load(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// printable reports whether every byte of s is from ' ' to '~'.
func printable(s string) bool {
	for ; len(s) >= 32; s = s[32:] {
		if unprintable(load(s))|unprintable(load(s[8:]))|unprintable(load(s[16:]))|unprintable(load(s[24:])) != 0 {
			return false
		}
	}
	return printableEnd(s) == len(s)
}

// unprintable is zero if all eight bytes of w are printable.
func unprintable(w uint64) uint64 { return (w | (w - ' '*ones) | (w + ones)) & highs }

// printableEnd returns the length of the printable start of s.
func printableEnd(s string) int {
	i := 0
	for i+8 <= len(s) && unprintable(load(s[i:])) == 0 {
		i += 8
	}
	for i < len(s) && s[i]-' ' <= '~'-' ' {
		i++
	}
	return i
}

// singleSpaced reports whether s has no space at either end or beside another.
func singleSpaced(s string) bool {
	if at(s, 0) == ' ' || at(s, len(s)-1) == ' ' {
		return false
	}
	var bad uint64
	for ; len(s) >= 9; s = s[8:] {
		w := (load(s) ^ ' '*ones) | (load(s[1:]) ^ ' '*ones)
		bad |= (w - ones) &^ w
	}
	return bad&highs == 0 && !strings.Contains(s, "  ")
}

// editor builds a changed copy of a string from left to right, and allocates
// only at the first change.
type editor struct {
	src  string
	out  []byte
	done int // src[:done] is accounted for in out
}

func (e *editor) replace(start, end int, with string) {
	if e.out == nil {
		e.out = make([]byte, 0, len(e.src))
	}
	e.out = append(append(e.out, e.src[e.done:start]...), with...)
	e.done = end
}

func (e *editor) result() string {
	if e.out == nil {
		return e.src
	}
	return string(append(e.out, e.src[e.done:]...))
}
