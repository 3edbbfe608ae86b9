package ranker

import (
	"cmp"
	"slices"

	"paperpipe/internal/extract/boost"
	"paperpipe/internal/extract/document"
)

const (
	shortlistSize = 50
	// treeFeatures is the length of a shortlisted row: a candidate's own features, then its standing.
	treeFeatures = ownFeatures + 18
)

// sheet holds the features of all of a paper's candidates.
type sheet struct {
	*analysis
	rows    boost.Rows
	cues    []cue
	cueEnds []int
}

// fill describes a's candidates, reusing the sheet's memory.
func (s *sheet) fill(a *analysis) {
	s.analysis, s.rows = a, a.describe(s.rows.Values)
	s.cues, s.cueEnds = s.cues[:0], append(s.cueEnds[:0], 0)
	for i := range a.phrases {
		s.cues = a.cues(s.cues, i)
		s.cueEnds = append(s.cueEnds, len(s.cues))
	}
}

func (s *sheet) cuesOf(i int) []cue { return s.cues[s.cueEnds[i]:s.cueEnds[i+1]] }

// shortlist is the candidates that the linear model likes best, ready for the trees.
type shortlist struct {
	phrases []document.Phrase
	rows    boost.Rows
	logOdds []float32 // by the linear model
}

type scored struct {
	index            int
	logOdds, wording float32
	chance           float32
}

func (s *sheet) shortlist(l linear) shortlist {
	best := make([]scored, len(s.phrases))
	for i := range best {
		numeric, wording := l.score(s.rows.Row(i), s.cuesOf(i))
		best[i] = scored{index: i, logOdds: numeric + wording, wording: wording}
	}
	if terms := slices.DeleteFunc(slices.Clone(best), func(c scored) bool { return !s.readsAsTerm(c.index) }); len(terms) > 0 {
		best = terms
	}
	slices.SortFunc(best, func(a, b scored) int {
		if a.logOdds != b.logOdds {
			return cmp.Compare(b.logOdds, a.logOdds)
		}
		return a.index - b.index
	})
	best = best[:min(len(best), shortlistSize)]
	var expected float32 // keyphrases in the paper
	for i := range best {
		best[i].chance = float32(boost.Sigmoid(float64(best[i].logOdds)))
		expected += best[i].chance
	}
	list := shortlist{rows: boost.Rows{Width: treeFeatures, Values: make([]float32, 0, len(best)*treeFeatures)}}
	for rank, c := range best {
		row := append(list.rows.Values, s.rows.Row(c.index)...)
		row = append(row, c.logOdds, c.wording, float32(rank), best[0].logOdds-c.logOdds, c.chance/(expected+1e-6), expected,
			float32(len(s.Tokens)), float32(s.TitleLen), s.knownShare, s.personal)
		list.rows.Values = s.rivalry(row, c, best)
		list.phrases, list.logOdds = append(list.phrases, s.phrases[c.index]), append(list.logOdds, c.logOdds)
	}
	return list
}

// rivalry compares c with the shortlisted phrases that share its words. Of
// several cuts of one term, an author seldom lists more than one.
func (s *sheet) rivalry(row []float32, c scored, best []scored) []float32 {
	var longer, shorter, crossing, sum, better, related float32
	own := s.phrases[c.index].Spans[0]
	for _, r := range best {
		other := s.phrases[r.index].Spans[0]
		shared := s.sharedWords(own, other)
		switch {
		case shared == 0 || r.index == c.index:
			continue
		case shared == own.Len():
			longer = max(longer, r.chance)
		case shared == other.Len():
			shorter = max(shorter, r.chance)
		default:
			crossing = max(crossing, r.chance)
		}
		sum, better = sum+r.chance, better+flag(r.logOdds > c.logOdds)
		related = max(related, r.chance)
	}
	chance := c.chance + 1e-6
	return append(row, longer, shorter, crossing, longer/chance, shorter/chance, related/chance, sum, better)
}

func (a *analysis) sharedWords(s, t document.Span) int {
	n := 0
	for i := s.From; i < s.To; i++ {
		for j := t.From; j < t.To; j++ {
			if a.Tokens[i].Stem == a.Tokens[j].Stem {
				n++
				break
			}
		}
	}
	return n
}
