package ranker

import (
	"slices"
	"strings"

	"paperpipe/internal/extract/document"
	"paperpipe/internal/phrase/names"
)

// preferLonger lets a phrase change places with a part of it that scores little
// more. Only one of them will be offered, and the longer tells a reader more.
func preferLonger(d *document.Document, ranked []document.Phrase) {
	const ratio = 0.75
	for i := range ranked[:min(len(ranked), 2*TopK)] {
		for j := i + 1; j < len(ranked) && ranked[j].Score >= ratio*ranked[i].Score; j++ {
			if short, long := &ranked[i], &ranked[j]; d.Holds(long, short) {
				short.Key, long.Key, short.Spans, long.Spans = long.Key, short.Key, long.Spans, short.Spans
			}
		}
	}
}

// levelOppositeSigns gives "HER2+ tumours" and "HER2− tumours" the better of their two scores.
// One of them alone would misstate a paper that compares both.
func levelOppositeSigns(d *document.Document, phrases []document.Phrase) {
	unsigned := func(t document.Token) string { return strings.TrimRight(names.PlainSign(t.Text), "+-/") }
	alike := func(a, b document.Token) bool {
		return a.Stem == b.Stem || a.Name && b.Name && unsigned(a) == unsigned(b)
	}
	for i := range phrases {
		p := &phrases[i]
		if !d.Tokens[p.First()].Name {
			continue
		}
		for _, q := range phrases {
			if slices.EqualFunc(d.Tokens[p.First():p.Spans[0].To], d.Tokens[q.First():q.Spans[0].To], alike) {
				p.Score = max(p.Score, q.Score)
			}
		}
	}
}

// raiseSubject gives at least minScore to the best phrase that holds the title's subject: its word that
// is most frequent in the paper for its rarity. A new gene or method scores low, since no training paper lists it.
func (a *analysis) raiseSubject(ranked []document.Phrase, minScore float64) {
	var subject document.Key
	var most float32
	for i, w := range a.words[:a.TitleLen] {
		if t := &a.Tokens[i]; t.Kind == document.Content && t.Tag.Nominal() && w.count > 2 && w.count*rarity(w.known) > most {
			subject, most = t.Stem, w.count*rarity(w.known)
		}
	}
	best := slices.IndexFunc(ranked, func(p document.Phrase) bool {
		return slices.ContainsFunc(a.Tokens[p.First():p.Spans[0].To], func(t document.Token) bool { return t.Stem == subject })
	})
	if best < 0 {
		return
	}
	// A phrase that scores far lower, or does not recur, is seldom a term.
	if p := &ranked[best]; minScore/3 < p.Score && p.Score < minScore && len(p.Spans) > 1 {
		p.Score = minScore
		levelOppositeSigns(a.Document, ranked)
		document.SortByScore(ranked)
	}
}
