// Package window runs an encoder over texts of any length. Long texts are read
// in overlapping windows, and windows of one length share a batch. On a GPU
// windows of any length do, padded.
package window

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"paperpipe/internal/model/network"
	"paperpipe/internal/model/ort"
	"paperpipe/internal/model/tagging"
	"paperpipe/internal/tokenizer"
)

// batchTokens bounds a batch of several windows. It is enough to keep matrix products at full speed.
const batchTokens = 512

// paddedTokens bounds a batch of a resident graph, padding included.
const paddedTokens = 1 << 14

// maxSessions bounds the sessions of a model. Each maps the same weights, which count anew towards the resident size.
const maxSessions = 8

// Options says how to read.
type Options struct {
	Size      int // of a window in tokens, marks included
	MaxTokens int // of a text
	Device    ort.Device
	Threads   int
	Batch     int // the most windows in a batch; 0 for no limit but that on tokens
	Log       *slog.Logger
	// Fault is for tests. If set, it is asked before that many windows run, and may fail the run.
	Fault func(rows int) error
}

// Reader holds a loaded encoder. Several goroutines may read at once, and share its threads.
type Reader struct {
	sessions  []*ort.Session
	threads   chan *ort.Session // the idle ones, each as the session that it runs
	width     int
	tokenizer *tokenizer.Tokenizer
	opening   int // start marks
	room      int // tokens that fit between the start and end marks
	maxTokens int
	log       *slog.Logger

	padded      bool
	maxWindows  int
	batchTokens atomic.Int64
	fault       func(rows int) error

	encoding sync.Mutex
	encoder  *tokenizer.Encoder
}

// Text is what the encoder made of some words.
type Text struct {
	// Rows has a row for each subword, without the start and end marks.
	Rows [][]float32
	// Starts has an entry for each word that was read, and one more: word i has
	// Rows[Starts[i]:Starts[i+1]]. That is empty if the tokenizer drops all of it.
	Starts []int
	// Marks has the rows of the first window's start and end marks, such as [CLS] and [SEP].
	Marks [][]float32
	// Cut says that some of the text was not read.
	Cut bool
}

// New loads net. ONNX Runtime must have been loaded.
func New(net *network.Reader, t *tokenizer.Tokenizer, o Options) (*Reader, error) {
	const probe = -1
	wrapped, _ := t.Wrap([]int32{probe}, 0)
	r := &Reader{
		width: net.Width, tokenizer: t, encoder: t.NewEncoder(),
		opening: slices.Index(wrapped, probe), room: o.Size - (len(wrapped) - 1), maxTokens: o.MaxTokens,
		log: o.Log, fault: o.Fault, padded: net.Resident, maxWindows: cmp.Or(o.Batch, math.MaxInt),
	}
	if r.room < 1 {
		return nil, fmt.Errorf("its %d input tokens leave no room for a paper; raise max_input_tokens", o.Size)
	}
	if r.batchTokens.Store(batchTokens); r.padded {
		o.Threads = 1
		r.batchTokens.Store(paddedTokens)
	}
	if err := r.load(net, o); err != nil {
		return nil, errors.Join(fmt.Errorf("ONNX Runtime could not load the model: %w", err), r.Close())
	}
	return r, nil
}

