package document

import (
	"cmp"
	"slices"
)

// SortByScore puts the best phrase first, and keeps the order of equals.
func SortByScore(phrases []Phrase) {
	slices.SortStableFunc(phrases, func(a, b Phrase) int { return cmp.Compare(b.Score, a.Score) })
}

// Distinct keeps up to limit of the ranked phrases, so that none is a part of
// another, and none occurs only where it overlaps better ones.
func (d *Document) Distinct(ranked []Phrase, limit int) []Phrase {
	return d.distinct(ranked, limit, d.Holds)
}

// DistinctNames is Distinct, but lets a common term that also occurs alone stand beside a longer one, as published methods do.
func (d *Document) DistinctNames(ranked []Phrase, limit int) []Phrase {
	return d.distinct(ranked, limit, func(whole, part *Phrase) bool { return d.Holds(whole, part) && d.isName(part) })
}

func (d *Document) isName(p *Phrase) bool {
	s := d.Best(p)
	return slices.ContainsFunc(d.Tokens[s.From:s.To], func(t Token) bool { return t.Name || t.InName || d.Cased && t.Capitalised() })
}

// distinct leaves out a phrase that repeats a better one, or whose occurrences all overlap better ones. But a
// better phrase that also occurs alone ("clustering") may be extended once ("spectral clustering").
func (d *Document) distinct(ranked []Phrase, limit int, repeats func(whole, part *Phrase) bool) []Phrase {
	owners := make([]*Phrase, len(d.Tokens))
	free := func(s Span) bool { _, n := owner(owners, s); return n == 0 }
	paired := make(map[*Phrase]bool)
	kept := make([]Phrase, 0, min(limit, len(ranked)))
	for i := 0; i < len(ranked) && len(kept) < limit; i++ {
		p := &ranked[i]
		if slices.ContainsFunc(kept, func(k Phrase) bool { return repeats(p, &k) || repeats(&k, p) }) {
			continue
		}
		if !slices.ContainsFunc(p.Spans, free) {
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

// Holds reports whether the words of part stand in whole.
func (d *Document) Holds(whole, part *Phrase) bool {
	w, p := whole.Spans[0], part.Spans[0]
	for from := w.From; from+p.Len() <= w.To; from++ {
		n := 0
		for n < p.Len() && d.Tokens[from+n].Stem == d.Tokens[p.From+n].Stem {
			n++
		}
		if n == p.Len() {
			return true
		}
	}
	return false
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
