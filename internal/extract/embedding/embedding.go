// Package embedding holds the baselines that compare a phrase's vector with its
// paper's. Their scores run from 0 to 1, and only order one paper's phrases.
package embedding

import (
	"context"
	"math"
	"slices"

	"paperpipe/internal/extract/baseline"
	"paperpipe/internal/extract/document"
	"paperpipe/internal/model"
	"paperpipe/internal/model/tagging"
)

// DefaultEncoder was trained to put texts of like meaning near one another, which a plain BERT was not, and it is small.
const DefaultEncoder = "sentence-transformers/all-MiniLM-L6-v2"

// MaxTokens is how much of a paper is encoded. These methods are made for abstracts, and each token costs.
const MaxTokens = 2000

// Encoder gives each subword of each text a vector.
type Encoder interface {
	Encode(ctx context.Context, texts [][]tagging.Word) ([]model.Vectors, error)
}

// Method ranks the phrases of a document. corpus tells common words from rare ones.
type Method func(ctx context.Context, d *document.Document, e Encoder, corpus baseline.Corpus) ([]document.Phrase, error)

// Methods has them by name.
var Methods = map[string]Method{"embedrank": EmbedRank, "sifrank": SIFRank, "liang": Liang}

// candidates cuts d to MaxTokens, and returns its longest runs of adjectives and nouns that end in a noun.
func candidates(d *document.Document) []document.Phrase {
	if len(d.Tokens) > MaxTokens {
		d.Tokens, d.TitleLen, d.Cut = d.Tokens[:MaxTokens], min(d.TitleLen, MaxTokens), true
	}
	d.Tag()
	return d.Phrases(5, func(s document.Span) bool {
		if nominal(d.Before(s)) || !d.Tokens[s.To-1].Tag.IsNoun() ||
			slices.ContainsFunc(d.Tokens[s.From:s.To], func(t document.Token) bool { return !nominal(&t) }) {
			return false
		}
		for ; nominal(d.After(s)); s.To++ {
			if d.After(s).Tag.IsNoun() {
				return false
			}
		}
		return true
	})
}

func nominal(t *document.Token) bool { return t.Kind == document.Content && t.Tag.Nominal() }

// words has a word for each token, so that their vectors can be found again.
func words(tokens []document.Token) []tagging.Word {
	list := make([]tagging.Word, len(tokens))
	for i := range tokens {
		list[i] = tagging.Word{Text: tokens[i].Text, Opens: i == 0}
	}
	return list
}

// inContext encodes d and returns each token's vector. That of a token which the encoder dropped is empty.
func inContext(ctx context.Context, d *document.Document, e Encoder) ([]vector, error) {
	encoded, err := e.Encode(ctx, [][]tagging.Word{words(d.Tokens)})
	if err != nil {
		return nil, err
	}
	vectors := make([]vector, len(d.Tokens))
	for i := range vectors {
		rows := encoded[0].Span(i, i+1)
		for _, row := range rows {
			vectors[i].add(row, 1/float32(len(rows)))
		}
	}
	return vectors, nil
}

// vector is zero while it is empty.
type vector []float32

func (v *vector) add(u vector, weight float32) {
	if len(*v) == 0 {
		*v = make(vector, len(u))
	}
	for i, x := range u {
		(*v)[i] += weight * x
	}
}

func (v vector) dot(u vector) float64 {
	var sum float32
	for i := range min(len(v), len(u)) {
		sum += v[i] * u[i]
	}
	return float64(sum)
}

func (v vector) cosine(u vector) float64 { return v.dot(u) / (math.Sqrt(v.dot(v)*u.dot(u)) + 1e-12) }
