// Package baseline holds the classic keyphrase extractors that need no neural
// network. Each returns the phrases of a document best first, scored from 0 to
// 1. The scores order one document's phrases; they are not probabilities.
package baseline

import (
	"unicode/utf8"

	"paperpipe/internal/extract/document"
)

// stopWord reports whether token i says too little to be part of a phrase.
func stopWord(d *document.Document, i int) bool {
	t := &d.Tokens[i]
	return t.Kind != document.Content || t.Filler() && !hyphenated(d, i)
}

func hyphenated(d *document.Document, i int) bool {
	return d.Tokens[i].Joint == document.Hyphen || d.After(document.Span{From: i, To: i + 1}).Joint == document.Hyphen
}

// plain reports whether s has three characters or more, and neither a stop
// word nor a word of one character.
func plain(d *document.Document, s document.Span) bool {
	for i := s.From; i < s.To; i++ {
		if !hyphenated(d, i) && (stopWord(d, i) || utf8.RuneCountInString(d.Tokens[i].Text) < 2) {
			return false
		}
	}
	return len(d.Text(s)) >= 3
}

// nGrams returns the plain phrases of up to n words.
func nGrams(d *document.Document, n int) []document.Phrase {
	return d.Phrases(n, func(s document.Span) bool { return plain(d, s) })
}

// Ranked sorts phrases and scales their scores, which must not be negative, so that the best is 1.
func Ranked(phrases []document.Phrase) []document.Phrase {
	document.SortByScore(phrases)
	if len(phrases) > 0 && phrases[0].Score > 0 {
		best := phrases[0].Score
		for i := range phrases {
			phrases[i].Score /= best
		}
	}
	return phrases
}
