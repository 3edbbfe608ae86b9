// Package copying runs the greedy decoding loop of the generators that copy words.
//
// Papers are sorted by length and cut into batches, which a few lanes take in turn. A paper
// is encoded alone and unpadded. Its rows then step with the batch's, and leave as they end.
package copying

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"paperpipe/internal/model/copier"
	"paperpipe/internal/model/decode"
	"paperpipe/internal/model/network"
	"paperpipe/internal/model/ort"
)

// maxBatchFloats bounds a batch's memory, states and scores together, unless one paper needs more.
const maxBatchFloats = 64 << 20

// Word is one that a model wrote.
type Word struct {
	ID          int32   // as in the paper's words.Source; never a mark
	Probability float32 // of the model's choice, before any rule was applied
}

// Result is what the model wrote for one paper.
type Result struct {
	Phrases [][]Word // none is empty
	// Unfinished holds the words of any phrase that the length limit cut off.
	Unfinished [][]Word
	// Truncated says that a limit ended the output, not the model.
	Truncated bool
}

// Decoder holds a loaded model. It serves one call at a time.
type Decoder struct {
	encoder, decoder *ort.Session
	net              *network.Copier
	maxTokens        int // that a row may write
	maxPapers        int // in a batch
	codes            int // rows that a paper starts with
	lanes            []*lane
}

// New loads net. ONNX Runtime must have been loaded.
func New(net *network.Copier, maxTokens int, o decode.Options) (*Decoder, error) {
	lanes, papers := decode.Lanes(o.Threads, o.Batch)
	if o.Device == ort.CUDA {
		lanes, papers = decode.Lanes(1, o.Batch)
	}
	if net.Rounds {
		papers = 1
	}
	d := &Decoder{net: net, maxTokens: maxTokens, maxPapers: papers, codes: 1}
	if net.Architecture == copier.SetTrans {
		d.codes, d.maxTokens = net.MaxPhrases, min(maxTokens, net.MaxPhraseWords+1)
	}
	for range lanes {
		d.lanes = append(d.lanes, &lane{Decoder: d})
	}
	var err error
	if d.encoder, err = ort.NewSessionOn(o.Device, net.Encoder, net.Folder, o.Threads-lanes); err == nil {
		d.decoder, err = ort.NewSessionOn(o.Device, net.Decoder, net.Folder, o.Threads-lanes)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("ONNX Runtime could not load the model: %w", err), d.Close())
	}
	return d, nil
}

// Decode returns a result for each source, which is the IDs of a words.Source.
func (d *Decoder) Decode(ctx context.Context, sources [][]int32) ([]Result, error) {
	if d.encoder == nil {
		return nil, errors.New("the model is closed")
	}
	papers := make([]*paper, len(sources))
	for i, source := range sources {
		papers[i] = &paper{source: source, rows: make([]row, d.codes)}
	}
	waiting := slices.Clone(papers)
	slices.SortStableFunc(waiting, func(a, b *paper) int { return cmp.Compare(len(b.source), len(a.source)) })
	share := min(d.maxPapers, (len(papers)+len(d.lanes)-1)/len(d.lanes))
	batches := make(chan []*paper, len(papers))
	for len(waiting) > 0 {
		n := max(1, min(share, len(waiting), maxBatchFloats/d.floats(len(waiting[0].source))))
		batches <- waiting[:n]
		waiting = waiting[n:]
	}
	close(batches)

	group, ctx := errgroup.WithContext(ctx)
	for _, l := range d.lanes {
		group.Go(func() error {
			for batch := range batches {
				if err := inHalves(batch, func(some []*paper) error { return l.run(ctx, some) }); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	results := make([]Result, len(papers))
	for i, p := range papers {
		results[i] = p.result()
	}
	return results, nil
}

// inHalves runs a batch or, if that runs out of memory, each of its halves.
func inHalves(batch []*paper, run func([]*paper) error) error {
	err := run(slices.Clone(batch)) // a lane reorders its papers
	if !errors.Is(err, ort.ErrOutOfMemory) || len(batch) == 1 {
		return err
	}
	if err := inHalves(batch[:len(batch)/2], run); err != nil {
		return err
	}
	return inHalves(batch[len(batch)/2:], run)
}

// floats returns about how many a paper of that length needs.
func (d *Decoder) floats(length int) int {
	states := 2 * d.net.States * d.net.Width
	if !d.net.Recurrent() {
		states *= 1 + d.maxTokens
	}
	return d.net.Parts*length*d.net.Width + d.codes*(states+d.net.Vocab+length)
}

// Close frees the model.
func (d *Decoder) Close() error {
	var err error
	for _, s := range []*ort.Session{d.encoder, d.decoder} {
		if s != nil {
			err = errors.Join(err, s.Close())
		}
	}
	d.encoder, d.decoder, d.lanes = nil, nil, nil
	return err
}
