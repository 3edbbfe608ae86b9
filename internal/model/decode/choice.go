package decode

import (
	"math"
	"slices"

	"paperpipe/internal/model/ort"
)

// row is a document on its way through the decoder.
type row struct {
	source []int32
	tokens []int32 // from the start token on
	done   bool
	result *Result
}

// chooser picks each row's next token from the few scores that the graph returns.
// Any token that no rule bears on loses to the best such token, so the choice is exact.
type chooser struct {
	rules            *Rules
	always           []int32 // tokens that are watched in every row
	width            int     // watched tokens in a row
	watched, best    []int64
	logits, logProbs []float32
	all              []float32 // a logit for each token, of which only the listed ones are set
	listed           []int32
}

func newChooser(rules *Rules, vocab int) *chooser {
	return &chooser{rules: rules, always: rules.named(), all: make([]float32, vocab)}
}

// tensors returns the decoder's last input and its first outputs.
func (c *chooser) tensors(rows []*row) (watched ort.Tensor, scores []ort.Tensor) {
	n := len(rows)
	c.width = 0
	for _, r := range rows {
		source, written := c.rules.counted(r.source, r.tokens)
		c.width = max(c.width, len(c.always)+len(source)+len(written))
	}
	c.watched = resized(c.watched, n*c.width)
	clear(c.watched) // token 0 is always watched, so it can fill the shorter rows
	for i, r := range rows {
		source, written := c.rules.counted(r.source, r.tokens)
		at := i * c.width
		for _, tokens := range [][]int32{c.always, source, written} {
			for _, token := range tokens {
				c.watched[at], at = int64(token), at+1
			}
		}
	}
	c.best, c.logits, c.logProbs = resized(c.best, n), resized(c.logits, n*(c.width+1)), resized(c.logProbs, n*(c.width+1))
	return ort.View(c.watched, n, c.width), []ort.Tensor{ort.View(c.best, n, 1), ort.View(c.logits, n, c.width+1), ort.View(c.logProbs, n, c.width+1)}
}

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// advance adds a token to each row that is not done, once the graph has filled the scores.
func (c *chooser) advance(rows []*row) error {
	for i, r := range rows {
		if r.done {
			continue
		}
		logits, logProbs := c.logits[i*(c.width+1):][:c.width+1], c.logProbs[i*(c.width+1):][:c.width+1]
		if c.best[i] < 0 || c.best[i] >= int64(len(c.all)) || math.IsNaN(float64(logProbs[c.width])) {
			return ort.ErrNotNumbers
		}
		c.listed = c.listed[:0]
		for _, token := range c.watched[i*c.width:][:c.width] {
			c.listed = append(c.listed, int32(token))
		}
		c.listed = append(c.listed, int32(c.best[i]))
		for j, token := range c.listed {
			c.all[token] = logits[j]
		}
		token, forced := c.rules.choose(c.all, c.listed, r.source, r.tokens)
		r.tokens = append(r.tokens, token)
		r.result.LogProbs = append(r.result.LogProbs, logProbs[slices.Index(c.listed, token)])
		ended := slices.Contains(c.rules.End, token)
		if r.done = ended || len(r.tokens) > c.rules.MaxTokens; r.done {
			r.result.Tokens, r.result.Truncated = r.tokens[1:], forced || !ended
		}
	}
	return nil
}
