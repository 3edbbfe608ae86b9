// Package decode runs the greedy decoding loop of an encoder-decoder or a masked model.
//
// Documents wait in one queue, longest first. A few lanes work side by side,
// each on a batch of its own: a lane encodes a document into a free row, steps
// all its rows together, and gives a finished row to the next document at once.
package decode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"paperpipe/internal/model/network"
	"paperpipe/internal/model/ort"
)

// maxLanes bounds the lanes. They scale better than threads inside an
// operator, but they split the documents, and small batches wait on memory.
const maxLanes = 8

// Each of a lane's two caches is bounded in tokens and in bytes. There is room
// for 32 abstracts of usual length up to the size of BART-large; longer
// documents and larger models get fewer rows.
const (
	maxCacheTokens = 32 * 320
	maxCacheBytes  = 1 << 30
)

// Result is what the model wrote for one document.
type Result struct {
	Tokens   []int32   // without the start token; with the end token, if one came
	LogProbs []float32 // of each token, before any rule was applied
	// Truncated says that the length limit ended the output, not the model.
	Truncated bool
}

// Decoder holds a loaded model. It serves one call at a time.
type Decoder struct {
	encoder, decoder *ort.Session
	shape            network.Shape
	rules            Rules
	masked           bool // the output follows the source in one cache, and rules.Start is the mask
	maxRows          int  // in a batch
	cacheTokens      int  // in all the rows of a cache together, unless one row needs more
	lanes            []*lane
}

// New loads net, to decode batches of at most rows documents on that many threads.
// ONNX Runtime must have been loaded.
func New(net *network.Seq2Seq, rules Rules, threads, rows int) (*Decoder, error) {
	d := &Decoder{shape: net.Shape, rules: rules, masked: net.Masked, lanes: make([]*lane, min(threads, maxLanes))}
	d.cacheTokens = min(maxCacheTokens, maxCacheBytes/(4*net.Parts*net.Width()))
	d.maxRows = max(1, min(rows, d.cacheTokens/rules.MaxTokens))
	for i := range d.lanes {
		d.lanes[i] = &lane{Decoder: d}
	}
	helpers := threads - len(d.lanes)
	var group errgroup.Group
	group.SetLimit(threads)
	group.Go(func() (err error) {
		d.encoder, err = ort.NewSession(net.Encoder, net.Folder, helpers)
		return err
	})
	group.Go(func() (err error) {
		d.decoder, err = ort.NewSession(net.Decoder, net.Folder, helpers)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, errors.Join(fmt.Errorf("ONNX Runtime could not load the model: %w", err), d.Close())
	}
	return d, nil
}

// Decode returns a result for each source. A source holds from one token to
// as many as the model has positions, less the longest output for a masked model.
func (d *Decoder) Decode(ctx context.Context, sources [][]int32) ([]Result, error) {
	if d.encoder == nil {
		return nil, errors.New("the model is closed")
	}
	results := make([]Result, len(sources))
	rows := make([]*row, len(sources))
	for i, source := range sources {
		rows[i] = &row{source: source, tokens: []int32{d.rules.Start}, result: &results[i]}
	}
	slices.SortStableFunc(rows, func(a, b *row) int { return cmp.Compare(len(b.source), len(a.source)) })
	queue := make(chan *row, len(rows))
	for _, r := range rows {
		queue <- r
	}
	close(queue)

	group, ctx := errgroup.WithContext(ctx)
	for _, l := range d.lanes[:min(len(d.lanes), len(rows))] {
		group.Go(func() error { return l.run(ctx, queue) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return results, nil
}

// Close frees the model and its caches.
func (d *Decoder) Close() error {
	var err error
	for _, s := range []*ort.Session{d.encoder, d.decoder} {
		if s != nil {
			err = errors.Join(err, s.Close())
		}
	}
	for _, l := range d.lanes {
		l.memory.Free()
	}
	d.encoder, d.decoder, d.lanes = nil, nil, nil
	return err
}
