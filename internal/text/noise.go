package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Noise returns the share of the words of s, from 0 to 1, that look like the
// work of a failing OCR or PDF reader. Numbers, acronyms and LaTeX count
// neither way, and a word of a script other than Latin is never noise.
func Noise(s string) float64 {
	var words, noisy, lone int
	for field := range strings.FieldsSeq(s) {
		word := strings.Trim(field, `.,;:!?()[]"'“”‘’`)
		if len(word) == 1 && isLetter(word[0]) && field == word {
			words++
			if lone++; lone == 3 { // l e t t e r s p a c i n g
				noisy += 3
			} else if lone > 3 {
				noisy++
			}
			continue
		}
		lone = 0
		if strings.ContainsAny(word, `$\=_`) {
			continue
		}
		for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return r == '/' || unicode.Is(unicode.Pd, r) }) {
			if isGarbage(part) {
				words, noisy = words+1, noisy+1
			} else if strings.ContainsFunc(part, unicode.IsLetter) {
				words++
			}
		}
	}
	return float64(noisy) / float64(max(words, 1))
}

func isGarbage(word string) bool {
	if strings.ContainsRune(word, utf8.RuneError) || strings.Contains(word, "cid:") {
		return true
	}
	if all(word, isLower) {
		return len(word) > 24 || len(word) >= 4 && !strings.ContainsAny(word, "aeiouy")
	}
	if len(word) >= 3 && all(word, func(c byte) bool { return isGraphic(c) && !isAlnum(c) }) {
		return strings.Count(word, word[:1]) < len(word)
	}
	// A digit or a stray sign between small letters: "rec0gnition", "th~ory".
	for i := 1; i < len(word)-1; i++ {
		if isLower(word[i-1]) && isLower(word[i+1]) && (isDigit(word[i]) || oneOf(word[i], "~!#%*;:|<>?\"")) {
			return true
		}
	}
	return false
}
