package ranker

import (
	"strings"

	"paperpipe/internal/extract/document"
)

// prominence says how the phrase stands in the title, and how often training papers dwelt on it and its words.
func (a *analysis) prominence(row []float32, i int) []float32 {
	p, c := &a.phrases[i], a.known[i]
	s, title := p.Spans[0], float32(a.TitleLen)
	var fromStart, fromEnd, subtitle float32
	if s.From < a.TitleLen {
		fromStart, fromEnd, subtitle = float32(s.From+1)/title, float32(a.TitleLen-s.To+1), flag(a.colon < a.TitleLen)*(1+flag(s.From > a.colon))
	}
	var most, sum float32
	least := float32(1)
	for j := s.From; j < s.To; j++ {
		r := a.words[j].known.mainRate()
		least, most, sum = min(least, r), max(most, r), sum+r
	}
	var abbreviation, partnerInTitle float32
	if j := a.partner[i]; j >= 0 {
		abbreviation, partnerInTitle = 1+flag(a.phrases[j].Len() < p.Len()), flag(a.phrases[j].First() < a.TitleLen)
	}
	last := &a.Tokens[a.best[i].To-1]
	return append(row,
		fromStart, fromEnd, subtitle, abbreviation, partnerInTitle, float32(shapeOf(a.Document, a.best[i].To-1)), flag(last.Name || last.InName),
		float32(c.main), c.mainRate(), (float32(c.key)+0.1)/(float32(c.main)+0.1*float32(c.text)+1),
		least, most, sum/float32(s.Len()),
	)
}

// cohesion asks whether training papers kept together the pairs of words within the phrase and across its ends.
func (a *analysis) cohesion(row []float32, i int) []float32 {
	p := &a.phrases[i]
	pair := func(first int) (rate, share float32) {
		j := a.phraseAt(first, first+2)
		if j < 0 {
			return 0, 0
		}
		c := a.known[j]
		return (float32(c.part) + 0.1) / (float32(c.text) + 1), float32(c.text) / (float32(min(a.words[first].known.text, a.words[first+1].known.text)) + 1)
	}
	leastRate, leastShare, leastCount := float32(2), float32(2), float32(99)
	for j := p.First(); j+1 < p.Spans[0].To; j++ {
		rate, share := pair(j)
		leastRate, leastShare = min(leastRate, rate), min(leastShare, share)
		if k := a.phraseAt(j, j+2); k >= 0 {
			leastCount = min(leastCount, float32(len(a.phrases[k].Spans)))
		}
	}
	var leftRate, leftShare, rightRate, rightShare, hyphened, sentences float32
	spans := p.Spans[:min(len(p.Spans), looked)]
	for n, s := range spans {
		rate, share := pair(s.From - 1)
		leftRate, leftShare = leftRate+rate, leftShare+share
		rate, share = pair(s.To - 1)
		rightRate, rightShare = rightRate+rate, rightShare+share
		hyphened += flag(a.After(s).Joint == document.Hyphen)
		sentences += flag(n == 0 || a.Tokens[s.From].Sentence != a.Tokens[spans[n-1].From].Sentence)
	}
	n := float32(len(spans))
	return append(row, leastRate, leastShare, leastCount, leftRate/n, leftShare/n, rightRate/n, rightShare/n, hyphened/n, sentences/float32(a.Sentences))
}

// The shapes of a word.
const (
	plainWord = iota
	capitalByPlace
	capitalised
	withDigit
	mixedCase
	allCapitals
)

func shapeOf(d *document.Document, i int) document.Key {
	t := &d.Tokens[i]
	switch last := t.Text[len(t.Text)-1]; {
	case '0' <= last && last <= '9':
		return withDigit
	case !d.Cased || t.Text == t.Lower:
		return plainWord
	case t.AllCapitals():
		return allCapitals
	case !strings.HasSuffix(t.Lower, t.Text[1:]):
		return mixedCase
	case i < d.TitleLen || d.OpensSentence(i):
		return capitalByPlace
	}
	return capitalised
}
