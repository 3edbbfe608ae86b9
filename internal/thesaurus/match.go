package thesaurus

import (
	"cmp"
	"slices"
	"strings"

	"paperpipe/internal/phrase"
)

// Thesaurus is a vocabulary with an index of its labels. It is safe for concurrent use.
type Thesaurus struct {
	concepts []concept
	digest   string
	index    map[string]int
}

// Match is a concept that a paper mentions.
type Match struct {
	ID, Label string
	Score     float64
}

func newThesaurus(list []concept) *Thesaurus {
	t := &Thesaurus{concepts: list, digest: digestOf(list), index: map[string]int{}}
	for i, c := range list {
		for _, label := range append([]string{c.label}, c.synonyms...) {
			t.index[phrase.Key(label)] = i
		}
	}
	return t
}

// Digest tells this thesaurus from one with other concepts or labels.
func (t *Thesaurus) Digest() string { return t.digest }

// Rank returns the concepts of a paper, the best first.
func (t *Thesaurus) Rank(title, abstract string, skip StopList) (matches []Match) {
	words, counts := strings.Fields(phrase.Key(title+". "+abstract)), map[int]float64{}
	for i := range words {
		for end := i + 1; end <= min(i+6, len(words)); end++ {
			if c, ok := t.index[strings.Join(words[i:end], " ")]; ok && !skip.Has(t.concepts[c].label) {
				counts[c]++
			}
		}
	}
	for c, n := range counts {
		matches = append(matches, Match{t.concepts[c].id, t.concepts[c].label, n / (n + 1)})
	}
	slices.SortFunc(matches, func(a, b Match) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.ID, b.ID)) })
	return matches[:min(10, len(matches))]
}
