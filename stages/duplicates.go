package stages

import (
	"paperpipe/stages/internal/dedup"
)

type (
	// TestSet finds the papers that are copies of a test set's.
	TestSet = dedup.TestSet
	// NearCopies finds near duplicates among any number of papers, sorting on disk.
	NearCopies = dedup.Finder
	// Sketch is what NearCopies needs to know of a paper.
	Sketch = dedup.Sketch
)

// NewTestSet returns an empty test set.
func NewTestSet() *TestSet { return dedup.NewTestSet() }

// NewNearCopies returns a finder that holds about memory bytes and spills the rest to tempDir.
func NewNearCopies(tempDir string, memory int64) (*NearCopies, error) {
	return dedup.NewFinder(tempDir, memory)
}

// NewSketch returns a paper's sketch.
func NewSketch(title, abstract string) Sketch { return dedup.NewSketch(title, abstract) }
