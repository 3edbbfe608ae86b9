package stages

import (
	"context"

	"paperpipe/paper"
	"paperpipe/stages/internal/dedup"
)

// TestSet holds, in memory, the papers that training data must not contain.
// After the last Add it is safe for concurrent use.
type TestSet struct{ index *dedup.TestSet }

// NewTestSet returns an empty test set.
func NewTestSet() *TestSet { return &TestSet{dedup.NewTestSet()} }

// Add takes a test paper as it was read, raw or tokenised.
func (t *TestSet) Add(p *paper.Paper) { t.index.Add(p) }

// Match reports whether a repaired text has the title or much of the text of a
// test paper. The detail names that paper and the cause, and quotes neither.
func (t *TestSet) Match(title, abstract string) (detail string, found bool) {
	return t.index.Match(title, abstract)
}

// Decontaminate rejects as "contaminated" each repaired paper that matches a test set.
func Decontaminate(tests *TestSet) Stage {
	return Check(func(p *paper.Paper) (string, string) {
		if detail, found := tests.Match(p.Title, p.Abstract); found {
			return "contaminated", detail
		}
		return "", ""
	})
}

// Sketch is what NearCopies needs to know of a paper. Making sketches is most of the work, and can be done in parallel.
type Sketch struct{ minHash dedup.Sketch }

// NewSketch returns the sketch of a cleaned paper.
func NewSketch(title, abstract string) Sketch { return Sketch{dedup.NewSketch(title, abstract)} }

// NearCopies finds near duplicates among more papers than fit in memory. It is for one goroutine.
type NearCopies struct{ finder *dedup.Finder }

// NewNearCopies returns a finder that holds about memory bytes and spills the rest
// to tempDir, or to the system's temporary folder if that is empty.
func NewNearCopies(tempDir string, memory int64) (*NearCopies, error) {
	finder, err := dedup.NewFinder(tempDir, memory)
	if err != nil {
		return nil, err
	}
	return &NearCopies{finder}, nil
}

// Add takes the next paper. Numbers must ascend, and may have gaps.
func (n *NearCopies) Add(number uint64, s *Sketch) error { return n.finder.Add(number, &s.minHash) }

// Each calls visit for each near duplicate, in ascending order, with an earlier
// paper that it resembles and their similarity from 0 to 1.
func (n *NearCopies) Each(ctx context.Context, visit func(number, twin uint64, similarity float64) error) error {
	return n.finder.Each(ctx, visit)
}

// Close deletes the temporary files.
func (n *NearCopies) Close() { n.finder.Close() }
