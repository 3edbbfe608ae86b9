package phrase

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// gap is the set of punctuation before a token that can part it from the one
// before. A phrase matches across a gap only if it has that punctuation too.
// Spaces, hyphens, slashes and quotes part nothing.
type gap uint8

const (
	pause       gap = 1 << iota // a comma, semicolon or long dash
	colon                       // after which a capital says nothing
	bracket                     // round or square
	dot                         // a full stop within a sentence: "Node.js", "E. coli"
	sentenceEnd                 // which no phrase crosses
)

// classifyGap reads the punctuation between token i and the one before.
func (l *lexed) classifyGap(i int) gap {
	between := l.before(i)
	var g gap
	lineBreaks := 0
	for _, r := range between {
		switch r {
		case ',', ';', '—', '…', '•', '，', '、', '；':
			g |= pause
		case ':', '：':
			g |= colon
		case '(', ')', '[', ']', '（', '）':
			g |= bracket
		case '.':
			g |= dot
		case '!', '?', '。', '！', '？', '।', '\u2029':
			return g | sentenceEnd
		case '\n':
			if lineBreaks++; lineBreaks == 2 {
				return g | sentenceEnd
			}
		}
	}
	if _, after, _ := strings.Cut(between, "."); strings.ContainsFunc(after, unicode.IsSpace) && !l.stopIsInner(i) {
		g |= sentenceEnd
	}
	if strings.Contains(between, "---") {
		g |= pause
	}
	return g
}

// stopIsInner says whether a full stop with a space after it, before token i,
// leaves the sentence open: it follows an abbreviation, or is the spaced-out
// point of a number.
func (l *lexed) stopIsInner(i int) bool {
	previous, between := l.tokens[i-1], l.before(i)
	if previous.numeric() {
		return between == " . " && l.tokens[i].numeric()
	}
	written := l.written(i - 1)
	return previous.kind == word && (utf8.RuneCountInString(written) == 1 || abbreviations[fold(written)])
}