// load gives each thread a session. Threads that share one pass its buffers from core to core, which
// costs up to a tenth of their time. They share one all the same unless our own operators run, since
// the runtime's keep a packed copy of the weights in each session.
func (r *Reader) load(net *network.Reader, o Options) error {
	r.sessions = make([]*ort.Session, 1)
	if net.Own {
		r.sessions = make([]*ort.Session, min(o.Threads, maxSessions))
	}
	var group errgroup.Group
	for i := range r.sessions {
		group.Go(func() (err error) {
			r.sessions[i], err = ort.NewSessionOn(o.Device, net.Model, net.Folder, 0)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	r.threads = make(chan *ort.Session, o.Threads)
	for i := range o.Threads {
		r.threads <- r.sessions[i%len(r.sessions)]
	}
	return nil
}

// job is a window on its way through the encoder.
type job struct {
	window
	ids  []int32 // with the marks
	text *Text
}

// Read returns the encoder's rows for each text.
func (r *Reader) Read(ctx context.Context, texts [][]tagging.Word) ([]Text, error) {
	if r.sessions == nil {
		return nil, errors.New("the model is closed")
	}
	results := make([]Text, len(texts))
	var jobs []job
	for i, words := range texts {
		text := &results[i]
		ids := r.tokenise(text, words)
		if text.Rows = make([][]float32, len(ids)); len(ids) == 0 {
			continue
		}
		for _, w := range plan(text.Starts, r.room) {
			wrapped, _ := r.tokenizer.Wrap(ids[text.Starts[w.start]:text.Starts[w.end]], 0)
			jobs = append(jobs, job{w, wrapped, text})
		}
	}
	slices.SortStableFunc(jobs, func(a, b job) int { return cmp.Compare(len(b.ids), len(a.ids)) })

	group, running := errgroup.WithContext(ctx)
	for len(jobs) > 0 && running.Err() == nil {
		session := <-r.threads
		batch := r.nextBatch(jobs)
		jobs = jobs[len(batch):]
		group.Go(func() error {
			defer func() { r.threads <- session }()
			return r.runOrSplit(running, session, batch)
		})
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	return results, nil
}

// nextBatch returns the first of some jobs, which are sorted, that can run together.
func (r *Reader) nextBatch(jobs []job) []job {
	n, length := 1, len(jobs[0].ids)
	most := min(len(jobs), r.maxWindows, int(r.batchTokens.Load())/length)
	for n < most && (len(jobs[n].ids) == length || r.padded && 2*len(jobs[n].ids) > length) {
		n++
	}
	return jobs[:n]
}

// runOrSplit runs a batch. When memory runs out it halves the batches for good, and goes on.
func (r *Reader) runOrSplit(ctx context.Context, session *ort.Session, batch []job) error {
	err := r.run(ctx, session, batch)
	if !errors.Is(err, ort.ErrOutOfMemory) || len(batch) == 1 {
		return err
	}
	half := len(batch) / 2 * len(batch[0].ids)
	r.batchTokens.Store(int64(half))
	r.log.Warn("out of memory, so the batch is halved", "tokens", half)
	for err = nil; err == nil && len(batch) > 0; {
		some := r.nextBatch(batch)
		err, batch = r.runOrSplit(ctx, session, some), batch[len(some):]
	}
	return err
}

// tokenise returns the subwords to read, and sets text's Starts and Cut. A word keeps as many as fit in a window.
func (r *Reader) tokenise(text *Text, words []tagging.Word) []int32 {
	r.encoding.Lock()
	all, starts := tagging.Encode(r.encoder, words[:min(len(words), r.maxTokens)])
	r.encoding.Unlock()
	var ids []int32
	text.Starts = []int{0}
	for i := range len(starts) - 1 {
		word := all[starts[i]:min(starts[i+1], starts[i]+r.room)]
		if len(ids)+len(word) > r.maxTokens {
			break
		}
		ids = append(ids, word...)
		text.Starts = append(text.Starts, len(ids))
	}
	text.Cut = len(ids) < len(all) || len(text.Starts) <= len(words)
	return ids
}

// run encodes windows, the first of which is the longest, and gives each text the rows that they answer for.
func (r *Reader) run(ctx context.Context, session *ort.Session, batch []job) error {
	if r.fault != nil {
		if err := r.fault(len(batch)); err != nil {
			return err
		}
	}
	length := len(batch[0].ids)
	ids, lengths := make([]int64, len(batch)*length), make([]int32, len(batch))
	for i, j := range batch {
		for k, id := range j.ids {
			ids[i*length+k] = int64(id)
		}
		lengths[i] = int32(len(j.ids))
	}
	inputs, out := []ort.Tensor{ort.View(ids, len(batch), length)}, make([]float32, len(ids)*r.width)
	if r.padded {
		inputs = append(inputs, ort.View(lengths, len(batch)))
	}
	if err := session.Run(ctx, inputs, []ort.Tensor{ort.View(out, len(ids), r.width)}); err != nil {
		return err
	}
	if slices.ContainsFunc(out, func(v float32) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) }) {
		return ort.ErrNotNumbers
	}
	all := slices.Collect(slices.Chunk(out, r.width))
	for i, j := range batch {
		rows, starts := all[i*length:][:len(j.ids)], j.text.Starts
		inner := rows[r.opening:]
		copy(j.text.Rows[starts[j.first]:starts[j.last]], inner[starts[j.first]-starts[j.start]:])
		if j.start == 0 {
			j.text.Marks = slices.Concat(rows[:r.opening], inner[starts[j.end]:])
		}
	}
	return nil
}

// Close frees the model. No Read may be running.
func (r *Reader) Close() (err error) {
	for _, s := range r.sessions {
		if s != nil {
			err = errors.Join(err, s.Close())
		}
	}
	r.sessions = nil
	return err
}
