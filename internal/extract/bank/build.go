package bank

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"paperpipe/internal/extract/document"
	"paperpipe/paper"
)

const (
	maxWords      = 6 // a longer label is a title or a run-on list
	maxTextBytes  = 200
	maxPerPaper   = 50
	papersPerTurn = 256
)

// Options adjusts Build. The bank depends on the papers and Seed alone.
type Options struct {
	Seed    uint64
	Workers int // 1 if not positive
}

// Build makes a bank of the gold phrases of some papers, no two of which may be copies of one another.
func Build(ctx context.Context, papers []*paper.Paper, o Options) (*Bank, error) {
	o.Workers = max(1, o.Workers)
	b := new(Bank)
	b.collect(papers)
	b.indexPhrases()
	vectors, err := b.count(ctx, papers, o.Workers)
	if err != nil {
		return nil, err
	}
	b.indexTerms()
	b.post(vectors)
	return b, b.fit(ctx, papers, o)
}

// spell returns a gold phrase as the bank would keep it, and its key. The key is 0 if it is not fit to offer.
func spell(gold string) (string, document.Key) {
	if before, rest, ok := strings.Cut(gold, " ("); ok {
		_, after, _ := strings.Cut(rest, ")")
		gold = before + after
	}
	text := strings.Trim(strings.Join(strings.Fields(gold), " "), ` ."`)
	if len(text) > maxTextBytes {
		return "", 0
	}
	words := document.Words(text)
	is := func(kind document.Kind) bool {
		return slices.ContainsFunc(words, func(t document.Token) bool { return t.Kind == kind })
	}
	if len(words) > maxWords || is(document.Symbol) || !is(document.Content) {
		return "", 0
	}
	return text, document.KeyOfWords(words)
}

// collect numbers the phrases, each under its commonest spelling.
func (b *Bank) collect(papers []*paper.Paper) {
	type spelling struct {
		phrase uint32
		text   string
	}
	numbers, uses := make(map[document.Key]uint32), make(map[spelling]int)
	var mostUses []int
	for _, p := range papers {
		start := len(b.labels.items)
		for _, gold := range p.Gold[:min(len(p.Gold), maxPerPaper)] {
			text, key := spell(gold)
			if key == 0 {
				continue
			}
			n, known := numbers[key]
			if !known {
				n, numbers[key] = uint32(len(b.texts)), uint32(len(b.texts))
				b.texts, mostUses = append(b.texts, text), append(mostUses, 0)
			}
			if s := (spelling{n, text}); !slices.Contains(b.labels.items[start:], n) {
				b.labels.items = append(b.labels.items, n)
				// Tokenised text has lost its capitals and hyphens, so its spelling is the last resort.
				if uses[s] += 1000 - 999*int(flag(p.Tokenised)); uses[s] > mostUses[n] {
					b.texts[n], mostUses[n] = text, uses[s]
				}
			}
		}
		b.labels.ends = append(b.labels.ends, uint32(len(b.labels.items)))
	}
}

// count reads the texts, and returns each paper's terms.
func (b *Bank) count(ctx context.Context, papers []*paper.Paper, workers int) ([][]term, error) {
	b.inText, b.hits = make([]uint32, b.Phrases()), make([]uint32, b.Phrases())
	vectors, frequency, names := make([][]term, len(papers)), make(map[document.Key]uint32), make(capitals)
	type result struct {
		doc *document.Document
		reading
	}
	err := inOrder(ctx, len(papers), workers, func(i int) result {
		d := document.New(papers[i])
		r := b.read(d)
		vectors[i] = b.termsOf(r, b.labels.at(int32(i)))
		return result{d, r}
	}, func(i int, r result) {
		names.count(r.doc)
		for phrase := range r.phrases {
			b.inText[phrase]++
		}
		for _, phrase := range b.labels.at(int32(i)) {
			b.hits[phrase] += uint32(min(r.phrases[int32(phrase)].count, 1))
		}
		for _, t := range vectors[i] {
			frequency[t.key]++
		}
	})
	for i, text := range b.texts {
		b.texts[i] = names.respell(text)
	}
	b.terms = slices.Sorted(maps.Keys(frequency))
	for _, key := range b.terms {
		b.frequency = append(b.frequency, frequency[key])
	}
	return vectors, err
}

// post files each paper under its heaviest terms.
func (b *Bank) post(vectors [][]term) {
	next := make([]uint32, len(b.terms)+1)
	for i := range vectors {
		vectors[i] = b.weigh(vectors[i], 1)
		for _, t := range vectors[i] {
			next[b.termOf[t.key]+1]++
		}
	}
	for i := range b.terms {
		next[i+1] += next[i]
	}
	total := next[len(b.terms)]
	b.postings, b.weights = lists{slices.Clone(next[1:]), make([]uint32, total)}, make([]uint8, total)
	for paper, terms := range vectors {
		for _, t := range terms {
			at := &next[b.termOf[t.key]]
			b.postings.items[*at], b.weights[*at] = uint32(paper), uint8(math.Round(float64(255*t.weight)))
			*at++
		}
	}
}

// capitals has, for a word, how much more often running text gives it a capital than not.
type capitals map[string]int

func (c capitals) count(d *document.Document) {
	for i := d.TitleLen; d.Cased && i < len(d.Tokens); i++ {
		if t := &d.Tokens[i]; t.Kind == document.Content && !d.OpensSentence(i) {
			c[t.Lower] += 2*int(flag(t.Text != t.Lower)) - 1
		}
	}
}

// respell takes from "Hidden Markov Models" the capitals that only mark it as a keyword.
func (c capitals) respell(text string) string {
	words := document.Words(text)
	for _, t := range words {
		plain := t.Text[1:] == t.Lower[1:] && len(t.Text) > 1 || len(t.Text) > 4 && t.AllCapitals()
		if plain && cmp.Or(c[t.Lower], -1) < 0 && len(t.Lower) == len(t.Text) && strings.HasPrefix(text[t.Start:], t.Text) {
			text = text[:t.Start] + t.Lower + text[t.Start+len(t.Text):]
		}
	}
	return text
}

// inOrder prepares n items in parallel, and uses them one by one.
func inOrder[T any](ctx context.Context, n, workers int, prepare func(int) T, use func(int, T)) error {
	results := make([]T, papersPerTurn)
	for from := 0; from < n && ctx.Err() == nil; from += papersPerTurn {
		turn := results[:min(papersPerTurn, n-from)]
		var wg sync.WaitGroup
		for w := range min(workers, len(turn)) {
			wg.Go(func() {
				for i := w; i < len(turn); i += workers {
					turn[i] = prepare(from + i)
				}
			})
		}
		wg.Wait()
		for i, result := range turn {
			use(from+i, result)
		}
	}
	return context.Cause(ctx)
}
