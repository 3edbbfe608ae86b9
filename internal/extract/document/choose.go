package document

import (
	"cmp"
	"slices"
)

// SortByScore puts the best phrase first, and keeps the order of equals.
func SortByScore(phrases []Phrase) {
	slices.SortStableFunc(phrases, func(a, b Phrase) int { return cmp.Compare(b.Score, a.Score) })
}

// Distinct keeps up to limit of the ranked phrases, leaving out each that is only
// another cut of better ones: all its occurrences overlap theirs. One exception
// keeps a specific term beside a general one: a better phrase that also occurs
// alone ("clustering") may be extended once ("spectral clustering").
func (d *Document) Distinct(ranked []Phrase, limit int) []Phrase {
	owners := make([]*Phrase, len(d.Tokens))
	paired := make(map[*Phrase]bool)
	kept := make([]Phrase, 0, min(limit, len(ranked)))
	for i := 0; i < len(ranked) && len(kept) < limit; i++ {
		p := &ranked[i]
		if !slices.ContainsFunc(p.Spans, func(s Span) bool { _, n := owner(owners, s); return n == 0 }) {
			inner, n := owner(owners, p.Spans[0])
			if inner == nil || paired[inner] || n != inner.Len() || n == p.Len() || len(inner.Spans) <= len(p.Spans) {
				continue
			}
			paired[inner], paired[p] = true, true
		}
		kept = append(kept, *p)
		for _, s := range p.Spans {
			for t := s.From; t < s.To; t++ {
				owners[t] = p
			}
		}
	}
	return kept
}

// owner counts the tokens of s that are taken, and returns their phrase if it is a single one.
func owner(owners []*Phrase, s Span) (only *Phrase, taken int) {
	for _, p := range owners[s.From:s.To] {
		if p == nil {
			continue
		}
		if taken++; taken == 1 {
			only = p
		} else if p != only {
			only = nil
		}
	}
	return only, taken
}

// Best returns the occurrence of p to show a reader. It prefers a noun to a
// verb of the same stem, and running text to a title's or sentence's capitals.
func (d *Document) Best(p *Phrase) Span {
	best, most := p.Spans[0], -1
	for _, s := range p.Spans {
		merit := 0
		if d.Tokens[s.To-1].Tag >= Gerund {
			merit += 4
		}
		if s.From >= d.TitleLen {
			merit++
			if !d.OpensSentence(s.From) {
				merit++
			}
		}
		if merit > most {
			best, most = s, merit
		}
	}
	return best
}
