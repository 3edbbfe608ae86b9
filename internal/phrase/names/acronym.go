package names

import (
	"slices"
	"strings"
	"unicode"
)

// LongForm returns the first of the last few words that short abbreviates. The
// words are in lower case. Initials are enough; with two capitals, short may also
// take letters from inside the words, as in Schwartz and Hearst's method (2003).
func LongForm(short string, words []string) (first int, ok bool) {
	letters := strings.Map(keepLetters, strings.ToLower(SingularAcronym(short)))
	if len(letters) < 2 {
		return 0, false
	}
	skipped := max(0, len(words)-min(2*len(letters), len(letters)+5))
	words = words[skipped:]
	first, ok = matchInitials(letters, words)
	switch plain, plural := strings.CutSuffix(letters, "s"); {
	case !ok && capitals(short) > 1:
		first, ok = matchLetters(letters, words)
	case !ok && plural && len(plain) > 1:
		first, ok = matchInitials(plain, words)
	}
	ok = ok && !FunctionWord(words[first]) && !FunctionWord(words[len(words)-1]) && !slices.Contains(words[first:], letters)
	return skipped + first, ok
}

func keepLetters(r rune) rune {
	if unicode.IsLetter(r) {
		return r
	}
	return -1
}

// matchInitials finds the last words whose initials are the letters. Function
// words may be passed over.
func matchInitials(letters string, words []string) (first int, ok bool) {
	for i, word := range slices.Backward(words) {
		switch last := len(letters) - 1; {
		case strings.HasPrefix(word, letters[last:]):
			if letters = letters[:last]; last == 0 {
				return i, true
			}
		case !FunctionWord(word):
			return 0, false
		}
	}
	return 0, false
}

// matchLetters finds the fewest last words that start with the first letter,
// hold the others in order, and give at least one from the last word. One word
// must be long, or it may hold them by chance, as "systems" holds STS.
func matchLetters(letters string, words []string) (first int, ok bool) {
	rest := letters[1:]
	for i, word := range slices.Backward(words) {
		for at := len(word) - 1; at >= 0; at-- {
			if rest != "" && word[at] == rest[len(rest)-1] {
				rest = rest[:len(rest)-1]
			} else if rest == "" && at == 0 && word[0] == letters[0] {
				return i, i < len(words)-1 || len(word) >= 3*len(letters)
			}
		}
		if len(rest) == len(letters)-1 {
			break
		}
	}
	return 0, false
}

// SingularAcronym takes the plural s off an acronym such as "SVMs".
func SingularAcronym(acronym string) string {
	if base, ok := strings.CutSuffix(acronym, "s"); ok && capitals(base) > 1 {
		return base
	}
	return acronym
}

func capitals(s string) (n int) {
	for _, r := range s {
		if unicode.IsUpper(r) {
			n++
		}
	}
	return n
}

// FunctionWord reports whether a word in lower case is one that no name starts or ends with.
func FunctionWord(word string) bool { return functionWords[word] }

var functionWords = set(`a an the and or nor but of in on at to for from by with without within via into onto over
	under between among through across against about as than versus vs is are was were be been has have had do does
	not we our it its this that these those their which such each some any all can using toward towards`)

func set(words string) map[string]bool {
	s := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		s[word] = true
	}
	return s
}
