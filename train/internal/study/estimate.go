package study

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"paperpipe/internal/extract"
	"paperpipe/internal/score/published"
	"paperpipe/sources"
	"paperpipe/train/internal/study/design"
	"paperpipe/train/internal/trainer"
)

// An estimate counts arithmetic, and divides it by --gflops. A weight costs 2 operations for each token
// that passes through it, and 6 in training. A layer of width w and feed-forward width f has 4w² + 2wf
// weights, and 4w² more in a decoder. Early stopping, attention and the optimiser are left out, so a
// full-size run may cost less, and a very small network several times more.
const (
	bytesPerToken   = 5
	usualTokens     = 200 // of a paper that cannot be looked at
	targetTokens    = 30
	usualVocabulary = 30_000

	startSeconds     = 10    // of a training with PyTorch
	loadSeconds      = 1     // of a run of keyphrase
	extractorSeconds = 0.002 // for a paper
	rankerSeconds    = 0.005 // to learn from one
	prepSeconds      = 0.0002
)

// amount is how many papers some files have, or 0 if that is not known, and their mean tokens.
type amount struct{ papers, tokens float64 }

// estimator works out what cells will cost, in seconds of one core.
type estimator struct {
	*job
	ctx     context.Context
	amounts map[*design.Papers]amount
	rough   bool // whether the estimate in hand rests on a guess
}

// amountOf reads the start of the first file, and takes the others to be like it.
func (e *estimator) amountOf(of *design.Papers, expected int64) amount {
	a, known := e.amounts[of]
	if found := e.papersOf(of).found; !known && len(found) > 0 {
		const sample = 2000
		var papers, text, read, size int64
		_ = sources.EachChunk(e.ctx, found[0], sample, func(c sources.Chunk, offset int64) error {
			for _, p := range c.Decode().Papers {
				papers, text = papers+1, text+int64(len(p.Title)+len(p.Abstract))
			}
			read = offset
			return nil
		})
		for _, in := range found {
			size += in.Size
		}
		if papers > 0 && read > 0 {
			if papers < sample*9/10 { // it was read to its end
				read = found[0].Size
			}
			a = amount{float64(papers) * float64(size) / float64(read), float64(text) / float64(papers) / bytesPerToken}
		}
		e.amounts[of] = a
	}
	if a.papers == 0 {
		a, e.rough = amount{float64(expected), usualTokens}, true
	}
	return a
}

// shape is a network's multiplications for one token, in its two halves and its output layer.
type shape struct{ encoder, decoder, output float64 }

// shapeOf takes what it can from the base's config, and the rest from the recipe, which it returns filled in.
func (e *estimator) shapeOf(c *design.Cell) (*trainer.Recipe, shape) {
	c = origin(c)
	r, start := c.Recipe(), c.System.Start
	if r == nil { // a model as it is: until its config says otherwise, of BART-base's shape
		r = &trainer.Recipe{Family: trainer.Seq2Seq, Width: 768, FeedForward: 3072, EncoderLayers: 6, DecoderLayers: 6, MaxSource: 512, MaxTarget: 128}
		if encoder := encoderOf(start, c.Flags(nil, nil, nil)); encoder != "" {
			r.Family, start = trainer.Tagger, encoder
		}
	} else {
		start = r.Base
	}
	if r.VocabWords = cmp.Or(r.VocabWords, usualVocabulary); c.Pretrains() {
		for _, s := range c.Data.Prep {
			if s.Key == "vocab-size" {
				r.VocabWords, _ = strconv.Atoi(strings.ReplaceAll(s.Value, "_", ""))
			}
		}
	}
	if r.Architecture == "catseq" || r.Architecture == "exhird" {
		r.FeedForward = r.Width // which gives a layer the weights of a GRU's
	}
	if c.Parent != nil {
		parent, _ := e.shapeOf(c.Parent)
		r.Width, r.FeedForward, r.EncoderLayers, r.DecoderLayers = parent.Width, parent.FeedForward, parent.EncoderLayers, parent.DecoderLayers
		r.VocabWords = parent.VocabWords
	} else if start != "" {
		config := cmp.Or(e.checkpoint(start).config, &config{})
		e.rough = e.rough || cmp.Or(config.HiddenSize, config.DModel) == 0
		r.Width = cmp.Or(config.HiddenSize, config.DModel, r.Width)
		r.FeedForward = cmp.Or(config.IntermediateSize, config.EncoderFFNDim, config.DFF, r.FeedForward)
		if r.VocabWords = cmp.Or(config.Vocabulary, r.VocabWords); r.Family != trainer.Bert2Bert {
			r.EncoderLayers = cmp.Or(config.NumLayers, config.NumHiddenLayers, r.EncoderLayers)
			r.DecoderLayers = cmp.Or(config.DecoderLayers, config.NumDecoderLayers, config.NumLayers, r.DecoderLayers)
		}
	}
	w, f := float64(r.Width), float64(r.FeedForward)
	s := shape{float64(r.EncoderLayers) * (4*w*w + 2*w*f), float64(r.DecoderLayers) * (8*w*w + 2*w*f), w * float64(r.VocabWords)}
	switch r.Family {
	case trainer.Tagger:
		s.decoder, s.output = 0, 0
	case trainer.Masked: // the one network reads each target token and a mask
		s.decoder = 2 * s.encoder
	}
	return r, s
}

