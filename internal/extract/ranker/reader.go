package ranker

import (
	"math"
	"slices"

	"paperpipe/internal/extract/boost"
	"paperpipe/internal/extract/document"
)

// The rules here came after the first release, and a ranker that it trained goes without them.

// jars reports whether a reader would stumble over candidate i, though it passes for a term.
func (a *analysis) jars(i int) bool {
	p, known := &a.phrases[i], a.known[i]
	s := a.Best(p)
	first, last := &a.Tokens[s.From], &a.Tokens[s.To-1]
	switch {
	case a.Original:
		return false
	case s.Len() == 1:
		return units[first.Lower] || vague[first.Lower] && p.First() >= a.TitleLen
	case known.gold > 0:
		return false
	case vague[last.Lower] && a.Tokens[s.To-2].Kind == document.Function: // "supplement to the paper"
		return true
	case last.Kind == document.Number && last.Joint == document.Apart: // "dimension 2", but not "Apollo 11"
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

// isName reports whether running text gives each word of p a capital, wherever it has p.
func (a *analysis) isName(p *document.Phrase) bool {
	named := false
	for _, s := range p.Spans {
		if s.From < a.TitleLen || s.Len() == 1 && a.OpensSentence(s.From) {
			continue
		}
		if slices.ContainsFunc(a.Tokens[s.From:s.To], func(t document.Token) bool { return t.Kind == document.Content && !t.Capitalised() }) {
			return false
		}
		named = true
	}
	return named && a.Cased
}

// knowsNoNews is false of a ranker that was trained on news, whose scores need no help.
func (m *Model) knowsNoNews() bool {
	return m.PapersWith(document.KeyOf("said")) < m.Papers()/10
}

// readAsNews re-ranks an article's phrases. Editors list the people and places
// that a story keeps coming back to, and a ranker of papers has hardly met one.
func (a *analysis) readAsNews(ranked []document.Phrase) {
	for i := range ranked {
		p := &ranked[i]
		if !a.isName(p) {
			continue
		}
		p.Score = boost.Sigmoid(boost.Logit(p.Score) + math.Log(float64(len(p.Spans)))/2)
	}
	// "Mozgov" is "Timofey Mozgov" if running text brings him in so. Having the same spans, only the better of the two will stay.
	for i := range ranked {
		p := &ranked[i]
		at := slices.IndexFunc(p.Spans, func(s document.Span) bool { return s.From >= a.TitleLen })
		if p.Len() > 1 || at < 0 || !a.isName(p) {
			continue
		}
		s := document.Span{From: p.Spans[at].From - 1, To: p.Spans[at].To}
		if full := a.phraseAt(s.From, s.To); full >= 0 && a.isName(&a.phrases[full]) && !a.words[s.From].known.common() &&
			(!a.Before(s).Capitalised() || a.Before(s).Tag != document.ProperNoun) && !a.After(s).Capitalised() {
			p.Spans = a.phrases[full].Spans
		}
	}
	document.SortByScore(ranked)
}

// common is true of an ordinary word, which may owe its capital to opening a sentence.
func (c counts) common() bool { return c.text >= 100 }
