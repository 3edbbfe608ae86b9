package names

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const longestName = 120 // in bytes

// Word measures the name at text[start] if punctuation belongs to it:
// "Cr(VI)", "N,N-dimethylformamide", "(R)-limonene", "CD4+", "E. coli".
// It is 0 for an ordinary word.
func Word(text string, start int) int {
	n := wordLength(text[start:])
	if after := text[start+n:]; after == "" || after[0] == ' ' && (n != 2 || !strings.HasPrefix(after, " (")) {
		return 0
	}
	if after := text[start+n:]; len(after) > 1 && after[1] == ' ' && (after[0] == ',' || after[0] == ')' || after[0] == '.' && n > 1) {
		return 0
	}
	if n == 1 {
		if size := species(text, start); size > 0 {
			return size
		}
	}
	name := text[start:min(len(text), start+longestName)]
	size := chemical(name, n)
	if size == 0 || !strings.ContainsFunc(name[:size], unicode.IsLetter) {
		return 0
	}
	for size < longestName && !strings.HasPrefix(text[start+size:], "++") {
		sign := Sign(text, start+size)
		if sign == 0 {
			break
		}
		size += sign + wordLength(text[start+size+sign:]) // "CD4+CD25+"
	}
	if size == n {
		return 0
	}
	return size
}

var (
	locants    = regexp.MustCompile(`^(?:(?:\d\d?[a-z]?|[NOSαβω])['′’]*(?:,(?:\d\d?[a-z]?|[NOSαβω])['′’]*)+|\d['′’])-[\pL(\[]`)
	descriptor = regexp.MustCompile(`^(?:\((?:[-+−±]|\+/-|\d*[RSEZ](?:,\d*[RSEZ])*)\)-|\[(?:\(?\d{1,3}\)?[A-Z][a-z]?|[A-Z][a-z]?-\d{1,3})\]-?)[\pL\d]`)
	// An oxidation state or a charge, with the element before it.
	oxidationState = regexp.MustCompile(`^(?:\pL+|[A-Z][a-z] )\((?:I{1,3}|IV|VI{0,3}|i{2,3}|iv|vi|0|\d?[-+−])\)$`)
	// A symmetry group, a crystal face or a formula: "SU(2)", "Si(111)", "CO(2)".
	indexed = regexp.MustCompile(`^[A-Z][A-Za-z]{0,2}\(\d[\dA-Z,]{0,2}\)$`)
	// What goes before a substituent or a monomer.
	multiplier = regexp.MustCompile(`(?i)(?:poly|oligo|cyclo|\b(?:mono|di|tri|tetra|bis|tris|tetrakis)|lipoprotein)$`)
)

// chemical measures the brackets and locants of the name that s starts with. Its first word has n bytes.
func chemical(s string, n int) (size int) {
	size = n
	if n == 0 {
		if s[0] != '(' && s[0] != '[' {
			return 0
		}
		if size = len(descriptor.FindString(s)); size == 0 {
			return 0
		}
		size += wordLength(s[size:])
	}
	for part := 0; size < len(s); size += wordLength(s[size:]) { // part is where the last word starts
		switch c := s[size]; {
		case (c == ',' || c == '\'' || c >= utf8.RuneSelf) && size-part <= 3 && locants.MatchString(s[part:]):
			size = part + strings.IndexByte(s[part:], '-') + 1
		case c == '-' && isLocantHyphen(s, size, size > n):
			size++
			part = size
		default:
			group := bracketed(s, size)
			if group == 0 {
				return size
			}
			size += group
		}
	}
	return size
}

// isLocantHyphen is true of the hyphens of "3-(4-methylphenyl)-2-butanone", and not of that in "Cr(VI)-reducing".
func isLocantHyphen(s string, at int, inChemical bool) bool {
	if at+1 == len(s) {
		return false
	}
	before, after := s[at-1], s[at+1]
	if after == '(' || after == '[' {
		return isDigit(before) && bracketed(s, at+1) > 0
	}
	return inChemical && (isDigit(after) || isDigit(before) && wordLength(s[at+1:]) > 0)
}

// bracketed measures the brackets at s[at], if they belong to the name before them.
// Those of a citation, of an acronym or of "model(s)" do not.
func bracketed(s string, at int) int {
	open := at
	if s[at] == ' ' {
		open++
	}
	end := closing(s, open)
	if end == 0 {
		return 0
	}
	inside, goesOn := s[open+1:end-1], wordLength(s[end:]) > 0
	ok := oxidationState.MatchString(s[:end])
	switch {
	case ok, open > at, inside == "s", inside == "":
	case s[at-1] == '-':
		ok = strings.ContainsFunc(inside, unicode.IsLower)
	case multiplier.MatchString(s[:at]), indexed.MatchString(s[:end]):
		ok = true
	case goesOn, strings.ContainsAny(s[:at], "(["):
		acronym := len(inside) > 2 && at > 4 && !strings.ContainsFunc(inside, unicode.IsLower)
		ok = !acronym && !strings.ContainsAny(inside, " =<>")
	}
	if !ok {
		return 0
	}
	return end - at
}

// closing returns the end of the brackets that open at s[at], or 0.
func closing(s string, at int) int {
	depth := 0
	for i := at; i < len(s); i++ {
		switch c := s[i]; {
		case c == '(' || c == '[':
			depth++
		case depth == 0, strings.IndexByte("\n;$\\", c) >= 0:
			return 0
		case c == ')' || c == ']':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
