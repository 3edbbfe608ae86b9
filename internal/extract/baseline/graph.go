package baseline

import (
	"maps"
	"slices"

	"paperpipe/internal/extract/document"
)

// longestRun is the most words that a run of nouns and adjectives may have.
const longestRun = 8

// TextRank (Mihalcea and Tarau 2004) ranks nouns and adjectives by PageRank
// over unweighted links between near words. It keeps the best of them, and
// scores each run of those by its sum.
func TextRank(d *document.Document) []document.Phrase {
	const window, share = 4, 0.4 // the original's 2 and a third do worse on validation papers
	d.Tag()
	centrality := d.Centrality(document.WordGraph{Node: nominal, Window: window})
	byStem := make(map[document.Key]float64)
	for i, c := range centrality {
		if c > 0 {
			byStem[d.Tokens[i].Stem] = c
		}
	}
	if len(byStem) == 0 {
		return nil
	}
	least := slices.Sorted(maps.Values(byStem))[int(float64(len(byStem))*(1-share))]
	best := func(t *document.Token) bool { return nominal(t) && byStem[t.Stem] >= least }
	return bySum(runs(d, longestRun, best), centrality)
}

// SingleRank (Wan and Xiao 2008) is TextRank with weighted links over ten tokens, keeping every word.
func SingleRank(d *document.Document) []document.Phrase {
	d.Tag()
	return bySum(runs(d, longestRun, nominal), d.Centrality(document.WordGraph{Node: nominal, Window: 10, Weighted: true}))
}

// PositionRank (Florescu and Caragea 2017) is SingleRank with a walk that
// restarts at early words, over noun phrases of up to three words.
func PositionRank(d *document.Document) []document.Phrase {
	d.Tag()
	phrases := d.Phrases(3, func(s document.Span) bool { return nounPhrase(d, s) })
	return bySum(phrases, d.Centrality(document.WordGraph{Node: nominal, Window: 10, Weighted: true, ByPosition: true}))
}

func bySum(phrases []document.Phrase, centrality []float64) []document.Phrase {
	for i := range phrases {
		s := phrases[i].Spans[0]
		for _, c := range centrality[s.From:s.To] {
			phrases[i].Score += c
		}
	}
	return Ranked(phrases)
}

func nominal(t *document.Token) bool { return t.Kind == document.Content && t.Tag.Nominal() }

// runs returns the longest runs of tokens that are in, if they have at most n words.
func runs(d *document.Document, n int, in func(*document.Token) bool) []document.Phrase {
	return d.Phrases(n, func(s document.Span) bool {
		for i := s.From; i < s.To; i++ {
			if !in(&d.Tokens[i]) {
				return false
			}
		}
		return !in(d.Before(s)) && !in(d.After(s))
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
