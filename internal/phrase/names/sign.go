// Package names recognises the marks that belong to scientific names: the sign
// of "HER2+", the brackets of "benzo[a]pyrene", the stop of "E. coli". Extractors
// use it to keep a name in one piece, and package phrase to locate and key one.
package names

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Sign measures the charge or genotype that follows the word ending at text[at]:
// "CD4+", "HER2−", "ApoE-/-". It is 0 for a hyphen, a dash or a sum.
func Sign(text string, at int) int { return sign(text, at, 4) }

// sign follows a chain such as "CD4-CD8-" or "ER-, PR- and HER2-" for at most depth words.
func sign(text string, at, depth int) int {
	first, size := signAt(text[at:])
	if size == 0 || depth == 0 {
		return 0
	}
	rest := text[at+size:]
	if after, ok := strings.CutPrefix(rest, "/"); ok {
		if _, n := signAt(after); n > 0 {
			return size + 1 + n
		}
	}
	word := lastWord(text[:at])
	nextIsSigned := func(skip int) bool {
		end := at + size + skip
		n := wordLength(text[end:])
		return n > 0 && sign(text, end+n, depth-1) > 0
	}
	var ok bool
	switch next, _ := utf8.DecodeRuneInString(rest); {
	case inWord(next):
		ok = isSymbol(word) && unicode.IsUpper(next) && (first == '+' && endsInDigit(word) || nextIsSigned(0))
	case first == '+' || first == '⁺':
		ok = true
	case first == '−' || first == '⁻':
		ok = strings.ContainsFunc(word, unicode.IsUpper) || isSymbol(word)
	case !isSymbol(word) || strings.ContainsRune("-([{$", next):
	default: // a hyphen may be a suspended one, as in "T- and B-cells"
		n := conjunction(rest)
		ok = n == 0 || nextIsSigned(n) || strings.Contains(text[max(0, at-200):at], word+"+")
	}
	if !ok {
		return 0
	}
	return size
}

func signAt(s string) (rune, int) {
	if s == "" || s[0] != '+' && s[0] != '-' && s[0] < utf8.RuneSelf {
		return 0, 0
	}
	if r, size := utf8.DecodeRuneInString(s); strings.ContainsRune("+-−–⁺⁻", r) {
		return r, size
	}
	return 0, 0
}

// PlainSign writes a sign with the ASCII plus and minus.
var PlainSign = strings.NewReplacer("−", "-", "–", "-", "⁻", "-", "⁺", "+", " ", "").Replace

// conjunction measures what may follow a suspended hyphen.
func conjunction(s string) int {
	for _, c := range [...]string{", and ", ", or ", ", ", " and ", " or ", " and/or ", " to ", " versus ", " vs. ", " vs ", " but ", "/"} {
		if strings.HasPrefix(s, c) {
			return len(c)
		}
	}
	return 0
}

// isSymbol is true of a word written like the symbol of a gene, a marker or an ion.
func isSymbol(word string) bool {
	return capitals(word) > 1 || endsInDigit(word) && strings.ContainsFunc(word, unicode.IsLetter) || word == "Cl" || word == "Br"
}

func endsInDigit(word string) bool {
	r, _ := utf8.DecodeLastRuneInString(word)
	return unicode.IsDigit(r)
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

const longestWord = 60 // in bytes; no more of one is looked at

// wordLength measures the letters and digits that s starts with.
func wordLength(s string) int {
	s = s[:min(len(s), longestWord)]
	for i := range len(s) {
		if c := s[i]; c >= utf8.RuneSelf {
			return len(s) - len(strings.TrimLeftFunc(s[i:], inWord))
		} else if !isDigit(c) && (c|0x20 < 'a' || c|0x20 > 'z') {
			return i
		}
	}
	return len(s)
}

// lastWord returns the letters and digits that s ends with.
func lastWord(s string) string {
	s = s[max(0, len(s)-longestWord):]
	return s[len(strings.TrimRightFunc(s, inWord)):]
}
