package thesaurus

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"paperpipe/internal/phrase"
)

const (
	maxConcepts = 10
	maxPhrases  = 30 // of a model's, that count as evidence
)

// Match is a concept that a paper mentions.
type Match struct {
	ID, Label string
	Score     float64 // from 0 to 1
}

// evidence is what speaks for a concept in one paper.
type evidence struct {
	count    int     // of mentions that are not inside a longer one
	inTitle  bool    // of any mention
	first    float64 // the place of the first, from 0 to 1
	words    int     // in the longest
	share    float64 // of all papers, that hold the rarest word of the first
	asPhrase float64 // 1 if it is the model's best phrase, less if a later one
	inPhrase float64 // the same, for being part of a phrase
}

// features are the terms of a logistic regression.
func (e *evidence) features() [len(weights)]float64 {
	one := func(b bool) float64 {
		if b {
			return 1
		}
		return 0
	}
	return [...]float64{
		1, math.Log1p(float64(e.count)), one(e.inTitle), e.first, one(e.words > 1), e.asPhrase, e.inPhrase, math.Log1p(1000 * e.share),
	}
}

// weights were fitted to the MeSH headings of 208 PubMed papers, none of which bench/rows/concepts.py scores; see fit_test.go.
var weights = [...]float64{-1.78, 0.80, 0.75, -0.77, 0.96, 1.00, -0.75, -0.34}

func dot(a, b [len(weights)]float64) (sum float64) {
	for i := range a {
		sum += float64(a[i] * b[i]) // the conversion stops a fused multiply-add, which rounds differently
	}
	return sum
}

// Rank returns the best concepts of a paper, the best first. phrases are a model's for that paper, in its order.
func (t *Thesaurus) Rank(title, abstract string, phrases []phrase.Candidate, skip StopList) []Match {
	var matches []Match
	for c, e := range t.evidence(title, abstract, phrases) {
		if c := &t.concepts[c]; !skip.Has(c.label) {
			chance := 1 / (1 + math.Exp(-dot(weights, e.features())))
			matches = append(matches, Match{c.id, c.label, math.Round(1e4*chance) / 1e4})
		}
	}
	slices.SortFunc(matches, func(a, b Match) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.ID, b.ID)) })
	return matches[:min(maxConcepts, len(matches))]
}

func (t *Thesaurus) evidence(title, abstract string, phrases []phrase.Candidate) map[int32]*evidence {
	words := appendWords(make([]word, 0, (len(title)+len(abstract))/6+4), title)
	titleWords := len(words)
	words = appendWords(words, abstract)
	forms := t.forms()
	mentions := withAcronyms(forms.appendMentions(nil, words), words)

	found := map[int32]*evidence{}
	var outer mention // of those so far, the first that reaches furthest
	for _, m := range mentions {
		e := found[m.concept]
		if e == nil {
			e = &evidence{first: float64(m.from) / float64(len(words)), inTitle: m.from < titleWords, share: 1}
			for i := m.from; i < m.to; i++ {
				if !words[i].function {
					e.share = min(e.share, t.share(words[i].written))
				}
			}
			found[m.concept] = e
		}
		if m.to > outer.to {
			outer = m
		}
		if m.from == outer.from && m.to == outer.to {
			e.count++
		}
		e.words = max(e.words, m.to-m.from)
	}
	for rank, p := range phrases[:min(maxPhrases, len(phrases))] {
		words = appendWords(words[:0], p.Text)
		mentions = forms.appendMentions(mentions[:0], words)
		for _, m := range mentions {
			weight := 4 / float64(rank+4)
			if e := found[m.concept]; e != nil && m.to-m.from == len(words) {
				e.asPhrase = max(e.asPhrase, weight)
			} else if e != nil {
				e.inPhrase = max(e.inPhrase, weight)
			}
		}
	}
	return found
}

// withAcronyms takes each use of an acronym that follows a concept in brackets for that concept,
// and for no other. It sorts the mentions by their first word, the longest first.
func withAcronyms(mentions []mention, words []word) []mention {
	defined := map[string]mention{}
	for _, m := range mentions {
		if m.to == len(words) {
			continue
		}
		short := &words[m.to]
		if _, known := defined[short.key]; !known && short.acronym && strings.HasSuffix(short.before, "(") &&
			strings.EqualFold(short.written[:1], words[m.from].written[:1]) {
			defined[short.key] = m
		}
	}
	definition := func(at int) (mention, bool) {
		m, ok := defined[words[at].key]
		return m, ok && words[at].acronym
	}
	if len(defined) > 0 {
		mentions = slices.DeleteFunc(mentions, func(m mention) bool { _, ok := definition(m.from); return ok && m.to == m.from+1 })
		for at := range words {
			if m, ok := definition(at); ok && at != m.to {
				mentions = append(mentions, mention{m.concept, at, at + 1})
			}
		}
	}
	slices.SortStableFunc(mentions, func(a, b mention) int { return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(b.to, a.to)) })
	return mentions
}
