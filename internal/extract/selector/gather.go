package selector

import (
	"cmp"
	"slices"

	"paperpipe/internal/extract/bank"
	"paperpipe/internal/extract/boost"
	"paperpipe/internal/extract/document"
	"paperpipe/internal/phrase"
	"paperpipe/internal/phrase/normalise"
	"paperpipe/paper"
)

// How many phrases each source may put forward.
const fromRanker, fromBank, fromModel = 40, 20, 40

// reading is a paper and what the ranker and the bank make of it.
type reading struct {
	paper  *paper.Paper
	doc    *document.Document
	ranked []document.Phrase
	advice bank.Advice
}

func (s *Selector) read(p *paper.Paper) *reading {
	d := document.New(p)
	r := &reading{p, d, s.Ranker.Rank(d), s.Bank.Advise(d)}
	slices.SortStableFunc(r.advice.Absent, func(a, b bank.Suggestion) int { return cmp.Compare(b.LogOdds, a.LogOdds) })
	return r
}

// candidate is a phrase and what each source said of it. A place counts from 1, and is 0 where a source is silent.
type candidate struct {
	key     document.Key
	stems   []document.Key
	text    string
	spans   []document.Span
	present bool // a model's phrase can be present without spans: in a formula, or past what is read

	rankerPlace, modelPlace int
	rankerScore, modelScore float64
	banked                  *bank.Suggestion
}

// group is the candidates of one kind, with a row of features each.
type group struct {
	candidates []*candidate
	rows       boost.Rows
	start      []float32 // the log-odds to correct
}

// sheet is all of a paper's candidates.
type sheet struct {
	*reading
	present, absent group
}

func (r *reading) gather(o Neural) *sheet {
	var all []*candidate
	byKey := make(map[document.Key]*candidate)
	add := func(c candidate) *candidate {
		if byKey[c.key] == nil {
			byKey[c.key], all = &c, append(all, &c)
		}
		return byKey[c.key]
	}
	// Resolving fills in a generator's placeholders, without which its phrases would not meet the others'.
	var offered []*candidate
	for _, k := range phrase.Resolve(r.paper.Title, r.paper.Abstract, o.Phrases[:min(len(o.Phrases), fromModel)]) {
		words := document.Words(k.Phrase)
		c := candidate{key: document.KeyOfWords(words), stems: document.Stems(words), text: k.Phrase, modelPlace: len(offered) + 1, modelScore: k.Score}
		if len(words) > 0 && byKey[c.key] == nil {
			c.spans = r.doc.Find(c.stems)
			c.present = k.Present || len(c.spans) > 0
			offered = append(offered, add(c))
		}
	}
	for i, p := range r.ranked {
		if i < fromRanker || byKey[p.Key] != nil {
			c := add(candidate{key: p.Key, stems: document.Stems(r.doc.Tokens[p.First():p.Spans[0].To])})
			c.spans, c.present, c.rankerPlace, c.rankerScore = p.Spans, true, i+1, p.Score
		}
	}
	for i, s := range r.advice.Absent[:min(len(r.advice.Absent), fromBank)] {
		if s.Text = r.spell(s.Text); s.Text != "" {
			add(candidate{key: s.Key, stems: s.Stems, text: s.Text}).banked = &r.advice.Absent[i]
		}
	}
	for _, suggestions := range [...][]bank.Suggestion{r.advice.Present, r.advice.Absent} {
		for i := range suggestions {
			if c := byKey[suggestions[i].Key]; c != nil {
				c.banked = &suggestions[i]
			}
		}
	}
	s, view := &sheet{reading: r}, newView(r, offered, o.Words)
	s.present.rows.Width, s.absent.rows.Width = features, features
	for _, c := range all {
		g := &s.absent
		if c.present {
			g = &s.present
		}
		g.candidates, g.start = append(g.candidates, c), append(g.start, c.logOdds())
		g.rows.Values = view.describe(g.rows.Values, c)
	}
	return s
}

// spell writes a phrase of the bank as the paper would. Benchmark text is scored as it is, and has no hyphens.
func (r *reading) spell(text string) string {
	if r.paper.Tokenised {
		return normalise.KP20k.Phrase(text)
	}
	return text
}

// logOdds is the score from the source that knows c's kind best.
func (c *candidate) logOdds() float32 {
	const unknown = -4
	switch {
	case c.rankerPlace > 0:
		return float32(boost.Logit(c.rankerScore))
	case c.banked != nil:
		return c.banked.LogOdds
	}
	return unknown
}
