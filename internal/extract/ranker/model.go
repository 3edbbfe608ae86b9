// Package ranker is the learned keyphrase extractor.
//
// It works in two steps. A linear model reads every candidate phrase: where and
// how often it occurs, its grammar, the words around it, and what training
// papers made of it. Boosted trees then weigh the best few dozen against each
// other. Training and serving compute their features with the same code.
package ranker

import (
	"sync"

	"paperpipe/internal/extract/boost"
	"paperpipe/internal/extract/document"
)

// Model is a trained ranker. It is safe for concurrent use.
type Model struct {
	table  *table
	linear linear
	forest boost.Forest
	quick  *boost.Quick // the same forest
	tuning
}

// tuning is what is fitted to the validation papers.
type tuning struct {
	slope, shift float64 // turn the trees' log-odds into calibrated ones
	minScore     float64
}

// The default cut-off keeps from KeepAtLeast to TopK phrases; the model's MinScore decides between.
const (
	KeepAtLeast = 3
	TopK        = 10
)

var sheets = sync.Pool{New: func() any { return new(sheet) }}

// Rank returns the likeliest phrases of d, best first. A score is the
// probability that the paper's author would list the phrase.
func (m *Model) Rank(d *document.Document) []document.Phrase {
	s := sheets.Get().(*sheet)
	defer sheets.Put(s)
	a := m.table.analyse(d, candidates(d), m.table.lookup)
	terms := a.terms()
	s.fill(a, terms)
	phrases := m.judge(d, s.shortlist(m.linear, terms))
	a.raiseSubject(phrases, m.minScore)
	for i := range phrases {
		completeName(d, &phrases[i])
	}
	return phrases
}

func (m *Model) judge(d *document.Document, list shortlist) []document.Phrase {
	for i, correction := range m.quick.Predict(list.rows) {
		list.phrases[i].Score = boost.Sigmoid(m.slope*float64(list.logOdds[i]+correction) + m.shift)
	}
	levelOppositeSigns(d, list.phrases)
	document.SortByScore(list.phrases)
	preferLonger(d, list.phrases)
	return list.phrases
}

// MinScore returns the cut-off that was chosen on the validation papers.
func (m *Model) MinScore() float64 { return m.minScore }

// Papers returns how many papers the model was trained on.
func (m *Model) Papers() int { return int(m.table.papers) }

// PapersWith returns how many of them hold a phrase; 0 for the rarest.
func (m *Model) PapersWith(key document.Key) int { return int(m.table.lookup(key).text) }
