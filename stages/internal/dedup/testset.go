package dedup

import (
	"fmt"
	"slices"

	"paperpipe/paper"
	"paperpipe/stages/internal/text"
)

const (
	probesPerPaper = 32 // a test paper is indexed by its least shingles
	maxPerProbe    = 2  // a shingle in more test papers is a stock phrase
	maxPerTitle    = 16 // and a title of more is generic
	filterBits     = 1 << 24

	minTopical = 3  // words that make a title a match by itself
	minShared  = 12 // shingles that make a text a match
)

// TestSet holds, in memory, the papers that training data must not contain.
// After the last Add, any number of goroutines may call Match.
type TestSet struct {
	papers  []testPaper
	byTitle map[uint64][]int
	byProbe map[uint32][]int
	// filter has a bit for each key of byProbe, and spares most shingles the map.
	filter bitset
}

type testPaper struct {
	outline
	name string
}

// NewTestSet returns an empty TestSet.
func NewTestSet() *TestSet {
	return &TestSet{byTitle: map[uint64][]int{}, byProbe: map[uint32][]int{}, filter: newBitset(filterBits)}
}

// Add takes a test paper as it was read, raw or tokenised.
func (t *TestSet) Add(p *paper.Paper) {
	clean := func(s string) string { return text.Strip(text.Repair(s), false) }
	o := newOutline(clean(p.Title), clean(p.Abstract), nil)
	o.sortShingles()
	o.shingles = slices.Clone(o.shingles)
	if p.Tokenised {
		o.numbers = 0 // only its decimals are left
	}
	index := len(t.papers)
	t.papers = append(t.papers, testPaper{o, fmt.Sprintf("test paper %s (%s line %d)", p.ID, p.SourceFile, p.SourceLine)})
	if o.title != 0 && len(t.byTitle[o.title]) < maxPerTitle {
		t.byTitle[o.title] = append(t.byTitle[o.title], index)
	}
	probes := 0
	for _, shingle := range o.shingles {
		if probes < probesPerPaper && len(t.byProbe[shingle]) < maxPerProbe {
			t.byProbe[shingle] = append(t.byProbe[shingle], index)
			t.filter.set(uint64(shingle % filterBits))
			probes++
		}
	}
}

// Match reports whether a cleaned paper has the title or much of the text of a
// test paper. The detail names that paper and the cause, and quotes neither.
func (t *TestSet) Match(title, abstract string) (detail string, found bool) {
	var buffer [512]uint32
	o := newOutline(title, abstract, buffer[:0])
	sameTitle := t.byTitle[o.title]
	candidates := append(t.probe(o.shingles), sameTitle...)
	if len(candidates) == 0 {
		return "", false
	}
	o.sortShingles()
	for _, index := range candidates {
		test := &t.papers[index]
		if shared := countShared(o.shingles, test.shingles); test.leaksInto(&o, shared) {
			return fmt.Sprintf("shares %d%% of its text with %s", 100*shared/len(o.shingles), test.name), true
		}
	}
	for _, index := range sameTitle {
		test := &t.papers[index]
		if o.topical >= minTopical && (o.numbers == test.numbers || o.numbers == 0 || test.numbers == 0) {
			return "has the title of " + test.name, true
		}
	}
	return "", false
}

// probe returns the test papers that have an eighth of their probes among the shingles.
func (t *TestSet) probe(shingles []uint32) []int {
	var buffer [128]int
	votes := buffer[:0]
	for _, shingle := range shingles {
		if t.filter.has(uint64(shingle % filterBits)) {
			votes = append(votes, t.byProbe[shingle]...)
		}
	}
	slices.Sort(votes)
	var candidates []int
	for start, end := 0, 0; start < len(votes); start = end {
		for end < len(votes) && votes[end] == votes[start] {
			end++
		}
		if 8*(end-start) >= min(probesPerPaper, len(t.papers[votes[start]].shingles)) {
			candidates = append(candidates, votes[start])
		}
	}
	return candidates
}

// leaksInto reports whether a paper with so many shingles in common gives the test paper away.
func (test *testPaper) leaksInto(o *outline, shared int) bool {
	switch {
	case shared == len(test.shingles) && shared == len(o.shingles):
		return true
	case shared < minShared:
		return false
	case o.title == test.title && o.title != 0:
		return 5*shared >= len(test.shingles)
	}
	// It holds half of the test paper, or it is an excerpt of more than a sentence.
	return 2*shared >= len(test.shingles) || shared >= 3*minShared && 4*shared >= 3*len(o.shingles)
}
