package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"paperpipe/internal/model/tagging"
	"paperpipe/internal/model/window"
)

// maxEncodedTokens bounds what an Encoder reads of one text. BERT-base's vectors for as many take 48 MiB.
const maxEncodedTokens = 1 << 14

// Encoder is a loaded BERT or the like, which turns text into vectors. Several
// goroutines may use it at once, and share its threads.
type Encoder struct {
	started
	reader *window.Reader
}

// Vectors is an encoder's last layer for one text.
type Vectors window.Text

// OpenEncoder is Open for the encoder of a model of any family, or for a bare one such as bert-base-uncased.
func OpenEncoder(ctx context.Context, nameOrFolder string, o Options) (*Encoder, error) {
	if err := cmp.Or(o.Validate(), o.checkDevice()); err != nil {
		return nil, err
	}
	e, err := openEncoder(ctx, nameOrFolder, o.withDefaults())
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", nameOrFolder, err)
	}
	return e, nil
}

func openEncoder(ctx context.Context, nameOrFolder string, o Options) (*Encoder, error) {
	folder, err := locateToRun(ctx, nameOrFolder, checkEncoder, o.Log)
	if err != nil {
		return nil, err
	}
	c, err := loadEncoder(folder, o)
	if err != nil {
		return nil, err
	}
	e := new(Encoder)
	e.started, err = c.start(ctx, o, func() (closer func() error, err error) {
		e.reader, err = c.openReader(o, maxEncodedTokens)
		return e.Close, err
	})
	return e, err
}

// Name returns the model's name, "@", and a digest of its weights and settings.
func (e *Encoder) Name() string { return e.name }

// Encode returns the vectors of each text, given as words; tagging.Split makes
// those of a string. Short texts share batches, so give many phrases in one call.
func (e *Encoder) Encode(ctx context.Context, texts [][]tagging.Word) ([]Vectors, error) {
	if e.reader == nil {
		return nil, fmt.Errorf("model %s: %w", e.name, errNotLoaded)
	}
	read, err := e.reader.Read(ctx, texts)
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", e.name, err)
	}
	vectors := make([]Vectors, len(read))
	for i, text := range read {
		vectors[i] = Vectors(text)
	}
	return vectors, nil
}

// Close frees the model's memory.
func (e *Encoder) Close() error {
	if e.reader == nil {
		return nil
	}
	return errors.Join(e.reader.Close(), e.converted.Close())
}

// Span returns the rows of the words from start up to end, as far as they were read.
func (v Vectors) Span(start, end int) [][]float32 {
	words := len(v.Starts) - 1
	return v.Rows[v.Starts[min(start, words)]:v.Starts[min(end, words)]]
}

// Mean returns the mean of all rows, the marks' included, which is how
// sentence-transformers pools them. It is nil for a text without subwords.
func (v Vectors) Mean() []float32 {
	if len(v.Rows) == 0 {
		return nil
	}
	rows := slices.Concat(v.Marks, v.Rows)
	mean := make([]float32, len(rows[0]))
	for _, row := range rows {
		for i, x := range row {
			mean[i] += x / float32(len(rows))
		}
	}
	return mean
}
