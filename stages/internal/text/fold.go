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
	// Where nothing is traced and no spaces need squeezing, many words can be copied as one.
	inBulk := f.origins == nil && singleSpaced(f.src)
	for f.pos < len(f.src) {
		if end := skip(f.src, f.pos, isGraphic); end > f.pos {
			if inBulk {
				end = skipBack(f.src, end+printableEnd(f.src[end:]), isSpace)
			}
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
		return f.script(s, 0, superscripts, raised)
	case strings.ContainsRune(subscripts, r):
		return f.script(s, 0, subscripts, lowered)
	case (r == '¯' || r == '‾') && strings.TrimLeft(s[size:], superscripts) != s[size:]: // typed for a raised minus
		return f.script(s, size, superscripts, raised)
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

// script folds the run of raised or lowered characters that starts s, after a minus sign of the given length.
func (f *folder) script(s string, minus int, set string, spell func(content string, previous, next byte) string) int {
	rest := strings.TrimLeft(s[minus:], set)
	n := len(s) - len(rest)
	content := Fold(norm.NFKC.String(s[minus:n]))
	if minus > 0 {
		content = "-" + content
	}
	f.write(spell(content, f.last(), at(rest, 0)))
	return n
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
	case unicode.In(r, unicode.M, unicode.Cf):
	case unicode.Is(unicode.Sk, r):
		if isDigit(f.last()) {
			f.gap = always
		}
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
