package embedding

import (
	"context"
	"math"
	"slices"

	"paperpipe/internal/extract/baseline"
	"paperpipe/internal/extract/document"
	"paperpipe/internal/model/tagging"
)

// EmbedRank (Bennani-Smires et al. 2018) encodes each phrase alone, and ranks
// by the cosine to the vector of the paper's nouns and adjectives.
func EmbedRank(ctx context.Context, d *document.Document, e Encoder, _ baseline.Corpus) ([]document.Phrase, error) {
	phrases := candidates(d)
	if len(phrases) == 0 {
		return nil, nil
	}
	texts := [][]tagging.Word{words(slices.DeleteFunc(slices.Clone(d.Tokens), func(t document.Token) bool { return !nominal(&t) }))}
	for i := range phrases {
		s := d.Best(&phrases[i])
		texts = append(texts, words(d.Tokens[s.From:s.To]))
	}
	encoded, err := e.Encode(ctx, texts)
	if err != nil {
		return nil, err
	}
	whole := vector(encoded[0].Mean())
	for i := range phrases {
		phrases[i].Score = (1 + whole.cosine(encoded[i+1].Mean())) / 2
	}
	return baseline.Ranked(phrases), nil
}

// SIFRank is SIFRank+ (Sun et al. 2020). A word's vector is its mean over the
// paper, and a text's is the sum of its words', the commonest counting least.
// The cosine to the paper's is weighted towards early phrases.
func SIFRank(ctx context.Context, d *document.Document, e Encoder, corpus baseline.Corpus) ([]document.Phrase, error) {
	const smoothing, wordsPerPaper, lateness = 2.7e-4, 150, 3.4
	phrases := candidates(d)
	if len(phrases) == 0 {
		return nil, nil
	}
	vectors, err := inContext(ctx, d, e)
	if err != nil {
		return nil, err
	}
	sums, counts := make(map[document.Key]vector), make(map[document.Key]float32)
	for i, v := range vectors {
		stem := d.Tokens[i].Stem
		sum := sums[stem]
		sum.add(v, 1)
		sums[stem], counts[stem] = sum, counts[stem]+1
	}
	pool := func(s document.Span) (v vector) {
		for i := s.From; i < s.To; i++ {
			if t := &d.Tokens[i]; nominal(t) {
				frequency := float32(corpus.PapersWith(t.Stem)) / float32(corpus.Papers()) / wordsPerPaper
				v.add(sums[t.Stem], smoothing/(smoothing+frequency)/counts[t.Stem])
			}
		}
		return v
	}
	whole := pool(document.Span{To: len(d.Tokens)})
	for i := range phrases {
		phrases[i].Score = max(0, whole.cosine(pool(phrases[i].Spans[0]))) * math.Exp(1/(float64(i+1)+lateness))
	}
	return baseline.Ranked(phrases), nil
}

// Liang (Liang et al. 2021) multiplies a phrase's nearness to the paper, its
// centrality among the other phrases, and a weight for coming early.
func Liang(ctx context.Context, d *document.Document, e Encoder, _ baseline.Corpus) ([]document.Phrase, error) {
	phrases := candidates(d)
	if len(phrases) == 0 {
		return nil, nil
	}
	vectors, err := inContext(ctx, d, e)
	if err != nil {
		return nil, err
	}
	var whole vector
	for _, v := range vectors {
		whole.add(v, 1/float32(len(vectors)))
	}
	pooled := make([]vector, len(phrases))
	for i, p := range phrases {
		for _, s := range p.Spans {
			for _, v := range vectors[s.From:s.To] {
				pooled[i].add(v, 1/float32(len(p.Spans)*s.Len()))
			}
		}
	}
	for i, central := range centrality(pooled) {
		gap := slices.Clone(whole)
		gap.add(pooled[i], -1)
		distance := 1e-6
		for _, x := range gap {
			distance += math.Abs(float64(x))
		}
		phrases[i].Score = central / distance * math.Exp(1/float64(i+1))
	}
	return baseline.Ranked(phrases), nil
}

// centrality sums each vector's dot products with the others, as far as they
// pass a threshold. An edge counts more for the phrase nearer an end of the text.
func centrality(vectors []vector) []float64 {
	const threshold, stretch, inner = 0.1, 1.2, 0.9
	n := len(vectors)
	dots := make([][]float64, n)
	least, most := math.Inf(1), math.Inf(-1)
	for i := range vectors {
		for j := range i {
			dot := vectors[i].dot(vectors[j])
			dots[i], least, most = append(dots[i], dot), min(least, dot), max(most, dot)
		}
	}
	depth := func(i int) float64 { return min(float64(i), stretch*float64(n-i)) }
	sums := slices.Repeat([]float64{1e-6}, n) // one or two phrases have no edge above the threshold
	for i := range dots {
		for j, dot := range dots[i] {
			outer, other := j, i
			if depth(i) < depth(j) {
				outer, other = i, j
			}
			weight := max(0, dot-least-threshold*(most-least))
			sums[outer], sums[other] = sums[outer]+weight, sums[other]+inner*weight
		}
	}
	return sums
}
