package normalise

import "strings"

// tokenLength measures the Penn Treebank token that s starts with: the longest
// of the shapes below, else one character. s is lower-case ASCII.
func tokenLength(s string) int {
	n := span(s, isAlphanumeric)
	if n == len(s) || n > 0 && s[n] == ' ' {
		if s[:n] == "cannot" {
			return len("can")
		}
		return n
	}
	if n > 1 && hasWord(s[n-1:], "n't") {
		return n - 1
	}
	return max(1, identifier(s), number(s), dottedWord(s), abbreviation(s), apostrophe(s), tag(s))
}

// identifier matches "3d" and "susy_flavor".
func identifier(s string) int {
	n := span(s, isAlphanumeric)
	if n == 0 {
		return span(s, func(c byte) bool { return c == '_' })
	}
	return extend(s, n, "_", isAlphanumeric, isAlphanumeric)
}

// number matches "0.5", ".5", "10,000" and "802.15.4".
func number(s string) int {
	return extend(s, span(s, isDigit), ".,", isDigit, isDigit)
}

// dottedWord matches "portal.acm.org", and sentences joined without a space.
func dottedWord(s string) int {
	if !isLetter(s[0]) {
		return 0
	}
	return extend(s, span(s, isAlphanumeric), ".", isLetter, isAlphanumeric)
}

// abbreviations keep their full stop.
var abbreviations = func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`al etc vs cf viz seq sect ph.d est ft mt st jr sr dr mr mrs ms prof rep
		inc ltd co corp bros dept univ assoc intl jan feb mar apr jun jul aug sep sept oct nov dec`) {
		set[word] = true
	}
	return set
}()

// abbreviation matches "j.", "i.e.", "etc." and "...".
func abbreviation(s string) int {
	if dots := span(s, func(c byte) bool { return c == '.' }); dots >= 3 {
		return dots
	}
	if n := dottedWord(s); n < len(s) && s[n] == '.' && abbreviations[s[:n]] {
		return n + 1
	}
	n := 0
	for n+1 < len(s) && isLetter(s[n]) && s[n+1] == '.' {
		n += 2
	}
	return n
}

// apostrophe matches clitics such as "'s", a doubled quote, and "d'alembert".
func apostrophe(s string) int {
	for _, clitic := range [...]string{"'s", "n't", "'re", "'ve", "'ll", "'d", "'m"} {
		if hasWord(s, clitic) {
			return len(clitic)
		}
	}
	if strings.HasPrefix(s, "''") {
		return 2
	}
	if len(s) > 3 && s[1] == '\'' && strings.IndexByte("dlo", s[0]) >= 0 {
		if n := span(s[2:], isLetter); n > 1 {
			return 2 + n
		}
	}
	return 0
}

// tag matches "<unk>".
func tag(s string) int {
	if s[0] != '<' {
		return 0
	}
	if n := 1 + span(s[1:], isLetter); n > 1 && n < len(s) && s[n] == '>' {
		return n + 1
	}
	return 0
}

// extend lengthens s[:n] by each further part that is one of the joiners, a
// first character, and a run of the rest.
func extend(s string, n int, joiners string, first, rest func(byte) bool) int {
	for n+1 < len(s) && strings.IndexByte(joiners, s[n]) >= 0 && first(s[n+1]) {
		n += 1 + span(s[n+1:], rest)
	}
	return n
}

// hasWord says whether s starts with prefix and no letter or digit follows.
func hasWord(s, prefix string) bool {
	rest, ok := strings.CutPrefix(s, prefix)
	return ok && (rest == "" || !isAlphanumeric(rest[0]))
}

// span counts the leading bytes of s that pass the test.
func span(s string, test func(byte) bool) int {
	n := 0
	for n < len(s) && test(s[n]) {
		n++
	}
	return n
}

func isLetter(c byte) bool       { return 'a' <= c && c <= 'z' }
func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }
