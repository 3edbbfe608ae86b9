package document

import (
	"cmp"
	"slices"
)

// Phrase is a candidate keyphrase: the places in a document that share a run of stems.
type Phrase struct {
	Key   Key
	Spans []Span // in text order, and all of one length
	Score float64
}

// Len returns the number of tokens in p.
func (p *Phrase) Len() int { return p.Spans[0].Len() }

// First returns the index of the token at which p first occurs.
func (p *Phrase) First() int { return p.Spans[0].From }

// maxPhraseTokens bounds a phrase however its words are hyphenated.
const maxPhraseTokens = 8

// Phrases returns, in order of first occurrence, the phrases of up to maxWords
// words whose spans keep accepts. A hyphenated word counts once and is not
// split. No phrase holds a symbol or has a function word at either end.
func (d *Document) Phrases(maxWords int, keep func(Span) bool) []Phrase {
	type hit struct {
		phrase int
		span   Span
	}
	hits := make([]hit, 0, 2*len(d.Tokens))
	index := make(map[Key]int, 2*len(d.Tokens))
	keys, counts := make([]Key, 0, cap(hits)), make([]int, 0, cap(hits))
	for from := range d.Tokens {
		if !d.opensPhrase(from) {
			continue
		}
		var key Key
		for to, words := from, 0; to < min(len(d.Tokens), from+maxPhraseTokens); to++ {
			t, s := &d.Tokens[to], Span{from, to + 1}
			if t.Joint != Hyphen && t.Kind != Possessive {
				words++
			}
			if words > maxWords || t.Kind == Symbol || t.Sentence != d.Tokens[from].Sentence {
				break
			}
			key = key.Then(t.Stem)
			if !d.closesPhrase(s) || !keep(s) {
				continue
			}
			i, seen := index[key]
			if !seen {
				i, index[key] = len(keys), len(keys)
				keys, counts = append(keys, key), append(counts, 0)
			}
			counts[i]++
			hits = append(hits, hit{i, s})
		}
	}
	phrases, spans := make([]Phrase, len(keys)), make([]Span, len(hits))
	for i, n := range counts { // one allocation holds every phrase's spans
		phrases[i], spans = Phrase{Key: keys[i], Spans: spans[:0:n]}, spans[n:]
	}
	for _, h := range hits {
		phrases[h.phrase].Spans = append(phrases[h.phrase].Spans, h.span)
	}
	return phrases
}

func (d *Document) opensPhrase(i int) bool {
	t := &d.Tokens[i]
	if t.Kind == Number { // "3-SAT"
		next := d.After(Span{i, i + 1})
		return t.Joint == Apart && next.Joint == Hyphen && next.Kind == Content
	}
	return t.Kind == Content && t.Joint != Hyphen
}

func (d *Document) closesPhrase(s Span) bool {
	last, next := &d.Tokens[s.To-1], d.After(s)
	if next.Joint == Hyphen && !compoundEnds[next.Lower] {
		return false
	}
	if s.Len() == 1 {
		return last.Kind == Content && len(last.Text) > 1
	}
	return last.Kind == Content || last.Kind == Number && d.Tokens[s.To-2].Kind == Content
}

// SortByScore puts the best phrase first, and keeps the order of equals.
func SortByScore(phrases []Phrase) {
	slices.SortStableFunc(phrases, func(a, b Phrase) int { return cmp.Compare(b.Score, a.Score) })
}

// Distinct keeps up to limit of the ranked phrases, leaving out each that is
// only a piece of better ones: every one of its occurrences overlaps theirs.
func (d *Document) Distinct(ranked []Phrase, limit int) []Phrase {
	taken := make([]bool, len(d.Tokens))
	free := func(s Span) bool { return !slices.Contains(taken[s.From:s.To], true) }
	kept := make([]Phrase, 0, min(limit, len(ranked)))
	for _, p := range ranked {
		if len(kept) == limit {
			break
		}
		if !slices.ContainsFunc(p.Spans, free) {
			continue
		}
		kept = append(kept, p)
		for _, s := range p.Spans {
			for i := s.From; i < s.To; i++ {
				taken[i] = true
			}
		}
	}
	return kept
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
