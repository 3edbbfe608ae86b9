package phrase

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"paperpipe/internal/phrase/memo"
	"paperpipe/internal/phrase/names"
	"paperpipe/internal/phrase/normalise"
)

type kind uint8

const (
	word      kind = iota
	number         // a run of digits
	character      // one character of a script that has no spaces
	digitMark      // "[digit]", however spelt
	unknown        // "<unk>", however spelt
)

// token is the unit of matching, in papers and phrases alike. Punctuation is
// not a token but a property of the token after it, so "real-time", "real time"
// and "real - time" have the same tokens. So do "3D" and "3-D".
type token struct {
	start, end int // in bytes
	stem       string
	kind       kind
	gap        gap
	glued      bool // continues the written word, as "D" in "3D" and "11" in "802.11"
	inName     bool // continues a scientific name, as "VI" in "Cr(VI)" and "A" in "hepatitis A"
}

func (t token) numeric() bool     { return t.kind == number || t.kind == digitMark }
func (t token) placeholder() bool { return t.kind == digitMark || t.kind == unknown }

// lexed is a text with its tokens.
type lexed struct {
	text   string
	tokens []token
}

// written returns token i as the text has it.
func (l *lexed) written(i int) string { return l.text[l.tokens[i].start:l.tokens[i].end] }

// before returns what stands between token i and the one before it. i may be
// one past the last token.
func (l *lexed) before(i int) string {
	start, end := 0, len(l.text)
	if i > 0 {
		start = l.tokens[i-1].end
	}
	if i < len(l.tokens) {
		end = l.tokens[i].start
	}
	return l.text[start:end]
}

// wholeWord says whether token i is all of a written word, unlike "Ca" in "Ca2".
func (l *lexed) wholeWord(i int) bool {
	return !l.tokens[i].glued && (i+1 == len(l.tokens) || !l.tokens[i+1].glued)
}

// charge returns the sign that follows token i, as in "Ca2+" and "HER2−".
func (l *lexed) charge(i int) string {
	end := l.tokens[i].end
	return l.text[end : end+max(signs(l.text[end:], false), names.Sign(l.text, end))]
}

func lex(text string) lexed {
	l := lexed{text, make([]token, 0, len(text)/6+2)}
	for at := 0; at < len(text); {
		if text[at] == ' ' {
			at++
			continue
		}
		kind, size := scan(text[at:])
		if size == 0 {
			_, size = utf8.DecodeRuneInString(text[at:])
			at += size
			continue
		}
		if kind == word && size == 1 && (at == 0 || !unicode.IsDigit(rune(text[at-1]))) {
			size += signs(text[at+1:], true) // C is not in C++, as CD4 is in CD4+
		}
		l.add(token{start: at, end: at + size, kind: kind})
		at += size
		at += possessive(text[at:])
	}
	l.markNames()
	return l
}

var stems = memo.New(func(written string) string { return stem(fold(written)) })

func (l *lexed) add(t token) {
	i := len(l.tokens)
	l.tokens = append(l.tokens, t)
	switch t.kind {
	case digitMark:
		t.stem = normalise.Digit
	case unknown:
		t.stem = unknownMarks[0]
	default:
		t.stem = *stems.Of(l.written(i))
	}
	if between := l.before(i); i > 0 && between != " " {
		previous := l.tokens[i-1]
		t.gap = l.classifyGap(i)
		t.glued = between == "" && t.kind != character && previous.kind != character &&
			!strings.HasSuffix(previous.stem, "+") ||
			(between == "." || between == ",") && t.kind == number && previous.kind == number
	}
	l.tokens[i] = t
}

var unknownMarks = [...]string{"<unk>", "[unk]", "[ unk ]", "< unk >", "⁇"}

// scan measures the token that s starts with. The size is 0 if there is none.
func scan(s string) (kind, int) {
	r, size := utf8.DecodeRuneInString(s)
	switch {
	case isLetter(r):
		for size < len(s) && s[size] < utf8.RuneSelf && isLetter(rune(s[size])) {
			size++
		}
		if size < len(s) && s[size] >= utf8.RuneSelf {
			size += run(s[size:], func(r rune) bool { return isLetter(r) || isAccent(r) })
		}
		return word, size
	case unicode.IsNumber(r):
		return number, run(s, unicode.IsNumber)
	case unicode.IsLetter(r):
		return character, size + run(s[size:], isAccent)
	}
	for _, mark := range unknownMarks {
		if hasPrefixFold(s, mark) {
			return unknown, len(mark)
		}
	}
	return digitMark, normalise.DigitMark(s)
}

// signs measures those that end a name such as C++, C#, A* or Ca2+, with
// the spaces that a tokenizer may have put in. s is what follows the letters.
func signs(s string, oneLetter bool) int {
	if rest := strings.TrimPrefix(s, " "); rest == "" || rest[0] != '+' && rest[0] != '#' && rest[0] != '*' {
		return 0
	}
	for _, double := range [...]string{"++", " ++", " + +"} {
		if strings.HasPrefix(s, double) {
			return len(double)
		}
	}
	for _, sign := range [...]string{"+", "#", " #", "*"} {
		if rest, ok := strings.CutPrefix(s, sign); ok && !startsWord(rest) && (oneLetter || sign == "+") {
			return len(sign)
		}
	}
	return 0
}

// possessive measures the "'s" that s starts with. It belongs to no token, so
// that "Green's function" and "Green function" are one phrase.
func possessive(s string) int {
	rest := strings.TrimPrefix(s, " ")
	r, size := utf8.DecodeRuneInString(rest)
	if r != '\'' && r != '’' {
		return 0
	}
	spaced := len(rest) < len(s)
	if rest = rest[size:]; spaced {
		rest = strings.TrimPrefix(rest, " ")
	}
	if !hasPrefixFold(rest, "s") || startsWord(rest[1:]) || strings.HasPrefix(rest[1:], "'") {
		return 0
	}
	return len(s) - len(rest) + 1
}

var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

// isLetter says whether r is a letter of a script that puts spaces between words.
func isLetter(r rune) bool {
	const firstUnspaced, longVowel = 0x0e00, 'ー'
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z'
	}
	return unicode.IsLetter(r) && (r < firstUnspaced || r != longVowel && !unicode.In(r, unspacedScripts...))
}

// isAccent says whether r belongs to the letter before it.
func isAccent(r rune) bool {
	return r >= utf8.RuneSelf && (r == softHyphen || unicode.IsMark(r))
}

func startsWord(s string) bool {
	r, _ := utf8.DecodeRuneInString(s)
	return isLetter(r) || unicode.IsNumber(r)
}

// run measures the leading characters of s that pass the test.
func run(s string, test func(rune) bool) int {
	for i, r := range s {
		if !test(r) {
			return i
		}
	}
	return len(s)
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}
