package ranker

import (
	"math"
)

// Fields label differently: physicians list single words, computer scientists
// pairs, indexers long phrases, and editors names. So the linear model also reads
// a paper's words, and from them shifts the log-odds of each class of phrase.
const (
	oneWord = iota
	twoWords
	longer
	properName
	phraseClasses
)

// style is that shift, by class.
type style [phraseClasses]float32

func (a *analysis) classOf(i int) int {
	s := a.best[i]
	if shapeOf(a.Document, s.To-1) == capitalised {
		return properName
	}
	return min(s.Len()-1, longer)
}

// styleCues appends a cue for each different word. Its slot is the first of one for each class.
func (a *analysis) styleCues(cues []cue) []cue {
	if a.version == 1 {
		return cues
	}
	for i := range a.Tokens {
		if a.words[i].first {
			slot := a.wordingSlot(16, a.Tokens[i].Stem, 0)
			cues = append(cues, cue{slot: slot - slot%phraseClasses})
		}
	}
	for i := range cues {
		cues[i].share = float32(1 / math.Sqrt(float64(len(cues))))
	}
	return cues
}

func (l linear) style(cues []cue) (s style) {
	for _, c := range cues {
		for class := range s {
			s[class] += l[int(c.slot)+class] * c.share
		}
	}
	return s
}

// learnStyle takes one step, for the summed residuals of a paper's candidates of each class.
func (l *learner) learnStyle(cues []cue, residuals style) {
	for _, c := range cues {
		for class, r := range residuals {
			l.step(int(c.slot)+class, r*c.share, styleRate)
		}
	}
}
