package bank

import (
	"cmp"
	"math"
	"slices"

	"paperpipe/internal/extract/document"
)

const (
	termsPerPaper = 64
	minTermPapers = 3 // that must list a phrase for it to be a term
)

// mention is where a text has a word or a phrase.
type mention struct{ count, first, inTitle int32 }

func (m mention) plus(d *document.Document, at int) mention {
	if m.count++; m.count == 1 {
		m.first = int32(at)
	}
	if at < d.TitleLen {
		m.inTitle = 1
	}
	return m
}

// reading is what the bank notes of a text.
type reading struct {
	words   map[document.Key]mention
	phrases map[int32]mention
}

func (b *Bank) read(d *document.Document) reading {
	r := reading{make(map[document.Key]mention, len(d.Tokens)/2), make(map[int32]mention, len(d.Tokens)/2)}
	for from := range d.Tokens {
		if t := &d.Tokens[from]; t.Kind == document.Content {
			r.words[t.Stem] = r.words[t.Stem].plus(d, from)
		}
		var key document.Key
		for to := from; to < len(d.Tokens) && d.Tokens[to].Sentence == d.Tokens[from].Sentence; to++ {
			key = key.Then(d.Tokens[to].Stem)
			phrase, known := b.byKey[key]
			if !known {
				break
			}
			if phrase != onlyStart {
				r.phrases[phrase] = r.phrases[phrase].plus(d, from)
			}
		}
	}
	return r
}

// term is a part of the vector by which papers are compared.
type term struct {
	key    document.Key
	weight float32
}

// termsOf counts a text's terms. listed are the paper's own keyphrases, which tell its subject best.
func (b *Bank) termsOf(r reading, listed []uint32) []term {
	counts := make(map[document.Key]int32, len(r.words)+len(r.phrases))
	for word, m := range r.words {
		counts[word] = m.count + 2*m.inTitle
	}
	isTerm := func(e *entry) bool { return len(e.stems) > 1 && len(e.papers) >= minTermPapers }
	for phrase, m := range r.phrases {
		if e := &b.phrases[phrase]; isTerm(e) {
			counts[e.key] = m.count + 2*m.inTitle
		}
	}
	for _, phrase := range listed {
		e := &b.phrases[phrase]
		for _, word := range e.words {
			counts[word]++
		}
		if isTerm(e) {
			counts[e.key]++
		}
	}
	terms := make([]term, 0, len(counts))
	for key, n := range counts {
		terms = append(terms, term{key, 1 + log(float32(n))})
	}
	return terms
}

// weigh turns counts into a TF-IDF vector of length 1, with its heaviest terms
// first. It leaves out terms that fewer than least papers have.
func (b *Bank) weigh(terms []term, least uint32) []term {
	kept := terms[:0]
	for _, t := range terms {
		if n := b.papersWith(t.key); n >= least {
			kept = append(kept, term{t.key, t.weight * b.rarity(n)})
		}
	}
	slices.SortFunc(kept, func(x, y term) int { return cmp.Or(cmp.Compare(y.weight, x.weight), cmp.Compare(x.key, y.key)) })
	kept = kept[:min(len(kept), termsPerPaper)]
	var squares float64
	for _, t := range kept {
		squares += float64(t.weight * t.weight)
	}
	for i := range kept {
		kept[i].weight /= float32(math.Sqrt(squares))
	}
	return kept
}

// rarity is the inverse document frequency of a term that n papers have. It is above zero.
func (b *Bank) rarity(n uint32) float32 { return log(float32(b.Papers()+4) / float32(n+3)) }

func log(x float32) float32 { return float32(math.Log(float64(x))) }
