package model

import (
	"context"
	"fmt"

	"paperpipe/internal/model/decode"
	"paperpipe/internal/model/prompt"
	"paperpipe/paper"
)

// writer is a model that writes its phrases: an encoder-decoder, or a masked one.
type writer struct {
	prompter *prompt.Prompter
	decoder  *decode.Decoder
	splitter *splitter
}

func newWriter(c *checkpoint, o Options) (*writer, error) {
	w := &writer{splitter: newSplitter(c.tokenizer, c.settings.Separator)}
	var err error
	if w.prompter, err = newPrompter(c.tokenizer, c.settings, c.network.Vocab); err != nil {
		return nil, err
	}
	w.decoder, err = decode.New(c.network, c.rules, o.decoding())
	return w, err
}

func (w *writer) generate(ctx context.Context, papers []paper.Paper) ([]Output, error) {
	outputs := make([]Output, len(papers))
	var sources [][]int32
	var owners []*Output
	for i := range papers {
		source, cut, err := w.prompter.Encode(&papers[i])
		if err != nil {
			return nil, fmt.Errorf("paper %q: %w", papers[i].ID, err)
		}
		outputs[i].InputCut = cut
		if len(source) > 0 { // only a tokenizer without start and end marks can give nothing
			sources, owners = append(sources, source), append(owners, &outputs[i])
		}
	}
	results, err := w.decoder.Decode(ctx, sources)
	if err != nil {
		return nil, err
	}
	for i, result := range results {
		owners[i].Raw, owners[i].Phrases = w.splitter.split(result)
		owners[i].Truncated = result.Truncated
	}
	return outputs, nil
}

func (w *writer) close() error { return w.decoder.Close() }
