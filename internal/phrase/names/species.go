package names

import (
	"regexp"
	"strings"
	"unicode"
)

// species measures an abbreviated species name at text[start], whose first word is one letter.
func species(text string, start int) int {
	rest, ok := strings.CutPrefix(text[start+1:], ". ")
	if !ok || text[start] < 'A' || text[start] > 'Z' || start > 0 && strings.IndexByte(".-°", text[start-1]) >= 0 {
		return 0
	}
	epithet := rest[:wordLength(rest)]
	lower := strings.ToLower(epithet)
	switch {
	case epithet != lower:
		ok = capitalisedEpithets[lower]
	case text[start] == 'L': // also stands for Linnaeus, after a name: "Zea mays L. seedlings"
		ok = latinEpithet.MatchString(lower)
	default:
		ok = len(lower) > 2 && !FunctionWord(lower) && !strings.ContainsFunc(lower, unicode.IsDigit)
	}
	if !ok {
		return 0
	}
	return len("E. ") + len(epithet)
}

// capitalisedEpithets are serovars, and what titles often capitalise. Any other capital after a stop opens a sentence or a surname.
var capitalisedEpithets = set(`coli aureus pylori elegans cerevisiae difficile aeruginosa typhi typhimurium enteritidis`)

var (
	latinGenus   = regexp.MustCompile(`^[A-Z][a-z]+(?:a|us|um|is|es|as|ix|ex|on|ter|ops|ys)$`)
	latinEpithet = regexp.MustCompile(`^[a-z]{2,}(?:a|us|um|is|i|ae|[ae]ns|oides|genes|ense|color|major)$`)
	englishLatin = regexp.MustCompile(`(?:[eoya]sis|itis|emia|oma|ous|virus|status|data|area|media|teria|plasma|serum|ium|plans|means|humans|gens|this|versus|thus|plus|focus|ctrum|ctra)$`)
)

// IsBinomial reports whether two words look like a genus and a species: "Carpinus fangiana".
func IsBinomial(genus, epithet string) bool {
	return latinGenus.MatchString(genus) && latinEpithet.MatchString(epithet) && !englishLatin.MatchString(epithet)
}
