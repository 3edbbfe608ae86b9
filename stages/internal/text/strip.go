package text

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// Strip removes URLs and e-mail addresses from repaired text, and telephone
// numbers if phones is set. The punctuation around them stays.
func Strip(s string, phones bool) string {
	for range maxRounds {
		spans := findContacts(s, phones)
		if len(spans) == 0 {
			break
		}
		s = cut(s, spans)
	}
	return s
}

// span is a range of bytes, with end exclusive.
type span struct{ start, end int }

// findContacts searches the folded text, so that it finds an address written
// with a fullwidth @, and all else that Fold would turn into one.
func findContacts(s string, phones bool) []span {
	if printable(s) {
		return findInASCII(s, phones)
	}
	if !mayFoldToContact(s, phones) {
		return nil
	}
	f := folder{src: s, out: make([]byte, 0, len(s)), origins: make([]int, 0, len(s))}
	spans := findInASCII(f.run(), phones)
	for i, found := range spans {
		spans[i] = span{f.origins[found.start], f.sourceEnd(found.end)}
	}
	return spans
}

// mayFoldToContact spares most texts the cost of tracing a fold.
func mayFoldToContact(s string, phones bool) bool {
	f := folder{src: s, out: make([]byte, 0, len(s)+len(s)/8)}
	return len(findInASCII(f.run(), phones)) > 0
}

// sourceEnd returns where the source of out[:end] ends: after
// the whole of its last piece, and before any space or script that Fold dropped.
func (f *folder) sourceEnd(end int) int {
	start, next := f.origins[end-1], len(f.src)
	for _, origin := range f.origins[end:] {
		if origin != start {
			next = origin
			break
		}
	}
	for i, r := range f.src[start:next] {
		if i > 0 && !unicode.In(r, unicode.M, unicode.Greek) && !strings.ContainsRune(superscripts+subscripts, r) {
			return start + i
		}
	}
	return next
}

func findInASCII(s string, phones bool) []span {
	spans := appendEmails(appendURLs(nil, s), s)
	if phones {
		spans = appendPhones(spans, s)
	}
	return spans
}

// cut removes spans, which may overlap, and never lets their neighbours form a word.
func cut(s string, spans []span) string {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	e := editor{src: s}
	for _, c := range spans {
		if c.end <= e.done {
			continue
		}
		start, with := max(c.start, e.done), " "
		if closes(s, c.end) {
			start, with = max(skipBack(s, start, isSpace), e.done), ""
		} else if oneOf(at(s, start-1), "([{") {
			with = ""
		}
		e.replace(start, c.end, with)
	}
	return squeeze(e.result())
}

// closes reports whether s[i:] starts with punctuation that ends a phrase.
func closes(s string, i int) bool {
	end := skip(s, i, func(c byte) bool { return oneOf(c, `.,;:!?)]}>"'`) })
	return end > i && (end == len(s) || s[end] == ' ')
}
