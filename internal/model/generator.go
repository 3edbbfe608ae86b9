// Package model finds keyphrases with a neural model: a checkpoint in Hugging
// Face's layout, run by ONNX Runtime. It may write its phrases or tag them.
//
//	checkpoint -> network (graphs) -> decode or window (the loops) -> ort (the runtime)
//	paper -> prompt -> token ids -> decode -> token ids -> scored phrases
//	paper -> words -> window -> logits -> crf -> tags -> scored phrases
package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"paperpipe/internal/phrase"
	"paperpipe/paper"
)

// Generator is a loaded model of any family. One that Writes serves one goroutine at a time.
type Generator struct {
	started
	preferredBatch int
	tags           bool
	engine         interface {
		generate(ctx context.Context, papers []paper.Paper) ([]Output, error)
		close() error
	}
}

// Output is what the model made of one paper.
type Output struct {
	Raw     string             // the decoded text, without control tokens; a tagger has none
	Phrases []phrase.Candidate // in the model's order and spelling, repeats included
	Tagged  *Tagged            // nil unless the model is a tagger
	// Truncated says that the output hit the length limit. The phrase that was cut off is not in Phrases.
	Truncated bool
	// InputCut says that the model was not given all of the paper.
	InputCut bool
}

// Open loads the model in a folder, or the one that has that name on the hub.
// It downloads the model and ONNX Runtime if they are not in the cache.
func Open(ctx context.Context, nameOrFolder string, o Options) (*Generator, error) {
	if err := cmp.Or(o.Validate(), o.checkDevice()); err != nil {
		return nil, err
	}
	g, err := open(ctx, nameOrFolder, o.withDefaults())
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", nameOrFolder, err)
	}
	return g, nil
}

func open(ctx context.Context, nameOrFolder string, o Options) (*Generator, error) {
	folder, err := locateToRun(ctx, nameOrFolder, checkGenerator, o.Log)
	if err != nil {
		return nil, err
	}
	c, err := loadCheckpoint(folder, o)
	if err != nil {
		return nil, err
	}
	g := &Generator{tags: c.reader != nil}
	if !g.tags {
		g.preferredBatch = o.decoding().PreferredBatch()
	}
	g.started, err = c.start(ctx, o, func() (closer func() error, err error) {
		if c.reader != nil {
			g.engine, err = newTagger(c, o)
		} else if c.copier != nil {
			g.engine, err = newWordWriter(c, o)
		} else {
			g.engine, err = newWriter(c, o)
		}
		return g.Close, err
	})
	return g, err
}

// Name returns the model's name, "@", and a digest of its weights and of every
// setting that bears on its output. It is the same on every machine, though their rounding may differ.
func (g *Generator) Name() string { return g.name }

// ExactName returns the Name that the model has in fp32.
func (g *Generator) ExactName() string { return g.exactName }

// Writes reports whether the model writes text, so that its outputs have a Raw. A tagger does not.
func (g *Generator) Writes() bool { return !g.tags }

// PreferredBatch returns how many papers a call needs to keep the batches full. It is 0 if any number does.
func (g *Generator) PreferredBatch() int { return g.preferredBatch }

// Generate returns an output for each paper. A paper's output does not depend
// on the others, beyond floating-point error.
func (g *Generator) Generate(ctx context.Context, papers []paper.Paper) ([]Output, error) {
	if g.engine == nil {
		return nil, fmt.Errorf("model %s: %w", g.name, errNotLoaded)
	}
	outputs, err := g.engine.generate(ctx, papers)
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", g.name, err)
	}
	return outputs, nil
}

// Close frees the model's memory.
func (g *Generator) Close() error {
	if g.engine == nil {
		return nil
	}
	return errors.Join(g.engine.close(), g.converted.Close())
}
