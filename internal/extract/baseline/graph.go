package baseline

import (
	"slices"

	"paperpipe/internal/extract/document"
)

// longestRun is the most words that a run of nouns and adjectives may have.
const longestRun = 8

// TextRank (Mihalcea and Tarau 2004) ranks nouns and adjectives by PageRank
// over links between neighbours, and scores a run of them by its sum.
func TextRank(d *document.Document) []document.Phrase {
	d.Tag()
	return byCentrality(d, nounRuns(d, longestRun), document.WordGraph{Node: nominal, Window: 2})
}

// SingleRank (Wan and Xiao 2008) is TextRank with weighted links over ten tokens.
func SingleRank(d *document.Document) []document.Phrase {
	d.Tag()
	return byCentrality(d, nounRuns(d, longestRun), document.WordGraph{Node: nominal, Window: 10, Weighted: true})
}

// PositionRank (Florescu and Caragea 2017) is SingleRank with a walk that
// restarts at early words, over noun phrases of up to three words.
func PositionRank(d *document.Document) []document.Phrase {
	d.Tag()
	phrases := d.Phrases(3, func(s document.Span) bool { return nounPhrase(d, s) })
	return byCentrality(d, phrases, document.WordGraph{Node: nominal, Window: 10, Weighted: true, ByPosition: true})
}

func byCentrality(d *document.Document, phrases []document.Phrase, g document.WordGraph) []document.Phrase {
	centrality := d.Centrality(g)
	for i := range phrases {
		s := phrases[i].Spans[0]
		for _, c := range centrality[s.From:s.To] {
			phrases[i].Score += c
		}
	}
	return ranked(phrases)
}

func nominal(t *document.Token) bool { return t.Kind == document.Content && t.Tag.Nominal() }

// nounRuns returns the longest runs of nouns and adjectives, if they have at most n words.
func nounRuns(d *document.Document, n int) []document.Phrase {
	return d.Phrases(n, func(s document.Span) bool {
		return !nominal(d.Before(s)) && !nominal(d.After(s)) &&
			!slices.ContainsFunc(d.Tokens[s.From:s.To], func(t document.Token) bool { return !t.Tag.Nominal() })
	})
}

// nounPhrase reports whether s is a longest match of any adjectives and then one or more nouns.
func nounPhrase(d *document.Document, s document.Span) bool {
	i := s.From
	for i < s.To && d.Tokens[i].Tag == document.Adjective {
		i++
	}
	if i == s.To || slices.ContainsFunc(d.Tokens[i:s.To], func(t document.Token) bool { return !t.Tag.IsNoun() }) {
		return false
	}
	before := d.Before(s).Tag
	return before != document.Adjective && (i > s.From || !before.IsNoun()) && !d.After(s).Tag.IsNoun()
}
