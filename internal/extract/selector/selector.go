// Package selector ranks together the phrases of three sources: a ranker, a
// bank of training phrases, and if there is one a neural generator or tagger.
//
// Two logistic regressions, one for phrases in the text and one for absent
// ones, correct the ranker's and the bank's log-odds by what the other sources
// say. They are fitted to papers that no source has learned from, so a score is
// a probability, and the two kinds can stand in one list.
package selector

import (
	"cmp"
	"slices"

	"paperpipe/internal/extract/bank"
	"paperpipe/internal/extract/boost"
	"paperpipe/internal/extract/document"
	"paperpipe/internal/extract/ranker"
	"paperpipe/internal/phrase"
	"paperpipe/paper"
)

// The most phrases of each kind that Select returns, and that the default cut-off keeps.
const (
	maxPresent, maxAbsent = 30, 10
	TopPresent, TopAbsent = ranker.TopK, 5
)

// Neural is what a neural model made of a paper. Without a model it is empty.
type Neural struct {
	Phrases []phrase.Candidate
	Words   []Word // a tagger's, in the order of the text
}

// Word has a tagger's probabilities that a word starts a keyphrase, and that it continues one.
type Word struct {
	Text          string
	Begin, Inside float32
}

// Selector is safe for concurrent use.
type Selector struct {
	Ranker *ranker.Model
	Bank   *bank.Bank
	Tuning
}

// Tuning is what is fitted to the validation papers.
type Tuning struct {
	Present Rule `json:"present"`
	Absent  Rule `json:"absent"`
}

// Rule scores one kind of phrase.
type Rule struct {
	MinScore float64      `json:"min_score"` // of the default cut-off
	Weights  boost.Linear `json:"weights"`
}

// Valid reports whether a tuning that was read from a file has a weight for each feature.
func (t Tuning) Valid() bool {
	return len(t.Present.Weights) == features+1 && len(t.Absent.Weights) == features+1
}

// Select returns phrases of both kinds, best first. inputCut reports that the paper was too long to read whole.
func (s *Selector) Select(p *paper.Paper, o Neural) (candidates []phrase.Candidate, inputCut bool) {
	sheet := s.read(p).gather(o)
	present, absent := sheet.choose(s.Tuning)
	for _, c := range slices.Concat(present, absent) {
		candidates = append(candidates, phrase.Candidate{Text: c.text, Score: c.score})
	}
	slices.SortStableFunc(candidates, func(a, b phrase.Candidate) int { return cmp.Compare(b.Score, a.Score) })
	return candidates, sheet.doc.Cut
}

// choice is a phrase with its final score.
type choice struct {
	key   document.Key
	text  string
	score float64
}

func (s *sheet) choose(t Tuning) (present, absent []choice) {
	var inText []document.Phrase
	for i, score := range s.present.scores(t.Present) {
		if c := s.present.candidates[i]; len(c.spans) > 0 {
			inText = append(inText, document.Phrase{Key: c.key, Spans: c.spans, Score: score})
		} else {
			present = append(present, choice{c.key, c.text, score})
		}
	}
	document.SortByScore(inText)
	for _, p := range s.doc.Distinct(inText, maxPresent) {
		present = append(present, choice{p.Key, s.doc.Text(s.doc.Best(&p)), p.Score})
	}
	for i, score := range s.absent.scores(t.Absent) {
		absent = append(absent, choice{s.absent.candidates[i].key, s.absent.candidates[i].text, score})
	}
	return best(present, maxPresent), best(absent, maxAbsent)
}

func (g *group) scores(r Rule) []float64 {
	odds, scores := slices.Clone(g.start), make([]float64, len(g.start))
	r.Weights.AddTo(odds, g.rows)
	for i := range odds {
		scores[i] = boost.Sigmoid(float64(odds[i]))
	}
	return scores
}

func best(choices []choice, n int) []choice {
	slices.SortStableFunc(choices, func(a, b choice) int { return cmp.Compare(b.score, a.score) })
	return choices[:min(n, len(choices))]
}
