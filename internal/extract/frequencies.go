package extract

import (
	"sync/atomic"

	"paperpipe/internal/extract/baseline"
	"paperpipe/internal/extract/document"
	"paperpipe/paper"
)

// sketchBits sizes each of the two rows of counters: 64 MiB in all.
const sketchBits = 23

// Frequencies counts the papers of a corpus that hold each phrase.
//
// It is a count-min sketch, so its memory is fixed and the order of the papers
// does not matter. A count is never too low; for abstracts it is too high by
// about one in 50,000 of the papers added.
type Frequencies struct {
	rows   [2][]atomic.Uint32
	papers atomic.Int64
	sum    atomic.Uint64 // of every key added, to tell one corpus from another
}

// NewFrequencies returns the counts of an empty corpus.
func NewFrequencies() *Frequencies {
	return &Frequencies{rows: [2][]atomic.Uint32{make([]atomic.Uint32, 1<<sketchBits), make([]atomic.Uint32, 1<<sketchBits)}}
}

// Add counts one paper. It is safe for concurrent use, and must not be called
// once f has been given to Open.
func (f *Frequencies) Add(p *paper.Paper) {
	var sum uint64
	for _, phrase := range baseline.Counted(document.New(p)) {
		a, b := f.counters(phrase.Key)
		a.Add(1)
		b.Add(1)
		sum += uint64(phrase.Key)
	}
	f.sum.Add(sum)
	f.papers.Add(1)
}

// Papers returns how many papers were added.
func (f *Frequencies) Papers() int { return int(f.papers.Load()) }

// PapersWith returns how many of them hold a phrase.
func (f *Frequencies) PapersWith(key document.Key) int {
	a, b := f.counters(key)
	return int(min(a.Load(), b.Load()))
}

func (f *Frequencies) counters(key document.Key) (a, b *atomic.Uint32) {
	return &f.rows[0][key>>(64-sketchBits)], &f.rows[1][key>>16&(1<<sketchBits-1)]
}
