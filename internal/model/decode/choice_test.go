package decode

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// The short list must give the token that the rules give on the whole vocabulary, ties included.
func TestTheShortListLosesNothing(t *testing.T) {
	const vocab = 24
	rng := rand.New(rand.NewPCG(3, 4))
	some := func(least, most int) []int32 {
		tokens := make([]int32, least+rng.IntN(most-least+1))
		for i := range tokens {
			tokens[i] = rng.Int32N(vocab)
		}
		return tokens
	}
	penalty := func() float32 { return []float32{0, 0, 1, 0.5, 2}[rng.IntN(5)] }
	everyToken := make([]int32, vocab)
	for i := range everyToken {
		everyToken[i] = int32(i)
	}
	for range 20000 {
		rules := Rules{
			End: some(0, 2), MaxTokens: 1 + rng.IntN(8), MinTokens: rng.IntN(4), ForcedFirst: some(0, 1), ForcedLast: some(0, 1),
			Suppress: some(0, 3), SuppressFirst: some(0, 2), BadWords: [][]int32{some(1, 2)}, Biases: []Bias{{some(1, 2), float32(rng.IntN(9) - 4)}},
			RepetitionPenalty: penalty(), SourcePenalty: penalty(), NoRepeat: rng.IntN(3), NoSourceRepeat: rng.IntN(3),
			DecayStart: rng.IntN(3), DecayFactor: float64(rng.IntN(3)),
		}
		c := newChooser(&rules, vocab)
		rows := []*row{{source: some(1, 60), tokens: some(1, 3), result: new(Result)}, {source: some(1, 5), tokens: some(1, 8), result: new(Result)}}
		c.tensors(rows)
		var want []int32
		var logits [2][vocab]float32
		for i, r := range rows {
			for token := range vocab {
				logits[i][token] = float32(rng.IntN(9) - 4)
			}
			// What the graph does.
			watched, rest := c.watched[i*c.width:][:c.width], logits[i]
			for _, token := range watched {
				rest[token] = banned
			}
			c.best[i] = int64(slices.Index(rest[:], slices.Max(rest[:])))
			for j, token := range append(slices.Clone(watched), c.best[i]) {
				c.logits[i*(c.width+1)+j], c.logProbs[i*(c.width+1)+j] = logits[i][token], -float32(token)
			}
			token, _ := rules.choose(logits[i][:], everyToken, r.source, r.tokens)
			want = append(want, token)
		}
		if err := c.advance(rows); err != nil {
			t.Fatal(err)
		}
		for i, r := range rows {
			if got := r.tokens[len(r.tokens)-1]; got != want[i] || r.result.LogProbs[0] != -float32(got) {
				t.Fatalf("%+v on %+v: got %d, want %d", rules, r, got, want[i])
			}
		}
	}
}

func TestLanesKeepToTheBatch(t *testing.T) {
	for threads := 1; threads < 20; threads++ {
		for batch := 1; batch < 300; batch++ {
			if lanes, rows := Lanes(threads, batch); lanes > threads || lanes*rows > batch || lanes*(rows+1) <= batch {
				t.Fatalf("%d threads and a batch of %d give %d lanes of %d", threads, batch, lanes, rows)
			}
		}
	}
}
