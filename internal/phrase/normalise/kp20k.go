package normalise

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// kp20kTokens deletes what is not ASCII, reads most punctuation as a space, and
// splits off the rest much as Stanford CoreNLP does. The benchmark's script
// deletes tabs, line breaks and no-break spaces too; here they are spaces, lest
// words run together.
func kp20kTokens(out *tokens, text string) {
	text = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
		case r >= utf8.RuneSelf:
			return -1
		case isAlphanumeric(byte(r)), strings.ContainsRune("_<>,().'%", r):
			return r
		}
		return ' '
	}, text)
	for text = strings.TrimLeft(text, " "); text != ""; text = strings.TrimLeft(text, " ") {
		n := tokenLength(text)
		if span(text, isDigit) == n {
			out.add(Digit)
		} else {
			out.add(text[:n])
		}
		text = text[n:]
	}
}

func kp20kPhrase(phrase string) string {
	outside, inside := splitBrackets(phrase)
	if tokens := tokenise(outside, kp20kPhraseTokens); tokens != "" {
		return tokens
	}
	return tokenise(inside, kp20kPhraseTokens)
}

func kp20kPhraseTokens(out *tokens, text string) {
	kp20kTokens(out, strings.Map(func(r rune) rune {
		if strings.ContainsRune(`\|[]?`, r) {
			return -1
		}
		return r
	}, text))
}

// splitBrackets parts what stands outside round brackets from what stands
// inside them. A bracket runs to the first closing one; an unclosed one is text.
func splitBrackets(phrase string) (outside, inside string) {
	var out, in strings.Builder
	for {
		before, rest, _ := strings.Cut(phrase, "(")
		within, after, closed := strings.Cut(rest, ")")
		if !closed {
			return out.String() + phrase, in.String()
		}
		out.WriteString(before + " ")
		in.WriteString(within + " ")
		phrase = after
	}
}
