package ranker

import "paperpipe/internal/extract/document"

// FormatVersion numbers the stored form of a ranker, together with the features
// that its weights were fitted to. A ranker knows a feature by its place in a
// row, so a version adds features after the others and never changes them.
const FormatVersion = 2

// format says which features and counts the rankers of one version have.
type format struct {
	version       uint8
	own           int // features of a candidate, from describe
	comparisons   int // features that a shortlisted candidate has besides
	shortlistSize int
	wordingBits   int
	columns       int // of the table
}

var (
	formats = [FormatVersion + 1]format{
		1: {version: 1, own: 76, comparisons: 18, shortlistSize: 50, wordingBits: 19, columns: 4},
		2: {version: 2, own: 98, comparisons: 26, shortlistSize: 32, wordingBits: 19, columns: 5},
	}
	current = formats[FormatVersion]
)

func (f format) treeFeatures() int { return f.own + f.comparisons }
func (f format) linearSize() int   { return f.own*buckets + 1<<f.wordingBits }

// wordingSlot finds the linear model's weight for a hashed feature.
func (f format) wordingSlot(kind, x, y document.Key) uint32 {
	return uint32(f.own*buckets) + uint32(kind.Then(x).Then(y)>>(64-f.wordingBits))
}
