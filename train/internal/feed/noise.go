package feed

import (
	"math"
	"math/rand/v2"
)

// noiser hides tokens.
type noiser struct {
	Noise
	marks  *Marks
	source *rand.PCG
	rng    *rand.Rand
	spans  []int
}

func newNoiser(n Noise, marks *Marks) *noiser {
	source := rand.NewPCG(0, 0)
	return &noiser{Noise: n, marks: marks, source: source, rng: rand.New(source)}
}

func (n *noiser) randomToken() int32 { return n.marks.ordinary[n.rng.IntN(len(n.marks.ordinary))] }

// poisson multiplies uniform draws until they fall below e to the minus mean.
func (n *noiser) poisson(floor float64) (k int) {
	for p := n.rng.Float64(); p > floor; p *= n.rng.Float64() {
		k++
	}
	return k
}

// drawSpans returns lengths that add up to the share of tokens to hide. One of them may have been shortened to fit.
func (n *noiser) drawSpans(tokens int) (spans []int, hidden int) {
	hidden = min(tokens, int(n.MaskRatio*float64(tokens)+n.rng.Float64()))
	spans, floor := n.spans[:0], math.Exp(-n.SpanMean)
	for left := hidden; left > 0; {
		length := min(left, n.poisson(floor))
		spans, left = append(spans, length), left-length
	}
	if last := len(spans) - 1; last > 0 {
		other := n.rng.IntN(len(spans))
		spans[last], spans[other] = spans[other], spans[last]
	}
	n.spans = spans
	return spans, hidden
}

// infill appends text to dst with each span replaced by one mask or random
// token. A span of length 0 is an insertion. Spans never overlap, so the share
// hidden is the stated one, and they touch only if too few tokens are left to part them.
func (n *noiser) infill(dst, text []int32) []int32 {
	spans, hidden := n.drawSpans(len(text))
	// A gap lies before each kept token and after the last. Each is chosen with
	// the chance that leaves every set of gaps equally likely.
	for gaps := len(text) - hidden + 1; gaps > 0; gaps-- {
		for chosen := len(spans) > 0 && n.rng.IntN(gaps) < len(spans); chosen; chosen = len(spans) >= gaps {
			token := n.marks.Mask
			if n.rng.Float64() < n.RandomShare {
				token = n.randomToken()
			}
			dst, text, spans = append(dst, token), text[spans[0]:], spans[1:]
		}
		if gaps > 1 {
			dst, text = append(dst, text[0]), text[1:]
		}
	}
	return dst
}

// shadow appends UniLM's copy of a target: each token masked, replaced at random, or left.
func (n *noiser) shadow(dst, target []int32) []int32 {
	for _, id := range target {
		switch p := n.rng.Float64(); {
		case p < n.MaskRatio:
			id = n.marks.Mask
		case p < n.MaskRatio+n.RandomShare:
			id = n.randomToken()
		}
		dst = append(dst, id)
	}
	return dst
}
