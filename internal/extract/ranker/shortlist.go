package ranker

import (
	"cmp"
	"slices"

	"paperpipe/internal/extract/boost"
	"paperpipe/internal/extract/document"
)

// sheet holds the features of some of a paper's candidates.
type sheet struct {
	*analysis
	rowAt   []int // by candidate
	rows    boost.Rows
	cues    []cue
	cueEnds []int
	styled  []cue // the paper's, for its style

	listed []float32 // memory for a shortlist's rows
}

// fill describes the chosen candidates of a, reusing the sheet's memory.
func (s *sheet) fill(a *analysis, chosen []int) {
	s.analysis, s.rows, s.rowAt = a, boost.Rows{Width: a.own, Values: s.rows.Values[:0]}, slices.Grow(s.rowAt[:0], len(a.phrases))[:len(a.phrases)]
	s.cues, s.cueEnds = s.cues[:0], append(s.cueEnds[:0], 0)
	s.styled = a.styleCues(s.styled[:0])
	for row, i := range chosen {
		s.rowAt[i], s.rows.Values, s.cues = row, a.describe(s.rows.Values, i), a.cues(s.cues, i)
		s.cueEnds = append(s.cueEnds, len(s.cues))
	}
}

func (s *sheet) rowOf(i int) []float32 { return s.rows.Row(s.rowAt[i]) }
func (s *sheet) cuesOf(i int) []cue    { return s.cues[s.cueEnds[s.rowAt[i]]:s.cueEnds[s.rowAt[i]+1]] }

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
	inTitle          bool
	words            uint64 // a bit for each of its stems, to pass over the unrelated quickly
}

// shortlist picks among some described candidates. Its rows last until the next call.
func (s *sheet) shortlist(l linear, among []int) shortlist {
	best, style := make([]scored, len(among)), l.style(s.styled)
	for at, i := range among {
		numeric, wording := l.score(s.rowOf(i), s.cuesOf(i))
		best[at] = scored{index: i, logOdds: numeric + wording + style[s.classOf(i)], wording: wording}
	}
	slices.SortFunc(best, func(a, b scored) int {
		if a.logOdds != b.logOdds {
			return cmp.Compare(b.logOdds, a.logOdds)
		}
		return a.index - b.index
	})
	best = best[:min(len(best), s.shortlistSize)]
	var expected float32 // keyphrases in the paper
	for i := range best {
		best[i].chance = float32(boost.Sigmoid(float64(best[i].logOdds)))
		expected += best[i].chance
		span := s.phrases[best[i].index].Spans[0]
		best[i].inTitle = span.From < s.TitleLen
		for j := span.From; j < span.To; j++ {
			best[i].words |= 1 << (s.Tokens[j].Stem % 64)
		}
	}
	list := shortlist{make([]document.Phrase, 0, len(best)), boost.Rows{Width: s.treeFeatures(), Values: s.listed[:0]}, make([]float32, 0, len(best))}
	for rank, c := range best {
		row := append(list.rows.Values, s.rowOf(c.index)...)
		row = append(row, c.logOdds, c.wording, float32(rank), best[0].logOdds-c.logOdds, c.chance/(expected+1e-6), expected,
			float32(len(s.Tokens)), float32(s.TitleLen), s.knownShare, s.personal)
		row = s.rivalry(row, c, best)
		if s.version > 1 {
			row = append(row, style[s.classOf(c.index)], style[oneWord], style[twoWords], style[longer]-style[oneWord], style[properName])
			row = s.partnerAndTitle(row, c, best)
		}
		list.rows.Values = row
		list.phrases, list.logOdds = append(list.phrases, s.phrases[c.index]), append(list.logOdds, c.logOdds)
	}
	s.listed = list.rows.Values
	return list
}

// rivalry compares c with the shortlisted phrases that share its words. Of
// several cuts of one term, an author seldom lists more than one.
func (s *sheet) rivalry(row []float32, c scored, best []scored) []float32 {
	var longer, shorter, crossing, sum, better, related float32
	own := s.phrases[c.index].Spans[0]
	for _, r := range best {
		if r.words&c.words == 0 {
			continue
		}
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

// partnerAndTitle gives the chances of c's acronym or long form, and of the title's phrases that are better than c.
func (s *sheet) partnerAndTitle(row []float32, c scored, best []scored) []float32 {
	var partner, title, unrelated float32
	for _, r := range best {
		if r.index == s.partner[c.index] {
			partner = r.chance
		}
		if r.logOdds > c.logOdds && r.words&c.words == 0 {
			unrelated += r.chance
			title += r.chance * flag(r.inTitle)
		}
	}
	return append(row, partner, title, unrelated)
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
