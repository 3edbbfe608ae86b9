package normalise

import "strings"

// tokens joins the tokens that it is given with single spaces.
type tokens struct{ strings.Builder }

func (t *tokens) add(token string) {
	if t.Len() > 0 {
		t.WriteByte(' ')
	}
	t.WriteString(token)
}

// tokenise lower-cases text and hands split the stretches between its digit
// marks, so that a mark stays one token however it was spelt.
func tokenise(text string, split func(*tokens, string)) string {
	text = Lower(text)
	var out tokens
	out.Grow(len(text) + len(text)/8)
	for {
		before, after, found := cutDigitMark(text)
		split(&out, before)
		if !found {
			return out.String()
		}
		out.add(Digit)
		text = after
	}
}

func cutDigitMark(s string) (before, after string, found bool) {
	for i := range len(s) {
		if n := DigitMark(s[i:]); n > 0 {
			return s[:i], s[i+n:], true
		}
	}
	return s, "", false
}

// DigitMark returns the length of the digit mark that s starts with, or 0. A
// mark is "[digit]" or "<digit>", in any case, with or without space inside
// either bracket.
func DigitMark(s string) int {
	if s == "" || s[0] != '[' && s[0] != '<' {
		return 0
	}
	closer := "]"
	if s[0] == '<' {
		closer = ">"
	}
	const word = "digit"
	rest := strings.TrimLeftFunc(s[1:], isSpace)
	if len(rest) < len(word) || !strings.EqualFold(rest[:len(word)], word) {
		return 0
	}
	rest, ok := strings.CutPrefix(strings.TrimLeftFunc(rest[len(word):], isSpace), closer)
	if !ok {
		return 0
	}
	return len(s) - len(rest)
}

// RespellDigits writes every digit mark in s as Digit.
func RespellDigits(s string) string {
	var out strings.Builder
	for {
		before, after, found := cutDigitMark(s)
		if !found {
			return out.String() + s
		}
		out.WriteString(before)
		out.WriteString(Digit)
		s = after
	}
}
