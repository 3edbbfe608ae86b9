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

func (d *Document) distinct(ranked []Phrase, limit int, repeats func(whole, part *Phrase) bool) []Phrase {
	taken := make([]bool, len(d.Tokens))
	free := func(s Span) bool { return !slices.Contains(taken[s.From:s.To], true) }
	kept := make([]Phrase, 0, min(limit, len(ranked)))
	for i := 0; i < len(ranked) && len(kept) < limit; i++ {
		p := &ranked[i]
		if !slices.ContainsFunc(p.Spans, free) || slices.ContainsFunc(kept, func(k Phrase) bool { return repeats(p, &k) || repeats(&k, p) }) {
			continue
		}
		kept = append(kept, *p)
		for _, s := range p.Spans {
			for t := s.From; t < s.To; t++ {
				taken[t] = true
			}
		}
	}
	return kept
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
