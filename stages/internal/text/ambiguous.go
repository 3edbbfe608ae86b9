package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// inContext folds the characters whose meaning depends on their neighbours.
func (f *folder) inContext(r rune, rest string) bool {
	last := f.last()
	switch {
	case (r == 'º' || r == '˚') && (isDigit(last) || oneOf(at(rest, 0), "CF")):
		f.word("deg")
	case r == 'Å' && f.isAngstrom(rest):
		f.word("angstrom")
	case r == '∈' && at(rest, 0) == '-' && isLetter(at(rest, 1)): // a look-alike: ∈-approximate
		f.write("epsilon")
	case r == '»' && isLetter(last) && isLower(at(rest, 0)):
		f.write("'")
	case r == '·' && isDigit(last) && isDecimals(rest):
		f.write(".")
	case r == '—' || r == '―':
		f.gap = always
		f.write("-")
		f.gap = always
	case r == '¯' || r == '‾' || (r == '\u0304' || r == '\u0305') && isDigit(last):
		f.bar(rest)
	case accents[r] != "" && isLetter(last) && !isLetter(at(f.src, f.pos-2)) && !isLetter(at(rest, 0)):
		f.write(accents[r])
	default:
		return false
	}
	return true
}

// bar folds an overbar that follows its character, as in the crystal plane (1¯11) and the
// antiquark of "b b ¯". Some type it for the minus of a power, as in cm¯1 and 10¯3.
func (f *folder) bar(rest string) {
	last := f.last()
	before := f.src[max(0, f.pos-longestWord):f.pos]
	inIndex := oneOf(at(before, skipBack(before, len(before), isDigit)-1), "([{<") && oneOf(at(rest, skip(rest, 0, isDigit)), ")]}>")
	switch {
	case isDigit(at(rest, 0)) && (isLetter(last) || !inIndex && strings.HasSuffix(before, "10") && !isDigit(at(before, len(before)-3))):
		f.write("^-")
	case isAlnum(last) || last == ' ' && len(f.out) > 0 && !isLetter(at(rest, 0)):
		f.gap = nil
		f.write("-bar")
		f.gap = isAlnum
	default:
		f.write("?")
	}
}

// isAngstrom tells the unit from an initial and from the letter in a name.
func (f *folder) isAngstrom(rest string) bool {
	if next, _ := utf8.DecodeRuneInString(rest); unicode.IsLetter(next) || isLetter(f.last()) {
		return false
	}
	return at(rest, 0) != '.' || f.afterNumber()
}

func (f *folder) afterNumber() bool { return isDigit(at(f.src, skipBack(f.src, f.pos, isSpace)-1)) }

// isDecimals tells the decimal point of British journals, as in 3·5, from a
// product, as in 3·10⁵.
func isDecimals(rest string) bool {
	end := skip(rest, 0, isDigit)
	r, _ := utf8.DecodeRuneInString(rest[end:])
	power := r == '^' || strings.ContainsRune(superscripts, r) || rest[:end] == "10" && (r == '-' || r == '−')
	return end > 0 && !power
}
