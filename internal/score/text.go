package score

import (
	"strings"

	"paperpipe/internal/phrase/porter"
)

// text is a document's tokens and their stems. Both are joined by spaces and
// have a space at either end, so that whole tokens can be found as substrings.
type text struct{ words, stems string }

func newText(tokens string) text {
	return text{words: " " + tokens + " ", stems: " " + stemTokens(tokens) + " "}
}

func (t text) hasWords(words string) bool { return hasTokens(t.words, words) }
func (t text) hasStems(stems string) bool { return hasTokens(t.stems, stems) }

func hasTokens(padded, tokens string) bool {
	return tokens != "" && strings.Contains(padded, " "+tokens+" ")
}

// stemTokens stems what lies between single spaces.
func stemTokens(tokens string) string {
	var stems strings.Builder
	stems.Grow(len(tokens))
	for {
		token, rest, more := strings.Cut(tokens, " ")
		stems.WriteString(porter.Stem(token))
		if !more {
			return stems.String()
		}
		stems.WriteByte(' ')
		tokens = rest
	}
}

// looksStemmed guesses whether a document's gold phrases were stemmed before
// they were published, as SemEval's were. A gold token speaks for that if the
// text has it only as a stem, and against if it meets the text only once stemmed.
func (t text) looksStemmed(gold []keyphrase) bool {
	var stems, words int
	for _, k := range gold {
		for token := range strings.SplitSeq(k.text, " ") {
			switch isStem := t.hasStems(token); {
			case isStem && !t.hasWords(token):
				stems++
			case !isStem && t.hasStems(porter.Stem(token)):
				words++
			}
		}
	}
	return stems >= 2 && stems > 3*words
}
