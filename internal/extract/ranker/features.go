package ranker

import (
	"math"
	"strings"

	"paperpipe/internal/extract/document"
)

// looked is how many of a phrase's occurrences are examined.
const looked = 12

// describe appends the row of candidate i. No value is negative.
func (a *analysis) describe(row []float32, i int) []float32 {
	p := &a.phrases[i]
	row = a.placement(row, p)
	row = a.shape(row, p, a.best[i])
	row = a.borders(row, p)
	row = a.history(row, i)
	row = a.wordSummary(row, p.Spans[0])
	row = a.nesting(row, i)
	if a.version == 1 {
		return row
	}
	row = a.prominence(row, i)
	return a.cohesion(row, i)
}

// placement says how often and where the phrase occurs.
func (a *analysis) placement(row []float32, p *document.Phrase) []float32 {
	first, last := p.Spans[0], p.Spans[len(p.Spans)-1]
	count, length := float32(len(p.Spans)), float32(len(a.Tokens))
	inTitle := first.From < a.TitleLen
	firstInBody, bodySentence := float32(document.MaxTokens), float32(99)
	for _, s := range p.Spans {
		if s.From >= a.TitleLen {
			firstInBody = float32(s.From - a.TitleLen)
			bodySentence = float32(a.Tokens[s.From].Sentence - a.Tokens[a.TitleLen].Sentence)
			break
		}
	}
	return append(row,
		count, count/length, flag(inTitle), flag(inTitle)*float32(p.Len())/float32(a.TitleLen+1),
		float32(first.From), float32(first.From)/length, firstInBody, bodySentence,
		float32(last.From)/length, float32(last.From-first.From)/length,
	)
}

// shape describes the phrase's spelling and parts of speech.
func (a *analysis) shape(row []float32, p *document.Phrase, best document.Span) []float32 {
	var letters, links, numbers, nouns, verbs, hyphens, capitals, inner, running, endsInNoun float32
	for i := best.From; i < best.To; i++ {
		t := &a.Tokens[i]
		letters += float32(len(t.Text))
		links += flag(t.Kind == document.Function)
		numbers += flag(t.Kind == document.Number)
		nouns += flag(t.Tag.IsNoun())
		verbs += flag(t.Tag == document.Verb || t.Tag == document.Adverb)
		hyphens += flag(t.Joint == document.Hyphen)
		inner += flag(a.Cased && !strings.HasSuffix(t.Lower, t.Text[1:]))
	}
	spans := p.Spans[:min(len(p.Spans), looked)]
	for _, s := range spans {
		last := &a.Tokens[s.To-1]
		endsInNoun += flag(last.Tag.IsNoun())
		if s.From >= a.TitleLen && (s.Len() > 1 || !a.OpensSentence(s.From)) {
			running++
			capitals += flag(a.Cased && last.Capitalised() && a.Tokens[s.From].Capitalised())
		}
	}
	n, opener, head := float32(p.Len()), a.words[best.From].opener, a.words[best.To-1].head
	return append(row,
		n, letters, letters/n, links, numbers, nouns/n, verbs, hyphens, inner/n, capitals/max(1, running),
		float32(a.Tokens[best.From].Tag), float32(a.Tokens[best.To-1].Tag), endsInNoun/float32(len(spans)),
		opener.keyRate(), head.keyRate(), float32(opener.gold), float32(head.gold),
	)
}

// borders says whether the phrase stands alone or is cut out of something longer.
func (a *analysis) borders(row []float32, p *document.Phrase) []float32 {
	var left, right, both, hardLeft, hardRight, hard, listed, quoted, article float32
	spans := p.Spans[:min(len(p.Spans), looked)]
	for _, s := range spans {
		before, after := a.Before(s), a.After(s)
		hl, hr := before.Kind != document.Content, after.Kind != document.Content
		l, r := hl || before.Tag <= document.Verb || before.Filler(), hr || after.Tag <= document.Participle
		left, right, both = left+flag(l), right+flag(r), both+flag(l && r)
		hardLeft, hardRight, hard = hardLeft+flag(hl), hardRight+flag(hr), hard+flag(hl && hr)
		listed += flag(separates(before)) + flag(separates(after))
		quoted += flag(opens(before) && after.Kind == document.Symbol)
		article += flag(before.Tag == document.Determiner)
	}
	n := float32(len(spans))
	return append(row, left/n, right/n, both/n, both, hardLeft/n, hardRight/n, hard, listed/n, quoted, article/n)
}

