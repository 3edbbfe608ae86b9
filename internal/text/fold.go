package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Fold writes repaired text in printable ASCII and keeps its meaning: "5 µg"
// becomes "5 ug", "10³" "10^3" and "TNF-α" "TNF-alpha". Greek and Cyrillic are
// transliterated. Other scripts and pictures leave a space, and a sign with no
// spelling leaves a question mark, so that its neighbours never run together.
func Fold(s string) string {
	if printable(s) {
		return s
	}
	f := folder{src: s, out: make([]byte, 0, len(s)+len(s)/8)}
	return f.run()
}

// folder holds the state of one Fold.
type folder struct {
	src string
	out []byte
	pos int             // where in src the piece being written starts
	gap func(byte) bool // whether a space must come before the next byte; nil for never

	// origins, unless it is nil, gets the pos of each byte of out.
	origins []int
}

func (f *folder) run() string {
	for f.pos < len(f.src) {
		if end := skip(f.src, f.pos, isGraphic); end > f.pos {
			f.copy(end)
		} else {
			f.pos += f.piece(f.src[f.pos:])
		}
	}
	return string(f.out)
}

func isGraphic(c byte) bool { return '!' <= c && c <= '~' }
func always(byte) bool      { return true }

// copy writes the ASCII up to end.
func (f *folder) copy(end int) {
	step := end - f.pos
	if f.origins != nil {
		step = 1
	}
	for ; f.pos < end; f.pos += step {
		f.write(f.src[f.pos : f.pos+step])
	}
}

func (f *folder) write(s string) {
	if s == "" {
		return
	}
	if f.gap != nil && f.gap(s[0]) && len(f.out) > 0 {
		f.out = append(f.out, ' ')
	}
	f.out, f.gap = append(f.out, s...), nil
	for f.origins != nil && len(f.origins) < len(f.out) {
		f.origins = append(f.origins, f.pos)
	}
}

// last returns the byte that the next one would touch.
func (f *folder) last() byte {
	if len(f.out) == 0 || f.gap != nil && f.gap(' ') {
		return ' '
	}
	return f.out[len(f.out)-1]
}

// word writes s apart from the letters and digits around it.
func (f *folder) word(s string) {
	if isAlnum(f.last()) {
		f.gap = always
	}
	f.write(s)
	f.gap = isAlnum
}

// piece folds the start of s, which is not graphic ASCII, and returns how many bytes it took.
func (f *folder) piece(s string) int {
	r, size := utf8.DecodeRuneInString(s)
	switch {
	case r < utf8.RuneSelf:
		f.gap = always
	case strings.ContainsRune(superscripts, r):
		return f.script(s, superscripts, raised)
	case strings.ContainsRune(subscripts, r):
		return f.script(s, subscripts, lowered)
	case f.inContext(r, s[size:]):
	default:
		if n := greekWord(s); n > 0 {
			f.transliterate(s[:n])
			return n
		}
		f.character(r, s[size:])
	}
	return size
}

func (f *folder) script(s, set string, spell func(content string, previous, next byte) string) int {
	rest := strings.TrimLeft(s, set)
	n := len(s) - len(rest)
	content := Fold(norm.NFKC.String(s[:n]))
	f.write(spell(content, f.last(), at(rest, 0)))
	return n
}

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
	return at(rest, 0) != '.' || isDigit(at(f.src, skipBack(f.src, f.pos, isSpace)-1))
}

// isDecimals tells the decimal point of British journals, as in 3·5, from a
// product, as in 3·10⁵.
func isDecimals(rest string) bool {
	end := skip(rest, 0, isDigit)
	r, _ := utf8.DecodeRuneInString(rest[end:])
	power := r == '^' || strings.ContainsRune(superscripts, r) || rest[:end] == "10" && (r == '-' || r == '−')
	return end > 0 && !power
}

// character folds r, which rest follows.
func (f *folder) character(r rune, rest string) {
	if r < utf8.RuneSelf && isGraphic(byte(r)) {
		f.write(string(r))
	} else if s, ok := signs[r]; ok {
		f.write(s)
	} else if s, ok := words[r]; ok {
		f.word(s)
	} else if s, ok := greekNames[r]; ok {
		f.greek(r, s, rest)
	} else if parts := norm.NFKD.String(string(r)); parts != string(r) && !isLooseAccent(r, parts) {
		f.decomposed(r, parts, rest)
	} else {
		f.unknown(r)
	}
}

// isLooseAccent reports whether r is an accent that a PDF reader put beside its letter: Ba˘doiu.
func isLooseAccent(r rune, parts string) bool { return parts[0] == ' ' && unicode.Is(unicode.Sk, r) }

// decomposed folds r by way of its compatibility decomposition.
func (f *folder) decomposed(r rune, parts, rest string) {
	if unicode.Is(unicode.No, r) { // a fraction or a circled number: 1½ is not 11/2
		f.word(Fold(parts))
		return
	}
	if strings.HasSuffix(parts, "\u0338") { // struck through, as ∉ is
		f.word("not")
		f.gap = always
	}
	for i, part := range parts {
		if after := parts[i+utf8.RuneLen(part):]; after != "" {
			f.character(part, after)
		} else {
			f.character(part, rest)
		}
	}
}

func (f *folder) unknown(r rune) {
	switch {
	case unicode.In(r, unicode.M, unicode.Cf, unicode.Sk):
	case unicode.Is(unicode.Pd, r):
		f.write("-")
	case unicode.IsDigit(r):
		f.write(string('0' + digitValue(r)))
	case r == utf8.RuneError || unicode.In(r, unicode.Sm, unicode.Sc, unicode.Co, unicode.Latin, unicode.Greek):
		f.write("?")
	default:
		f.gap = always
	}
}

// digitValue relies on Unicode giving each script's digits ten codes in a row.
func digitValue(r rune) rune {
	zero := r
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return (r - zero) % 10
}
