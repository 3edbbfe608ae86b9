package document

import "strings"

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

// MaxPhraseTokens bounds a phrase however its words are hyphenated.
const MaxPhraseTokens = 8

// Phrases returns, in order of first occurrence, the phrases of up to maxWords
// words whose spans keep accepts. A hyphenated word counts once and is not
// split. No phrase holds a symbol or a part of a name, or has a function word at either end.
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
		for to, words := from, 0; to < min(len(d.Tokens), from+MaxPhraseTokens); to++ {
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
	if t.InName {
		return false
	}
	if t.Kind == Number { // "3-SAT"
		next := d.After(Span{i, i + 1})
		return t.Joint == Apart && next.Joint == Hyphen && next.Kind == Content
	}
	return t.Kind == Content && t.Joint != Hyphen
}

func (d *Document) closesPhrase(s Span) bool {
	last, next := &d.Tokens[s.To-1], d.After(s)
	if next.InName || next.Joint == Hyphen && !endsCompound(last, next) {
		return false
	}
	if s.Len() == 1 {
		return last.Kind == Content && len(last.Text) > 1
	}
	if last.Kind == Number { // "Web 2.0", but not "hep-th/0701050"
		return d.Tokens[s.To-2].Kind == Content && last.Joint != Slash
	}
	return last.Kind == Content
}

// endsCompound reports whether a term is whole without the hyphenated word after it: "HIV" in "HIV-infected".
func endsCompound(last, next *Token) bool {
	return compoundEnds[next.Lower] || len(next.Lower) > 4 && strings.HasSuffix(next.Lower, "ed") && len(last.Text) > 2 && !last.function
}

// Find returns the occurrences of a run of stems.
func (d *Document) Find(stems []Key) (spans []Span) {
	for from := 0; from+len(stems) <= len(d.Tokens); from++ {
		to := from
		for to-from < len(stems) && d.Tokens[to].Stem == stems[to-from] && d.Tokens[to].Sentence == d.Tokens[from].Sentence {
			to++
		}
		if to > from && to-from == len(stems) {
			spans = append(spans, Span{from, to})
		}
	}
	return spans
}
