package decode

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Rules are the generation settings that bear on greedy decoding, with the
// meanings that transformers gives them. A zero field switches its rule off.
type Rules struct {
	Start     int32   // the token that the decoder is first given
	End       []int32 // tokens that end an output
	MaxTokens int     // after Start; at least 1
	MinTokens int     // after Start and before an end token

	ForcedFirst, ForcedLast []int32 // at most one each
	Suppress                []int32 // never written
	SuppressFirst           []int32 // not written as the first free token
	BadWords                [][]int32
	Biases                  []Bias

	RepetitionPenalty float32 // above 1, makes written tokens less likely
	SourcePenalty     float32 // above 1, makes the source's tokens more likely
	NoRepeat          int     // no run of this many tokens comes twice
	NoSourceRepeat    int     // no run of this many tokens is copied from the source

	// After DecayStart tokens, ending grows more likely by DecayFactor with each one.
	DecayStart  int
	DecayFactor float64
}

// Bias is added to the logit of a token that would complete Tokens.
type Bias struct {
	Tokens []int32
	Value  float32
}

// Validate checks the rules against the size of a model's vocabulary.
func (r *Rules) Validate(vocab int) error {
	if r.RepetitionPenalty < 0 || r.SourcePenalty < 0 {
		return errors.New("a repetition penalty is negative")
	}
	runs := slices.Clone(r.BadWords)
	for _, bias := range r.Biases {
		runs = append(runs, bias.Tokens)
	}
	if slices.ContainsFunc(runs, func(run []int32) bool { return len(run) == 0 }) {
		return errors.New("a bad word or a biased sequence has no tokens")
	}
	runs = append(runs, []int32{r.Start}, r.End, r.ForcedFirst, r.ForcedLast, r.Suppress, r.SuppressFirst)
	for _, token := range slices.Concat(runs...) {
		if token < 0 || int(token) >= vocab {
			return fmt.Errorf("token %d is not among the model's %d", token, vocab)
		}
	}
	return nil
}

// named returns the tokens that a rule may bear on in any row. Token 0 is one, since it wins when all are banned.
func (r *Rules) named() []int32 {
	tokens := slices.Concat([]int32{0}, r.End, r.ForcedFirst, r.ForcedLast, r.Suppress, r.SuppressFirst)
	for _, word := range r.BadWords {
		tokens = append(tokens, word[len(word)-1])
	}
	for _, bias := range r.Biases {
		tokens = append(tokens, bias.Tokens[len(bias.Tokens)-1])
	}
	slices.Sort(tokens)
	return slices.Compact(tokens)
}

// counted returns those of a row's source and output that a rule may bear on.
func (r *Rules) counted(source, written []int32) (_, _ []int32) {
	if r.NoSourceRepeat == 0 && !penalises(r.SourcePenalty) {
		source = nil
	}
	if r.NoRepeat == 0 && !penalises(r.RepetitionPenalty) {
		written = nil
	}
	return source, written
}

func penalises(penalty float32) bool { return penalty != 0 && penalty != 1 }

var banned = float32(math.Inf(-1))

// choose returns the token to follow written, which begins with the start
// token, and whether the length limit forced an end that the model did not
// want. It changes logits, applying the rules in transformers' order. It reads
// only those of the listed tokens, which must include the named and the counted ones.
func (r *Rules) choose(logits []float32, listed, source, written []int32) (token int32, forced bool) {
	r.reweigh(logits, source, written)
	r.ban(logits, source, written)
	n := len(written) - 1
	if n == 0 && len(r.ForcedFirst) > 0 {
		banAll(logits, listed)
		logits[r.ForcedFirst[0]] = 0
	}
	r.favourEnd(logits, n)
	banAll(logits, r.Suppress)
	if n == len(r.ForcedFirst) {
		banAll(logits, r.SuppressFirst)
	}
	token = argMax(logits, listed)
	if n == r.MaxTokens-1 && len(r.ForcedLast) > 0 {
		return r.ForcedLast[0], !slices.Contains(r.End, token)
	}
	return token, false
}

func (r *Rules) reweigh(logits []float32, source, written []int32) {
	for _, bias := range r.Biases {
		if token, ok := completes(written, bias.Tokens); ok {
			logits[token] += bias.Value
		}
	}
	if penalises(r.SourcePenalty) {
		penalise(logits, source, 1/r.SourcePenalty)
	}
	if penalises(r.RepetitionPenalty) {
		penalise(logits, written, r.RepetitionPenalty)
	}
}

func (r *Rules) ban(logits []float32, source, written []int32) {
	banRuns(logits, written, written, r.NoRepeat)
	banRuns(logits, written, source, r.NoSourceRepeat)
	for _, word := range r.BadWords {
		if token, ok := completes(written, word); ok && (len(word) > 1 || !slices.Contains(r.End, token)) {
			logits[token] = banned
		}
	}
	if len(written)-1 < r.MinTokens {
		banAll(logits, r.End)
	}
}

func (r *Rules) favourEnd(logits []float32, n int) {
	if r.DecayFactor == 0 || n <= r.DecayStart {
		return
	}
	gain := float32(math.Pow(r.DecayFactor, float64(n-r.DecayStart)) - 1)
	for _, end := range r.End {
		if logit := logits[end]; logit != banned {
			logits[end] += max(logit, -logit) * gain
		}
	}
}

// completes returns the last token of run, and whether written ends with the rest of it.
func completes(written, run []int32) (int32, bool) {
	n := len(run) - 1
	return run[n], n <= len(written) && slices.Equal(written[len(written)-n:], run[:n])
}

// banRuns bans each token that would complete a run of n tokens that text holds.
func banRuns(logits []float32, written, text []int32, n int) {
	for i := 0; n > 0 && i <= len(text)-n; i++ {
		if token, ok := completes(written, text[i:i+n]); ok {
			logits[token] = banned
		}
	}
}

func banAll(logits []float32, tokens []int32) {
	for _, token := range tokens {
		logits[token] = banned
	}
}

// penalise applies the penalty once to each distinct token.
func penalise(logits []float32, tokens []int32, penalty float32) {
	for _, token := range slices.Compact(slices.Sorted(slices.Values(tokens))) {
		if logits[token] < 0 {
			logits[token] *= penalty
		} else {
			logits[token] /= penalty
		}
	}
}

// argMax returns the lowest of the listed tokens that has the greatest logit.
func argMax(logits []float32, listed []int32) int32 {
	best := listed[0]
	for _, token := range listed {
		if logits[token] > logits[best] || logits[token] == logits[best] && token < best {
			best = token
		}
	}
	return best
}
