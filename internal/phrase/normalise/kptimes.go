package normalise

import (
	"strings"
	"unicode"
)

type class int

const (
	space class = iota
	word
	punctuation
)

// classify follows \s and \w of Python's regular expressions.
func classify(r rune) class {
	switch {
	case unicode.IsLetter(r), unicode.IsNumber(r), r == '_':
		return word
	case isSpace(r):
		return space
	}
	return punctuation
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || 0x1c <= r && r <= 0x1f }

// kptimesTokens is NLTK's wordpunct tokenizer: a token is a run of word
// characters, or a run of other characters that are not space.
func kptimesTokens(out *tokens, text string) {
	start, current := 0, space
	end := func(at int) {
		switch token := text[start:at]; {
		case current == space:
		case strings.TrimFunc(token, unicode.IsDigit) == "":
			out.add(Digit)
		default:
			out.add(token)
		}
	}
	for i, r := range text {
		if c := classify(r); c != current {
			end(i)
			start, current = i, c
		}
	}
	end(len(text))
}