// forward returns the seconds that a pass over one paper takes.
func (e *estimator) forward(c *design.Cell, tokens float64) float64 {
	r, s := e.shapeOf(c)
	source, target := min(tokens, float64(r.MaxSource)), min(targetTokens, float64(r.MaxTarget))
	if r.Family == trainer.Pretrain { // its rows are packed full, and it writes them out again
		source, target = float64(r.MaxSource), float64(r.MaxSource)
	}
	return 2 * (source*s.encoder + target*(s.decoder+s.output)) / (float64(e.GFLOPS) * 1e9)
}

// estimate returns what is left of a cell's cost, and whether that rests on a guess.
func (e *estimator) estimate(c *cell) (seconds float64, rough bool) {
	e.rough = false
	isBestTrial := c.Trials != nil && c.Trials[0].Seed == c.Seed
	if c.System.Recipe != "" && !c.trained() && !isBestTrial {
		seconds = e.training(c.Cell)
	}
	if c.Values != nil && !c.System.Choose.Loss {
		seconds += e.predicting(c.Cell, c.Data.Valid, c.Data.Valid.Limit, 0)
	}
	expected := func(t *design.TestSet) int64 {
		m, _ := published.Gold{}.As(t.Name)
		return int64(m.Documents)
	}
	for _, t := range c.Tests {
		if c.scores[t] == nil {
			seconds += e.predicting(c.Cell, t.Papers, t.Limit, expected(t))
		}
	}
	for _, t := range c.Timings {
		if c.timings[t] == nil {
			seconds += e.predicting(c.Cell, t.Test.Papers, t.Limit(), expected(t.Test))
		}
	}
	return seconds, e.rough
}

func (e *estimator) training(c *design.Cell) float64 {
	all := e.amountOf(c.Data.Train, c.Data.Count)
	papers, r := cmp.Or(float64(c.Size.Papers), all.papers), c.Recipe()
	if r == nil {
		return papers * rankerSeconds
	}
	seconds := float64(startSeconds)
	if c.Pretrains() {
		seconds, papers = seconds+papers*prepSeconds, papers*all.tokens/float64(r.MaxSource)
	}
	passes := 3.0 // the backward pass is twice the forward one
	if r.Freeze {
		passes = 1
	}
	return seconds + cmp.Or(float64(r.Steps)*float64(r.Batch), float64(r.Epochs)*papers)*passes*e.forward(c, all.tokens)
}

func (e *estimator) predicting(c *design.Cell, on *design.Papers, limit, expected int64) float64 {
	all := e.amountOf(on, cmp.Or(limit, expected))
	papers, model := min(all.papers, cmp.Or(float64(limit), all.papers)), c
	for model.Parent != nil && !model.System.Neural() {
		model = model.Parent
	}
	if start := model.System.Start; !model.System.Neural() && (start == "" || extract.Handles(start) || extract.IsSelector(start)) {
		return loadSeconds + papers*extractorSeconds
	}
	return loadSeconds + papers*e.forward(model, all.tokens)
}
