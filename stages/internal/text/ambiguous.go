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
	case accents[r] != "" && isLetter(last) && !isLetter(at(f.src, f.pos-2)) && !isLetter(at(rest, 0)):
		f.write(accents[r])
	default:
		return false
	}
	return true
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
