package baseline

import (
	"math"
	"slices"
	"strings"

	"paperpipe/internal/extract/document"
)

// YAKE (Campos et al. 2018) scores words by case, position, frequency, spread
// and the variety of their neighbours, and a phrase by the product of its words.
func YAKE(d *document.Document) []document.Phrase {
	longEnough := func(i int) bool { return len(d.Tokens[i].Text) >= 3 || hyphenated(d, i) }
	phrases := d.Phrases(3, func(s document.Span) bool {
		return plain(d, s) && longEnough(s.From) && longEnough(s.To-1)
	})
	words := yakeWords(d)
	for i := range phrases {
		p := &phrases[i]
		product, sum := 1.0, 0.0
		for _, w := range words[p.Spans[0].From:p.Spans[0].To] {
			product *= w.cost
			sum += w.cost
		}
		cost := product / (float64(len(p.Spans)) * (1 + sum))
		p.Score = 1 / (1 + cost)
	}
	document.SortByScore(phrases)
	return withoutLookalikes(d, phrases)
}

type yakeWord struct {
	sentences         []int // of each occurrence
	capitals, initial float64
	neighbours        [2]struct{ all, distinct float64 } // to the left, to the right
	stop              bool
	cost              float64 // lower is better
}

// yakeWords returns, for each token, the record that its lower-cased word shares. A symbol has nil.
func yakeWords(d *document.Document) []*yakeWord {
	const window = 2
	byText := make(map[string]*yakeWord)
	pairs := make(map[[2]*yakeWord]bool)
	words := make([]*yakeWord, len(d.Tokens))
	var distinct []*yakeWord
	for i := range d.Tokens {
		t := &d.Tokens[i]
		if t.Kind == document.Symbol {
			continue
		}
		w := byText[t.Lower]
		if w == nil {
			w = &yakeWord{stop: stopWord(d, i)}
			byText[t.Lower], distinct = w, append(distinct, w)
		}
		words[i], w.sentences = w, append(w.sentences, t.Sentence)
		if t.AllCapitals() {
			w.capitals++
		} else if t.Capitalised() && !d.OpensSentence(i) {
			w.initial++
		}
		for j := i - 1; j >= max(0, i-window) && words[j] != nil && d.Tokens[j].Sentence == t.Sentence; j-- {
			left, right := &w.neighbours[0], &words[j].neighbours[1]
			left.all, right.all = left.all+1, right.all+1
			if pair := [2]*yakeWord{words[j], w}; !pairs[pair] {
				pairs[pair] = true
				left.distinct, right.distinct = left.distinct+1, right.distinct+1
			}
		}
	}
	usual, most := yakeCounts(distinct)
	for _, w := range distinct {
		w.setCost(usual, most, d.Sentences)
	}
	return words
}

// yakeCounts returns the mean plus the standard deviation of the counts of
// words other than stop words, and the largest count of any word.
func yakeCounts(words []*yakeWord) (usual, most float64) {
	var n, sum, squares float64
	for _, w := range words {
		count := float64(len(w.sentences))
		most = max(most, count)
		if !w.stop {
			n, sum, squares = n+1, sum+count, squares+count*count
		}
	}
	if n == 0 {
		return 1, most
	}
	mean := sum / n
	return mean + math.Sqrt(max(0, squares/n-mean*mean)), most
}

func (w *yakeWord) setCost(usual, most float64, sentences int) {
	count := float64(len(w.sentences))
	in := slices.Compact(w.sentences)
	median := float64(in[(len(in)-1)/2]+in[len(in)/2]) / 2
	relatedness := 1.0
	for _, side := range w.neighbours {
		relatedness += side.distinct / max(1, side.all) * count / most
	}
	casing := max(w.capitals, w.initial) / (1 + math.Log(count))
	position := math.Log(math.Log(3 + median))
	spread := float64(len(in)) / float64(sentences)
	w.cost = relatedness * position / (casing + (count/usual+spread)/relatedness)
}

// withoutLookalikes drops each phrase whose spelling is more than 80% that of
// a better one. Every pair is compared, so only the best few are kept.
func withoutLookalikes(d *document.Document, phrases []document.Phrase) []document.Phrase {
	const most = 100
	var texts []string
	kept := phrases[:0]
	for _, p := range phrases[:min(len(phrases), most)] {
		text := strings.ToLower(d.Text(p.Spans[0]))
		if !slices.ContainsFunc(texts, func(better string) bool { return lookalike(text, better) }) {
			kept, texts = append(kept, p), append(texts, text)
		}
	}
	return kept
}

// lookalike reports whether the edit distance of a and b is under a fifth of the longer.
func lookalike(a, b string) bool {
	limit := (max(len(a), len(b)) - 1) / 5
	if len(a)-len(b) > limit || len(b)-len(a) > limit {
		return false
	}
	row := make([]int, 0, 64)
	for j := range len(b) + 1 {
		row = append(row, j)
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
		if slices.Min(row) > limit {
			return false
		}
	}
	return row[len(b)] <= limit
}
