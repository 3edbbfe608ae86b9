package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Noise returns the share of the words of s, from 0 to 1, that look like the
// work of a failing OCR or PDF reader. Acronyms, LaTeX and the words of
// other scripts are never noise, and numbers are not counted.
func Noise(s string) float64 {
	var words, noisy, lone int
	for field := range strings.FieldsSeq(s) {
		if len(field) == 1 && isLetter(field[0]) {
			words++
			if lone++; lone == 3 { // l e t t e r s p a c i n g
				noisy += 3
			} else if lone > 3 {
				noisy++
			}
			continue
		}
		lone = 0
		if isGarbage(field) {
			words, noisy = words+1, noisy+1
		} else if strings.ContainsFunc(field, unicode.IsLetter) {
			words++
		}
	}
	return float64(noisy) / float64(max(words, 1))
}

func isGarbage(word string) bool {
	switch {
	case all(word, isLower):
		return len(word) > 24 || len(word) >= 4 && all(word, isConsonant) || len(word) <= 5 && misreadings[word]
	case strings.ContainsRune(word, utf8.RuneError) || strings.Contains(word, "(cid:") || strings.Contains(word, "??"):
		return true
	case misreadings[word]:
		return true
	case strings.ContainsAny(word, `$\=_`):
		return false
	case all(word, func(c byte) bool { return isGraphic(c) && !isAlnum(c) }):
		return len(word) >= 3 && strings.Count(word, word[:1]) < len(word)
	}
	// Something foreign among small letters: "rec0gnition", "th~ory".
	for i := 1; i < len(word)-1; i++ {
		c := word[i]
		if isLower(word[i-1]) && isLower(word[i+1]) && (isDigit(c) || oneOf(c, "~!#%*;:|<>?\"")) {
			return true
		}
	}
	return false
}

func isConsonant(c byte) bool { return !oneOf(c, "aeiouy") }

// misreadings are what OCR typically makes of the commonest English words.
var misreadings = setOf(`tbe tlie thc ihe lhe Tbe Tlie Thc aud  tbat tliat tbis tliis wbich witb wilh
	frorn bave liave witli 0f 1n 1s t0 0n 0r th3`)
