// Package model generates keyphrases with a neural model: a BART or T5
// checkpoint in Hugging Face's layout, decoded greedily by ONNX Runtime.
//
//	checkpoint -> network (graphs) -> decode (the loop) -> ort (the runtime)
//	paper -> prompt -> token ids -> decode -> token ids -> scored phrases
package model

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"paperpipe/internal/model/decode"
	"paperpipe/internal/model/ort"
	"paperpipe/internal/ortlib"
	"paperpipe/internal/phrase"
	"paperpipe/internal/prompt"
	"paperpipe/paper"
)

// batchRows is how many papers are decoded together. More rows hardly gain.
const batchRows = 32

// Generator is a loaded model. It serves one goroutine at a time.
type Generator struct {
	name     string
	prompter *prompt.Prompter
	decoder  *decode.Decoder
	splitter *splitter
}

// Output is what the model made of one paper.
type Output struct {
	Raw     string             // the decoded text, without control tokens
	Phrases []phrase.Candidate // in the model's order and spelling, repeats included
	// Truncated says that the output hit the length limit. The phrase that was cut off is not in Phrases.
	Truncated bool
	// InputCut says that the model was given only the start of the paper.
	InputCut bool
}

// Open loads the model in a folder, or the one that has that name on the hub.
// It downloads the model and ONNX Runtime if they are not in the cache.
func Open(ctx context.Context, nameOrFolder string, o Options) (*Generator, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	g, err := open(ctx, nameOrFolder, o.withDefaults(), batchRows)
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", nameOrFolder, err)
	}
	return g, nil
}

func open(ctx context.Context, nameOrFolder string, o Options, rows int) (*Generator, error) {
	if err := ort.Available(); err != nil {
		return nil, err
	}
	folder, err := locate(ctx, nameOrFolder, o.Log)
	if err != nil {
		return nil, err
	}
	c, err := loadCheckpoint(folder, o)
	if err != nil {
		return nil, err
	}
	g := &Generator{splitter: newSplitter(c.tokenizer, c.settings.Separator)}
	if g.prompter, err = newPrompter(c.tokenizer, c.settings, c.network.Vocab); err != nil {
		return nil, err
	}
	library, err := ortlib.Ensure(ctx, o.Runtime, o.Log)
	if err != nil {
		return nil, err
	}
	if err := ort.Load(library); err != nil {
		return nil, err
	}

	var group errgroup.Group
	group.Go(func() (err error) {
		g.name, err = c.identity(ctx, o.Precision)
		return err
	})
	if g.decoder, err = decode.New(c.network, c.rules, o.Threads, rows); err != nil {
		return nil, errors.Join(err, group.Wait())
	}
	if err := group.Wait(); err != nil {
		return nil, errors.Join(err, g.Close())
	}
	return g, nil
}

// Name returns the model's name, "@", and a digest of its weights and of every
// setting that bears on its output. It is the same on every machine.
func (g *Generator) Name() string { return g.name }

// Generate returns an output for each paper. A paper's output does not depend
// on the others, beyond floating-point error. Calls of about 128 papers keep the batches full.
func (g *Generator) Generate(ctx context.Context, papers []paper.Paper) ([]Output, error) {
	outputs := make([]Output, len(papers))
	var sources [][]int32
	var owners []*Output
	for i := range papers {
		source, cut, err := g.prompter.Encode(&papers[i])
		if err != nil {
			return nil, fmt.Errorf("model %s: paper %q: %w", g.name, papers[i].ID, err)
		}
		outputs[i].InputCut = cut
		if len(source) > 0 { // only a tokenizer without start and end marks can give nothing
			sources, owners = append(sources, source), append(owners, &outputs[i])
		}
	}
	results, err := g.decoder.Decode(ctx, sources)
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", g.name, err)
	}
	for i, result := range results {
		owners[i].Raw, owners[i].Phrases = g.splitter.split(result)
		owners[i].Truncated = result.Truncated
	}
	return outputs, nil
}

// Close frees the model's memory.
func (g *Generator) Close() error { return g.decoder.Close() }
