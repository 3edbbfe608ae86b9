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
