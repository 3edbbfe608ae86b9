package phrase

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"paperpipe/internal/phrase/porter"
)

const softHyphen = '\u00ad'

// plainLetters spells the letters whose accent Unicode cannot take off.
var plainLetters = map[rune]string{
	'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'ł': "l", 'đ': "d", 'ı': "i", 'ς': "σ", ' ': "", softHyphen: "",
}

// fold lower-cases a token and takes the accents off Latin and Greek letters.
// In other scripts a mark makes a different letter, and stays.
func fold(written string) string {
	if isASCII(written) {
		return strings.ReplaceAll(strings.ToLower(written), " ", "")
	}
	var folded strings.Builder
	var base rune
	for _, r := range norm.NFKD.String(written) {
		if !unicode.IsMark(r) {
			base = r
		} else if unicode.In(base, unicode.Latin, unicode.Greek) {
			continue
		}
		r = unicode.ToLower(r)
		if plain, ok := plainLetters[r]; ok {
			folded.WriteString(plain)
		} else {
			folded.WriteRune(r)
		}
	}
	return norm.NFC.String(folded.String())
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// stem decides whether a phrase is present, as in scoring. It is Porter's stem of a folded word, mended where that would part a plural
// from its singular or take an acronym for a plural.
func stem(folded string) string {
	if stem, ok := fixedStems[folded]; ok {
		return stem
	}
	if base, ok := strings.CutSuffix(folded, "ses"); ok {
		for _, greek := range [...]string{"ly", "the", "gno"} { // analyses, hypotheses, diagnoses
			if strings.HasSuffix(base, greek) {
				return porter.Stem(base + "sis")
			}
		}
	}
	return porter.Stem(folded)
}

var fixedStems = func() map[string]string {
	stems := map[string]string{}
	for plural, singular := range irregular {
		stems[plural] = porter.Stem(singular)
	}
	for word := range strings.FieldsSeq(notPlurals + " aids") {
		stems[word] = word
	}
	return stems
}()

// sameWord says whether two folded words differ by a regular plural at most.
func sameWord(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	if ending, ok := strings.CutPrefix(b, a); ok {
		return ending == "" || ending == "s" || ending == "es"
	}
	base, ok := strings.CutSuffix(a, "y")
	return ok && b == base+"ies"
}
