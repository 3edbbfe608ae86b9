package model

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"paperpipe/internal/model/compiled"
	"paperpipe/internal/model/network"
	"paperpipe/internal/model/ort"
	"paperpipe/internal/model/window"
)

var errNotLoaded = errors.New("it was opened for its name only")

// started is what every loaded model has.
type started struct {
	name, exactName string
	converted       *compiled.Weights // nil in fp32
}

// start makes ONNX Runtime and the weights ready and calls load, while it works out
// the model's identity. If that fails, it calls the closer that load returned.
func (c *checkpoint) start(ctx context.Context, o Options, load func() (closer func() error, err error)) (s started, err error) {
	if o.NameOnly {
		s.exactName, err = c.identity(ctx)
		if err == nil {
			s.name = nameIn(s.exactName, c.target.Precision)
		}
		return s, err
	}
	library, err := o.Library(ctx)
	if err != nil {
		return s, err
	}
	if err := ort.Load(library); err != nil {
		return s, err
	}
	var exactName string
	var group errgroup.Group
	group.Go(func() (err error) {
		exactName, err = c.identity(ctx)
		return err
	})
	var closer func() error
	converted, err := c.convert(ctx, o)
	if err == nil {
		closer, err = load()
	}
	if err != nil {
		_ = group.Wait() // it can only fail on the same files
		return s, errors.Join(err, converted.Close())
	}
	if err := group.Wait(); err != nil {
		return s, errors.Join(err, closer(), converted.Close())
	}
	return started{nameIn(exactName, c.target.Precision), exactName, converted}, nil
}

// convert points the graphs at their converted weights, if they have any.
func (c *checkpoint) convert(ctx context.Context, o Options) (*compiled.Weights, error) {
	if c.target.Precision == network.FP32 {
		return nil, nil
	}
	converted, err := c.target.Plan.Open(ctx, o.Threads, o.Log)
	switch {
	case err != nil:
		return nil, err
	case c.reader != nil:
		c.reader.Folder = converted.Folder
	case c.copier != nil:
		c.copier.Folder = converted.Folder
	default:
		c.network.Folder = converted.Folder
	}
	return converted, nil
}

// openReader loads the encoder, to read at most maxTokens of a text.
func (c *checkpoint) openReader(o Options, maxTokens int) (*window.Reader, error) {
	return window.New(c.reader, c.tokenizer, window.Options{
		Size: c.settings.MaxInputTokens, MaxTokens: maxTokens, Device: ort.Device(o.Device), Threads: o.Threads, Batch: o.Batch, Log: o.Log, Fault: o.fault,
	})
}
