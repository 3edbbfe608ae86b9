package ranker

import (
	"slices"

	"paperpipe/internal/extract/document"
)

// isNoise reports whether candidate i says nothing of a subject, though it has the grammar of a term.
func (a *analysis) isNoise(i int) bool {
	p, known := &a.phrases[i], a.known[i]
	s := a.best[i]
	first, last := &a.Tokens[s.From], &a.Tokens[s.To-1]
	switch {
	case s.Len() == 1 && !slices.ContainsFunc(p.Spans, func(s document.Span) bool { return !a.opensLongerName(s) }):
		return true
	case s.Len() == 1:
		return units[first.Lower] || vague[first.Lower] && p.First() >= a.TitleLen
	case known.gold > 0:
		return false
	case vague[last.Lower] && a.Tokens[s.To-2].Kind == document.Function: // "supplement to the paper"
		return true
	case last.Kind == document.Number && last.Joint == document.Apart && !last.InName: // "dimension 2", but not "Apollo 11"
		before := &a.Tokens[s.To-2]
		return a.Cased && before.Text == before.Lower
	case first.Tag == document.Numeral && a.Tokens[s.From+1].Joint == document.Apart && first.Filler(): // "five trivial equations"
		return a.Tokens[s.To-1].Tag == document.PluralNoun
	}
	return s.From < a.TitleLen && len(p.Spans) == 1 && a.headlineClause(s)
}

var (
	units = document.WordSet(`ev kev mev gev tev khz mhz ghz kpc km cm mm nm kg`)
	// Alone these say nothing of a subject, unless the title makes them one.
	vague = document.WordSet(`paper papers article author authors note letter talk remark remarks contribution contributions
		description dependence consequence consequences developments scheme approach result results existence presence`)
)

// opensLongerName is true for "Biotechnology" in running text's "Center for Biotechnology Information".
func (a *analysis) opensLongerName(s document.Span) bool {
	after := a.After(s)
	return shapeOf(a.Document, s.From) == capitalised && after.Kind == document.Content && after.Joint == document.Apart &&
		shapeOf(a.Document, s.To) == capitalised
}

// headlineClause is true for "Knicks Helps Russia". The tagger often takes a title's noun for a verb, so the labels must agree.
func (a *analysis) headlineClause(s document.Span) bool {
	for i := s.From + 1; i < s.To-1; i++ {
		t, head := &a.Tokens[i], a.words[i].head
		if t.Kind == document.Content && t.Joint == document.Apart && a.Tokens[i+1].Joint == document.Apart &&
			t.Tag == document.Verb && head.text >= 20 && head.keyRate() < 0.003 {
			return true
		}
	}
	return false
}
