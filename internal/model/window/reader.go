// Package window runs an encoder over texts of any length. Long texts are read
// in overlapping windows, and windows of one length share a batch.
package window

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"paperpipe/internal/model/network"
	"paperpipe/internal/model/ort"
	"paperpipe/internal/tagging"
	"paperpipe/internal/tokenizer"
)

// batchTokens bounds a batch of several windows. It is enough to keep matrix products at full speed.
const batchTokens = 512

// Reader holds a loaded encoder. Several goroutines may read at once, and share its threads.
type Reader struct {
	session   *ort.Session
	width     int
	threads   chan struct{}
	tokenizer *tokenizer.Tokenizer
	opening   int // start marks
	room      int // tokens that fit between the start and end marks
	maxTokens int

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

// New loads net, to read windows of size tokens, marks included, and at most
// maxTokens of a text. ONNX Runtime must have been loaded.
func New(net *network.Reader, t *tokenizer.Tokenizer, size, maxTokens, threads int) (*Reader, error) {
	const probe = -1
	wrapped, _ := t.Wrap([]int32{probe}, 0)
	r := &Reader{
		width: net.Width, threads: make(chan struct{}, threads), tokenizer: t, encoder: t.NewEncoder(),
		opening: slices.Index(wrapped, probe), room: size - (len(wrapped) - 1), maxTokens: maxTokens,
	}
	if r.room < 1 {
		return nil, fmt.Errorf("its %d input tokens leave no room for a paper; raise max_input_tokens", size)
	}
	var err error
	if r.session, err = ort.NewSession(net.Model, net.Folder, 0); err != nil {
		return nil, fmt.Errorf("ONNX Runtime could not load the model: %w", err)
	}
	return r, nil
}

// job is a window on its way through the encoder.
type job struct {
	window
	ids  []int32 // with the marks
	text *Text
}

// Read returns the encoder's rows for each text.
func (r *Reader) Read(ctx context.Context, texts [][]tagging.Word) ([]Text, error) {
	if r.session == nil {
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
		n, length := 1, len(jobs[0].ids)
		for n < len(jobs) && len(jobs[n].ids) == length && (n+1)*length <= batchTokens {
			n++
		}
		batch := jobs[:n]
		jobs = jobs[n:]
		r.threads <- struct{}{}
		group.Go(func() error {
			defer func() { <-r.threads }()
			return r.run(running, batch)
		})
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	return results, nil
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

// run encodes windows of one length, and gives each text the rows that they answer for.
func (r *Reader) run(ctx context.Context, batch []job) error {
	length := len(batch[0].ids)
	ids := make([]int64, 0, len(batch)*length)
	for _, j := range batch {
		for _, id := range j.ids {
			ids = append(ids, int64(id))
		}
	}
	out := make([]float32, len(ids)*r.width)
	err := r.session.Run(ctx, []ort.Tensor{ort.View(ids, len(batch), length)}, []ort.Tensor{ort.View(out, len(ids), r.width)})
	if err != nil {
		return err
	}
	if slices.ContainsFunc(out, func(v float32) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) }) {
		return ort.ErrNotNumbers
	}
	all := slices.Collect(slices.Chunk(out, r.width))
	for i, j := range batch {
		rows, starts := all[i*length:][:length], j.text.Starts
		inner := rows[r.opening:]
		copy(j.text.Rows[starts[j.first]:starts[j.last]], inner[starts[j.first]-starts[j.start]:])
		if j.start == 0 {
			j.text.Marks = slices.Concat(rows[:r.opening], inner[starts[j.end]:])
		}
	}
	return nil
}

// Close frees the model. No Read may be running.
func (r *Reader) Close() error {
	session := r.session
	if r.session = nil; session == nil {
		return nil
	}
	return session.Close()
}
