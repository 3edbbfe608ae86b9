package ranker

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"paperpipe/internal/extract/document"
	"paperpipe/internal/phrase/normalise"
	"paperpipe/paper"
)

const (
	// MinPapers is the fewest labelled papers that Train accepts.
	MinPapers = 100

	maxPapers     = 250_000 // bounds the memory of counting
	maxTreePapers = 40_000  // of those, how many the trees are fitted and validated on
	validEvery    = 8
	maxWeight     = 4
)

// example is a labelled paper and its part in training.
type example struct {
	paper  *paper.Paper
	hash   uint64
	turn   int     // its place among the papers of its file
	due    float64 // when it is drawn
	weight float32 // above 0 if the trees see it
	valid  bool
}

// distinctExamples drops unlabelled and repeated papers, and orders the others by hash.
func distinctExamples(papers []paper.Paper, seed uint64) []example {
	var examples []example
	for i := range papers {
		if p := &papers[i]; slices.ContainsFunc(p.Gold, func(g string) bool { return strings.TrimSpace(g) != "" }) {
			examples = append(examples, example{paper: p, hash: xxh3.HashStringSeed(identity(p), seed)})
		}
	}
	slices.SortStableFunc(examples, func(a, b example) int { return cmp.Compare(a.hash, b.hash) })
	return slices.CompactFunc(examples, func(a, b example) bool { return a.hash == b.hash })
}

// chooseExamples orders the distinct papers by drawing from each file in
// proportion to the square root of its size, so that a small file from another
// field is not drowned by a large collection. The trees get the first of them.
// A file that runs out before then has its papers weighted up.
func chooseExamples(papers []paper.Paper, seed uint64) []example {
	examples := distinctExamples(papers, seed)
	sizes := make(map[string]int)
	for i := range examples {
		examples[i].turn = sizes[examples[i].paper.SourceFile]
		sizes[examples[i].paper.SourceFile]++
	}
	for i := range examples {
		examples[i].due = float64(examples[i].turn+1) / math.Sqrt(float64(sizes[examples[i].paper.SourceFile]))
	}
	slices.SortStableFunc(examples, func(a, b example) int { return cmp.Compare(a.due, b.due) })
	examples = examples[:min(len(examples), maxPapers)]

	chosen := examples[:min(len(examples), maxTreePapers)]
	for i := range chosen {
		e := &chosen[i]
		e.weight = float32(min(maxWeight, max(1, chosen[len(chosen)-1].due/math.Sqrt(float64(sizes[e.paper.SourceFile])))))
		e.valid = (e.turn+int(xxh3.HashString(e.paper.SourceFile)%validEvery))%validEvery == 0
	}
	return examples
}

// identity is the same for a paper's raw and tokenised forms: its first letters.
// A second copy would give away its twin's labels through the counts.
func identity(p *paper.Paper) string {
	const size = 300
	letters := make([]byte, 0, size)
	for _, text := range [...]string{p.Title, p.Abstract} {
		for i := 0; i < len(text) && len(letters) < size; i++ {
			if c := text[i] | 0x20; 'a' <= c && c <= 'z' || c >= 0x80 {
				letters = append(letters, c)
			}
		}
	}
	return string(letters)
}

// read returns the example's text and labels. A third of the raw papers are first
// lower-cased and tokenised, so that one model serves both forms.
func (e *example) read() (*document.Document, labels) {
	p := e.paper
	if n := normalise.For(p); n == normalise.KP20k && e.hash%3 == 0 {
		p = &paper.Paper{Title: n.Title(p.Title), Abstract: n.Body(p.Abstract)}
		for _, phrase := range e.paper.Gold {
			p.Gold = append(p.Gold, n.Phrase(phrase))
		}
	}
	return document.New(p), labelsOf(p.Gold)
}
