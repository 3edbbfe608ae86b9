package text

import (
	"slices"
	"strings"
)

// phrases splits a list at its bars.
func phrases(list string) []string {
	parts := strings.Split(list, "|")
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	return parts
}

// prefixIn returns the length of the first of the lower-case phrases that starts s in any case, or 0.
func prefixIn(s string, list []string) int {
	first := at(s, 0) | 0x20
	for _, p := range list {
		if (p[0]|0x20 == first || p[0] >= 0x80) && hasPrefixFold(s, p) {
			return len(p)
		}
	}
	return 0
}

func containsAny(s string, list []string) bool {
	return slices.ContainsFunc(list, func(p string) bool { return strings.Contains(s, p) })
}

// A prefixFilter says in one step that a text starts with none of some ASCII phrases, in any case.
// It goes by a hash of the first few bytes, so it lets some other texts through.
type prefixFilter struct {
	mask uint64
	bits [128]uint64
}

// newPrefixFilter looks at width bytes, at most 8. No phrase may be shorter.
func newPrefixFilter(width int, lists ...[]string) *prefixFilter {
	f := &prefixFilter{mask: 1<<(8*width) - 1}
	for _, p := range slices.Concat(lists...) {
		h := f.hash(p[:width] + "        ")
		f.bits[h/64] |= 1 << (h % 64)
	}
	return f
}

func (f *prefixFilter) hash(s string) uint64 {
	return (load(s) | 0x20*ones) & f.mask * 0x9e3779b97f4a7c15 >> 51
}

func (f *prefixFilter) mayStart(s string) bool {
	if len(s) < 8 {
		return true
	}
	h := f.hash(s)
	return f.bits[h/64]>>(h%64)&1 != 0
}
