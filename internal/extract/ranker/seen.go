package ranker

import (
	"paperpipe/internal/extract/document"
	"paperpipe/paper"
)

// Distinct returns the labelled papers, less copies, in an order that the seed decides.
func Distinct(papers []paper.Paper, seed uint64) []*paper.Paper {
	examples := distinctExamples(papers, seed)
	distinct := make([]*paper.Paper, len(examples))
	for i, e := range examples {
		distinct[i] = e.paper
	}
	return distinct
}

// LearnedFrom guesses whether most of these papers were among m's training
// papers, of which it keeps no list. A new paper has more keyphrases that no
// training paper lists than keyphrases that just one does. A training paper has
// none of the first kind, but for those that were pruned.
func (m *Model) LearnedFrom(papers []*paper.Paper) bool {
	const telling = 30
	var never, once int
	for _, p := range papers {
		d := document.New(p)
		for _, gold := range p.Gold {
			words := document.Words(gold)
			if len(d.Find(document.Stems(words))) == 0 { // the rarest absent phrases are pruned
				continue
			}
			switch m.table.lookup(document.KeyOfWords(words)).gold {
			case 0:
				never++
			case 1:
				once++
			}
		}
	}
	return once >= telling && never < once
}
