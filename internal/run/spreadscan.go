package run

import (
	"context"

	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/store"
	"paperpipe/sources"
	"paperpipe/stages"
)

// ScanKind is a job's scan, in a form that a worker can make from the job's settings.
type ScanKind[S any] struct {
	Kind[S, sources.Portable, Scanned]
	plan func(S) (store.Key, []stages.Stage)
}

// NewScanKind takes a function that returns the arguments of Run.Scan.
func NewScanKind[S any](name string, plan func(S) (store.Key, []stages.Stage)) ScanKind[S] {
	k := ScanKind[S]{plan: plan}
	k.Name = name
	k.Open = func(_ context.Context, _ *Run, settings S) (func(context.Context, *Run, sources.Portable) (Scanned, error), func(), error) {
		key, steps := plan(settings)
		return func(ctx context.Context, r *Run, p sources.Portable) (Scanned, error) {
			in, err := p.Input(r.sourceOptions(r.Fields))
			if err != nil {
				return Scanned{}, err
			}
			s := &scanner{run: r, input: in, steps: steps, workers: r.TaskWorkers(), meter: new(progress.Meter)}
			return s.scan(ctx, key)
		}, nil, nil
	}
	return k
}

// Scan is Run.Scan, by the run's Executor if it has one. Pipes are scanned here
// all the same, and so is everything under --limit, where each input waits for the last.
func (k ScanKind[S]) Scan(ctx context.Context, r *Run, settings S) ([]Scanned, error) {
	key, steps := k.plan(settings)
	if r.Executor == nil || r.Limit > 0 {
		return r.Scan(ctx, key, steps...)
	}
	return r.scanPhase(func(meter *progress.Meter) ([]Scanned, error) {
		scanned, here := make([]Scanned, len(r.Sources)), make([]bool, len(r.Sources))
		err := r.Parallel(ctx, len(scanned), func(ctx context.Context, i, workers int) (err error) {
			s := &scanner{run: r, input: r.Sources[i], steps: steps, workers: workers, meter: meter}
			if _, portable := s.input.Portable(); !portable || s.isDone(key) {
				scanned[i], err = s.scan(ctx, key)
				here[i] = true
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		var left []int
		for i := range here {
			if !here[i] {
				r.logSource(r.Sources[i])
				left = append(left, i)
			}
		}
		task := func(i int) (sources.Portable, error) {
			p, _ := r.Sources[left[i]].Portable()
			return p, nil
		}
		return scanned, k.Spread(ctx, r, settings, len(left), task, func(i int, result Scanned) error {
			scanned[left[i]] = result
			meter.Add(result.Bytes, int(result.Records))
			return nil
		})
	})
}

// isDone reports, without reading the input, whether receipts cover all of it.
func (s scanner) isDone(settings store.Key) bool {
	for _, file := range s.input.Files {
		if !s.run.Store.KnowsDigest(file) {
			return false
		}
	}
	if _, err := s.describe(settings); err != nil {
		return false
	}
	for {
		var segment Segment
		if !s.nextTask().Peek(&segment) || segment.Damage != "" {
			return false
		}
		if s.segments = append(s.segments, &segment); segment.Last {
			return true
		}
	}
}
