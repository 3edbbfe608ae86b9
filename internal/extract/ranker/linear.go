package ranker

import (
	"math"

	"paperpipe/internal/extract/boost"
	"paperpipe/internal/extract/document"
)

const buckets = 64 // of each numeric feature

// linear is a logistic regression: a weight for each range of each numeric
// feature, then hashed weights for the words in and around a phrase.
type linear []float32

// cue is one wording feature: a weight, and how much of it applies.
type cue struct {
	slot  uint32
	share float32
}

// slot finds the weight of a numeric feature, in ranges of half a doubling.
func slot(feature int, value float32) int {
	return feature*buckets + int(bucketOf[math.Float32bits(value)>>22])
}

// bucketOf is a table because clamping would branch, at random.
var bucketOf = func() (table [1 << 10]uint8) {
	const smallest = (127 - 14) << 1
	for top := range table {
		table[top] = uint8(min(max(top-smallest, 0), buckets-1))
	}
	return table
}()

// score returns the two parts of a candidate's log-odds.
func (l linear) score(row []float32, cues []cue) (numeric, wording float32) {
	for f, v := range row {
		numeric += l[slot(f, v)]
	}
	for _, c := range cues {
		wording += l[c.slot] * c.share
	}
	return numeric, wording
}

// cues appends the wording features of candidate i. The numbers only keep kinds of cue apart.
func (a *analysis) cues(cues []cue, i int) []cue {
	add := func(kind, x, y document.Key, share float32) {
		cues = append(cues, cue{a.wordingSlot(kind, x, y), share})
	}
	p := &a.phrases[i]
	s := a.best[i]
	size, count := document.Key(min(p.Len(), 3)), document.Key(min(len(p.Spans), 5))
	single := document.Key(flag(p.Len() == 1))
	var pattern document.Key
	for j := s.From; j < s.To; j++ {
		pattern = pattern<<4 | document.Key(a.Tokens[j].Tag+1)
		if j > s.From && j < s.To-1 {
			add(1, a.Tokens[j].Stem, 0, 1)
		}
	}
	add(2, pattern, 0, 1)
	add(3, a.words[s.From].spelling, single, 1)
	add(4, a.words[s.To-1].spelling, single, 1)
	add(5, a.Tokens[s.To-1].Stem, size, 1)
	add(6, ending(a.Tokens[s.From].Lower), single, 1)
	add(7, ending(a.Tokens[s.To-1].Lower), single, 1)
	place := size<<8 | count<<1 | document.Key(flag(p.First() < a.TitleLen))
	add(8, place, document.Key(slot(0, a.known[i].keyRate())/2), 1)
	add(9, place, document.Key(slot(0, float32(a.known[i].text))/3), 1)

	if a.version > 1 {
		first, last := &a.Tokens[s.From], &a.Tokens[s.To-1]
		add(17, shapeOf(a.Document, s.From)<<4|shapeOf(a.Document, s.To-1), place, 1)
		add(18, document.KeyOf(last.Lower[max(0, len(last.Lower)-5):]), single, 1)
		add(19, document.KeyOf(first.Lower[:min(4, len(first.Lower))]), single, 1)
		add(20, ending(first.Lower), last.Stem, 1-float32(single))
		add(21, first.Stem, ending(last.Lower), 1-float32(single))
	}

	spans := p.Spans[:min(len(p.Spans), 5)]
	share := float32(1 / math.Sqrt(float64(len(spans))))
	for _, s := range spans {
		title := document.Key(flag(s.From < a.TitleLen))
		before, after := a.spellingNear(s.From, -1), a.spellingNear(s.To-1, 1)
		add(10, before, title, share)
		add(11, after, title, share)
		add(12, before, a.spellingNear(s.From, -2), share)
		add(13, after, a.spellingNear(s.To-1, 2), share)
		add(14, document.Key(a.Before(s).Tag)<<8|document.Key(a.Tokens[s.From].Tag), single, share)
		add(15, document.Key(a.After(s).Tag)<<8|document.Key(a.Tokens[s.To-1].Tag), single, share)
	}
	return cues
}

// spellingNear returns the word offset tokens from token i, or 0 outside its sentence.
func (a *analysis) spellingNear(i, offset int) document.Key {
	j := i + offset
	if j < 0 || j >= len(a.Tokens) || a.Tokens[j].Sentence != a.Tokens[i].Sentence {
		return 0
	}
	return a.words[j].spelling
}

func ending(word string) document.Key { return document.KeyOf(word[max(0, len(word)-3):]) }

// The learning rates.
const numericRate, wordingRate, styleRate = 0.03, 0.12, 0.1

// learner fits a linear model by AdaGrad, one candidate at a time.
type learner struct {
	linear
	squares []float32 // of each weight's gradients so far
}

func newLearner() *learner {
	return &learner{make(linear, current.linearSize()), make([]float32, current.linearSize())}
}

// learn takes one step, and returns the residual. weight is how many candidates this one stands for.
func (l *learner) learn(row []float32, cues []cue, shift float32, isKey bool, weight float32) float32 {
	numeric, wording := l.score(row, cues)
	residual := weight * (flag(isKey) - float32(boost.Sigmoid(float64(numeric+wording+shift))))
	for f, v := range row {
		l.step(slot(f, v), residual, numericRate)
	}
	for _, c := range cues {
		l.step(int(c.slot), residual*c.share, wordingRate)
	}
	return residual
}

func (l *learner) step(slot int, gradient, rate float32) {
	l.squares[slot] += gradient * gradient
	l.linear[slot] += rate * gradient / float32(math.Sqrt(float64(l.squares[slot]+1)))
}
