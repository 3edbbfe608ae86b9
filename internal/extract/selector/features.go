package selector

import (
	"math"
	"slices"

	"paperpipe/internal/extract/boost"
	"paperpipe/internal/extract/document"
)

// A selector's folder knows features by their place in a row, so a change to them needs a new version of it.
const features = 38

// view is the sources' scores for a paper, word by word.
type view struct {
	*reading
	offered  []*candidate
	byRanker map[document.Key]float32 // the summed scores of the phrases that have a stem
	byModel  map[document.Key]float32 // the best score
	expected float32                  // present keyphrases, by the ranker
	tags     tags
}

func newView(r *reading, offered []*candidate, words []Word) *view {
	v := &view{reading: r, offered: offered, byRanker: map[document.Key]float32{}, byModel: map[document.Key]float32{}, tags: newTags(words)}
	for _, p := range r.ranked {
		v.expected += float32(p.Score)
		for _, t := range r.doc.Tokens[p.First():p.Spans[0].To] {
			v.byRanker[t.Stem] += float32(p.Score)
		}
	}
	for _, c := range offered {
		for _, stem := range c.stems {
			v.byModel[stem] = max(v.byModel[stem], float32(c.modelScore))
		}
	}
	return v
}

func (v *view) describe(row []float32, c *candidate) []float32 {
	odds, n := c.logOdds(), len(c.stems)
	inTitle := len(c.spans) > 0 && c.spans[0].From < v.doc.TitleLen
	row = append(row,
		odds, max(0, odds+3), max(0, odds+1), flag(c.rankerPlace > 0), log(1+float32(c.rankerPlace)), log(0.1+v.expected),
		flag(n == 1), flag(n == 3), flag(n > 3), flag(inTitle), log(1+float32(len(c.spans))),
	)
	row = v.byBank(row, c)
	row = v.byNeural(row, c)
	return v.tags.describe(row, c.stems)
}

func (v *view) byBank(row []float32, c *candidate) []float32 {
	var odds, votes float32
	if c.banked != nil {
		odds, votes = max(c.banked.LogOdds, -7)+3, c.banked.Votes
	}
	leastVotes, meanVotes := spread(v.advice.WordVotes, c.stems)
	leastRanked, meanRanked := spread(v.byRanker, c.stems)
	return append(row, flag(c.banked != nil), odds, root(votes), root(leastVotes), root(meanVotes), root(leastRanked), root(meanRanked))
}

func (v *view) byNeural(row []float32, c *candidate) []float32 {
	var place, within, around float32
	if c.modelPlace > 0 {
		place = 1 / float32(c.modelPlace)
	}
	for _, other := range v.offered {
		switch {
		case other == c:
		case holds(other.stems, c.stems):
			within = max(within, float32(other.modelScore))
		case holds(c.stems, other.stems):
			around = max(around, float32(other.modelScore))
		}
	}
	offered := flag(c.modelPlace > 0)
	least, mean := spread(v.byModel, c.stems)
	return append(row,
		offered, float32(c.modelScore), place, offered*(c.logOdds()+2), offered*flag(c.banked == nil), offered*flag(c.rankerPlace == 0),
		within, around, least, mean, log(1+float32(len(v.offered))),
	)
}

// tags is a tagger's probabilities, by stem.
type tags struct {
	stems  []document.Key
	words  []Word // by stem
	places map[document.Key][]int
	marked map[document.Key]float32 // the greatest chance of being in a keyphrase
	starts float32                  // how many phrases it expects
}

func newTags(words []Word) tags {
	t := tags{places: make(map[document.Key][]int, len(words)), marked: make(map[document.Key]float32, len(words))}
	for _, w := range words {
		if w.Text == "-" || w.Text == "/" { // no tokens of a document
			continue
		}
		t.starts += w.Begin
		for _, token := range document.Words(w.Text) {
			t.places[token.Stem], t.marked[token.Stem] = append(t.places[token.Stem], len(t.stems)), max(t.marked[token.Stem], w.Begin+w.Inside)
			t.stems, t.words = append(t.stems, token.Stem), append(t.words, w)
			w.Begin, w.Inside = 0, w.Begin+w.Inside
		}
	}
	return t
}

// describe gives the chance that an occurrence is tagged as just this phrase, and the parts of that chance.
func (t tags) describe(row []float32, stems []document.Key) []float32 {
	var n, most, sum, opens, goesOn, ends float32
	for _, from := range t.places[stems[0]] {
		to := from + len(stems)
		if to > len(t.stems) || !slices.Equal(t.stems[from:to], stems) {
			continue
		}
		begin, inside, end := t.words[from].Begin, float32(1), float32(1)
		for _, w := range t.words[from+1 : to] {
			inside = min(inside, w.Inside)
		}
		// The tags are not independent: the next word continues the phrase only if the last is in it.
		if last := t.words[to-1]; to < len(t.words) {
			end = max(0.05, 1-t.words[to].Inside/(last.Begin+last.Inside+1e-3))
		}
		whole := min(begin, inside) * end
		n, most, sum = n+1, max(most, whole), sum+whole
		opens, goesOn, ends = opens+begin, goesOn+min(inside, 1-flag(len(stems) == 1)), ends+end
	}
	least, mean := spread(t.marked, stems)
	each := max(n, 1)
	return append(row,
		flag(n > 0), flag(n > 0)*softOdds(most), flag(n > 0)*softOdds(sum/each), root(opens/each), root(goesOn/each), ends/each,
		root(least), root(mean), log(1+t.starts),
	)
}

// spread returns the least and the mean of the stems' values.
func spread(values map[document.Key]float32, stems []document.Key) (least, mean float32) {
	least = math.MaxFloat32
	for _, stem := range stems {
		least, mean = min(least, values[stem]), mean+values[stem]/float32(len(stems))
	}
	return least, mean
}

func holds(whole, part []document.Key) bool {
	for from := 0; from+len(part) <= len(whole); from++ {
		if slices.Equal(whole[from:from+len(part)], part) {
			return true
		}
	}
	return false
}

// softOdds is log-odds that level off where a tagger is sure.
func softOdds(p float32) float32 { return float32(boost.Logit(0.003 + 0.98*float64(min(p, 1)))) }

func log(x float32) float32  { return float32(math.Log(float64(x))) }
func root(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func flag(b bool) float32 {
	if b {
		return 1
	}
	return 0
}