func separates(t *document.Token) bool { return t.Text == "," || t.Tag == document.Conjunction }

func opens(t *document.Token) bool {
	return t.Text == "(" || t.Text == `"` || t.Text == "“" || t.Text == "'" || t.Text == "`"
}

// history says what the training papers made of the phrase, and of its acronym or long form.
func (a *analysis) history(row []float32, i int) []float32 {
	c, count := a.known[i], float32(len(a.phrases[i].Spans))
	var partnerCount, partnerRate float32
	if j := a.partner[i]; j >= 0 {
		partnerCount, partnerRate = float32(len(a.phrases[j].Spans)), a.known[j].keyRate()
	}
	return append(row,
		float32(c.text), float32(c.key), float32(c.gold), c.keyRate(), c.partRate(), c.keyRate()*count,
		(float32(c.key)+0.3)/(float32(c.part)+1), float32(c.gold)/(float32(c.text)+1), count*rarity(c),
		partnerCount, partnerRate, count+partnerCount,
	)
}

// rarity falls with the logarithm of the papers that hold a phrase.
func rarity(c counts) float32 {
	const log2Of1 = 127 << 23 // the bits of a float are close to its logarithm, and far quicker
	return max(0, 18-float32(math.Float32bits(float32(c.text+1))-log2Of1)/(1<<23))
}

// wordSummary describes the phrase by its words, which helps when the phrase itself is new.
func (a *analysis) wordSummary(row []float32, s document.Span) []float32 {
	var n, inTitle, count, rate, centrality, weight, mostCount, mostRate, commonest float32
	leastCount, leastRate, leastCentral, rarest := float32(1e6), float32(1), float32(1), float32(1e9)
	for i := s.From; i < s.To; i++ {
		if a.Tokens[i].Kind == document.Function {
			continue
		}
		w := &a.words[i]
		r, papers := w.known.partRate(), float32(w.known.text)
		n, inTitle, count, rate = n+1, inTitle+flag(w.inTitle), count+w.count, rate+r
		centrality, weight = centrality+w.centrality, weight+w.count*rarity(w.known)
		leastCount, mostCount = min(leastCount, w.count), max(mostCount, w.count)
		leastRate, mostRate = min(leastRate, r), max(mostRate, r)
		rarest, commonest = min(rarest, papers), max(commonest, papers)
		leastCentral = min(leastCentral, w.centrality)
	}
	first, last := a.words[s.From].known, a.words[s.To-1].known
	cohesion := (float32(a.known[a.phraseAt(s.From, s.To)].text) + 0.5) / (rarest + 1)
	return append(row,
		inTitle/n, count/n, leastCount, mostCount, weight/n, centrality, centrality/n, leastCentral,
		rate/n, leastRate, mostRate, first.partRate(), last.partRate(),
		rarest, commonest, float32(first.text), float32(last.text), cohesion,
	)
}

// nesting compares the phrase with those one word longer and one word shorter.
func (a *analysis) nesting(row []float32, i int) []float32 {
	p := &a.phrases[i]
	count, s := float32(len(p.Spans)), p.Spans[0]
	var longerCount, longerRate [2]float32
	for _, s := range p.Spans[:min(len(p.Spans), looked)] {
		for side, j := range [2]int{a.phraseAt(s.From-1, s.To), a.phraseAt(s.From, s.To+1)} {
			if j >= 0 {
				longerCount[side] = max(longerCount[side], float32(len(a.phrases[j].Spans)))
				longerRate[side] = max(longerRate[side], a.known[j].keyRate())
			}
		}
	}
	var shorterCount float32
	var shorterRate [2]float32
	for side, j := range [2]int{a.phraseAt(s.From, s.To-1), a.phraseAt(s.From+1, s.To)} {
		if j >= 0 {
			shorterCount = max(shorterCount, float32(len(a.phrases[j].Spans)))
			shorterRate[side] = a.known[j].keyRate()
		}
	}
	return append(row,
		longerCount[0]/count, longerCount[1]/count, max(0, count-max(longerCount[0], longerCount[1])),
		longerRate[0], longerRate[1], shorterCount/count, shorterRate[0], shorterRate[1],
		flag(a.Cased),
	)
}
