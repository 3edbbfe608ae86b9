// Package decode runs the greedy decoding loop of an encoder-decoder or a masked model.
//
// Documents wait in one queue, longest first. A few lanes work side by side,
// each on a batch of its own: a lane encodes a document into a free row, steps
// all its rows together, and gives a finished row to the next document at once.
// On a GPU there is one larger batch instead.
package decode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"golang.org/x/sync/errgroup"

	"paperpipe/internal/model/network"
	"paperpipe/internal/model/ort"
)

// maxLanes bounds the lanes. They scale better than threads inside an
// operator, but they split the documents, and small batches wait on memory.
const maxLanes = 8

// The default sizes of a batch, past which more rows hardly gain, and the least that is worth a lane.
const (
	laneRows     = 32
	residentRows = 128
	minLaneRows  = 4
)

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

// Options says how to run a model.
type Options struct {
	Device  ort.Device
	Threads int
	Batch   int // the most documents that are decoded at once, in all lanes together; 0 for the default
	Log     *slog.Logger
	// Fault is for tests. If set, it is asked before a resident graph runs on that many rows, and may fail the run.
	Fault func(rows int) error
}

// PreferredBatch returns how many documents a call needs for finished rows to be refilled most of the time.
func (o Options) PreferredBatch() int {
	if o.Device == ort.CUDA {
		return 4 * cmp.Or(o.Batch, residentRows)
	}
	lanes, rows := Lanes(o.Threads, o.Batch)
	return 2 * lanes * rows
}

// Decoder holds a loaded model. It serves one call at a time.
type Decoder struct {
	encoder, decoder *ort.Session
	net              *network.Seq2Seq
	rules            Rules // if the net is masked, Start is the mask
	device           ort.Device
	helpers          int // threads inside operators
	log              *slog.Logger
	maxRows          int // in a batch
	cacheTokens      int // in all the rows of a lane's cache together, unless one row needs more

	// It has one of these until it is closed.
	lanes    []*lane
	resident *resident
	fault    func(rows int) error
}

// New loads net. ONNX Runtime must have been loaded.
func New(net *network.Seq2Seq, rules Rules, o Options) (*Decoder, error) {
	d := &Decoder{net: net, rules: rules, device: o.Device, log: o.Log, fault: o.Fault}
	if net.Resident {
		d.maxRows, d.resident = cmp.Or(o.Batch, residentRows), &resident{Decoder: d, chooser: newChooser(&d.rules, net.Vocab)}
	} else {
		lanes, rows := Lanes(o.Threads, o.Batch)
		tokens := maxCacheTokens * max(rows, laneRows) / laneRows
		if net.Halved {
			tokens *= 2
		}
		d.helpers, d.cacheTokens = o.Threads-lanes, min(tokens, maxCacheBytes/(4*net.Parts*net.Width()))
		d.maxRows = max(1, min(rows, d.cacheTokens/rules.MaxTokens))
		for range lanes {
			d.lanes = append(d.lanes, &lane{Decoder: d})
		}
	}
	if err := d.load(); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// Lanes shares a batch, or the default one if that is 0, among some threads.
// A small batch gets fewer lanes, and the other threads help inside its operators.
func Lanes(threads, batch int) (lanes, rows int) {
	lanes = min(threads, maxLanes)
	if batch == 0 {
		return lanes, laneRows
	}
	lanes = max(1, min(lanes, batch/minLaneRows))
	return lanes, batch / lanes
}

func (d *Decoder) load() error {
	var group errgroup.Group
	group.SetLimit(max(1, len(d.lanes)+d.helpers))
	group.Go(func() (err error) {
		d.encoder, err = ort.NewSessionOn(d.device, d.net.Encoder, d.net.Folder, d.helpers)
		return err
	})
	group.Go(func() (err error) {
		d.decoder, err = ort.NewSessionOn(d.device, d.net.Decoder, d.net.Folder, d.helpers)
		return err
	})
	if err := group.Wait(); err != nil {
		return fmt.Errorf("ONNX Runtime could not load the model: %w", err)
	}
	return nil
}

func (d *Decoder) unload() (err error) {
	for _, s := range []*ort.Session{d.encoder, d.decoder} {
		if s != nil {
			err = errors.Join(err, s.Close())
		}
	}
	d.encoder, d.decoder = nil, nil
	return err
}

// needs returns the capacity that a row needs in the cross cache.
func (d *Decoder) needs(r *row) int {
	if d.net.Masked {
		return len(r.source) + d.rules.MaxTokens
	}
	return len(r.source)
}

// Decode returns a result for each source. A source holds from one token to
// as many as the model has positions, less the longest output for a masked model.
func (d *Decoder) Decode(ctx context.Context, sources [][]int32) ([]Result, error) {
	if d.lanes == nil && d.resident == nil {
		return nil, errors.New("the model is closed")
	}
	results := make([]Result, len(sources))
	rows := make([]*row, len(sources))
	for i, source := range sources {
		rows[i] = &row{source: source, tokens: []int32{d.rules.Start}, result: &results[i]}
	}
	slices.SortStableFunc(rows, func(a, b *row) int { return cmp.Compare(len(b.source), len(a.source)) })
	decode := d.inLanes
	if d.resident != nil {
		decode = d.resident.decode
	}
	if err := decode(ctx, rows); err != nil {
		return nil, err
	}
	return results, nil
}

func (d *Decoder) inLanes(ctx context.Context, rows []*row) error {
	queue := make(chan *row, len(rows))
	for _, r := range rows {
		queue <- r
	}
	close(queue)

	group, ctx := errgroup.WithContext(ctx)
	for _, l := range d.lanes[:min(len(d.lanes), len(rows))] {
		group.Go(func() error { return l.decode(ctx, queue) })
	}
	return group.Wait()
}

// Close frees the model and its caches.
func (d *Decoder) Close() (err error) {
	for _, l := range d.lanes {
		l.memory.Free()
	}
	if d.resident != nil {
		err = d.resident.free()
	}
	d.lanes, d.resident = nil, nil
	return errors.Join(err, d.unload())
}
