package nightly

import (
	"context"

	"paperpipe/internal/run"
	"paperpipe/internal/run/stream"
	"paperpipe/sources"
)

// OpenStream loads the model of a run that answers lines and stores nothing. The caller must Close the stream.
func OpenStream(ctx context.Context, o Options) (*stream.Stream, error) {
	if err := o.check(); err != nil {
		return nil, run.UsageError{Err: err}
	}
	o.Inputs = nil // the stream reads for itself
	r, err := run.Start(ctx, "keyphrase", o.Options)
	if err != nil {
		return nil, err
	}
	model, err := o.Open(ctx, r)
	if err != nil {
		r.Close()
		return nil, err
	}
	r.Metrics.RunID = newRunID(r.Metrics.StartedAt)
	return &stream.Stream{
		Run: r, Model: model, Reading: sources.Options{Fields: o.Fields, Encoding: o.Encoding},
		Screen: o.screen(),
	}, nil
}
