// Package crf decodes a linear-chain conditional random field over the three tags of package tagging.
package crf

import (
	"math"

	"paperpipe/internal/model/tagging"
)

// Tags is how many tags there are.
const Tags = 3

// Scores has a number for each tag.
type Scores = [Tags]float64

// Chain scores a sequence of tags. With the zero Chain each word stands alone:
// the best path is each word's argmax, and the marginals are its softmax.
type Chain struct {
	Start, End  Scores
	Transitions [Tags]Scores // from, to
}

// Best returns the tags with the highest score, given each word's emissions (Viterbi).
func (c *Chain) Best(emissions []Scores) []tagging.Tag {
	tags := make([]tagging.Tag, len(emissions))
	if len(tags) == 0 {
		return tags
	}
	back := make([][Tags]tagging.Tag, len(emissions))
	best := add(c.Start, emissions[0])
	for i := 1; i < len(emissions); i++ {
		var next Scores
		for to := range Tags {
			ways := add(best, c.into(to))
			back[i][to] = argMax(ways)
			next[to] = ways[back[i][to]]
		}
		best = add(next, emissions[i])
	}
	tag := argMax(add(best, c.End))
	for i := len(tags) - 1; i >= 0; i-- {
		tags[i], tag = tag, back[i][tag]
	}
	return tags
}

// Marginals returns the probability of each tag at each word (forward-backward).
func (c *Chain) Marginals(emissions []Scores) []Scores {
	forward := make([]Scores, len(emissions))
	arriving := c.Start
	for i := range emissions {
		forward[i] = add(arriving, emissions[i])
		for to := range Tags {
			arriving[to] = logSum(add(forward[i], c.into(to)))
		}
	}
	marginals, backward := make([]Scores, len(emissions)), c.End
	for i := len(emissions) - 1; i >= 0; i-- {
		both, rest := add(forward[i], backward), add(backward, emissions[i])
		total := logSum(both)
		for tag := range Tags {
			marginals[i][tag] = math.Exp(both[tag] - total)
			backward[tag] = logSum(add(c.Transitions[tag], rest))
		}
	}
	return marginals
}

func (c *Chain) into(tag int) Scores {
	return Scores{c.Transitions[0][tag], c.Transitions[1][tag], c.Transitions[2][tag]}
}

func add(a, b Scores) Scores { return Scores{a[0] + b[0], a[1] + b[1], a[2] + b[2]} }

// argMax returns the first of the greatest.
func argMax(s Scores) (best tagging.Tag) {
	for tag, v := range s {
		if v > s[best] {
			best = tagging.Tag(tag)
		}
	}
	return best
}

func logSum(s Scores) float64 {
	top := max(s[0], s[1], s[2])
	return top + math.Log(math.Exp(s[0]-top)+math.Exp(s[1]-top)+math.Exp(s[2]-top))
}
