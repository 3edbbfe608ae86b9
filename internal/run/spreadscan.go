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
	k.Open = func(_ context.Context, r *Run, settings S) (func(context.Context, *Run, sources.Portable) (Scanned, error), func(), error) {
		key, steps := plan(settings)
		steps, err := r.addSteps(key, steps, nil)
		return func(ctx context.Context, r *Run, p sources.Portable) (Scanned, error) {
			in, err := p.Input(r.sourceOptions(r.Fields))
			if err != nil {
				return Scanned{}, err
			}
			s := &scanner{run: r, input: in, steps: steps, workers: r.TaskWorkers(), meter: new(progress.Meter)}
			return s.scan(ctx, key)
		}, nil, err
	}
	return k
}

// Scan is Run.Scan, by the run's executor, with the user's steps after the job's own. Pipes are
// scanned here in any case, and so is everything under --limit, where each input waits for the last.
func (k ScanKind[S]) Scan(ctx context.Context, r *Run, settings S, own ...stages.Step) (scanned []Scanned, err error) {
	key, steps := k.plan(settings)
	if steps, err = r.addSteps(key, steps, own); err != nil {
		return nil, err
	}
	if r.Limit > 0 {
		scanned, err = r.Scan(ctx, key, steps...)
	} else {
		scanned, err = r.scanPhase(func(meter *progress.Meter) ([]Scanned, error) {
			return k.scanAll(ctx, r, settings, key, steps, meter)
		})
	}
	if err != nil {
		return nil, err
	}
	return scanned, r.CheckMinRecords()
}

func (k ScanKind[S]) scanAll(ctx context.Context, r *Run, settings S, key store.Key, steps []stages.Stage, meter *progress.Meter) ([]Scanned, error) {
	scanned := make([]Scanned, len(r.Sources))
	return scanned, k.Run(ctx, r, Tasks[S, sources.Portable, Scanned]{
		Count: len(scanned),
		Do: func(ctx context.Context, i, workers int) (err error) {
			s := &scanner{run: r, input: r.Sources[i], steps: steps, workers: workers, meter: meter}
			scanned[i], err = s.scan(ctx, key)
			return err
		},
		Shared: func() (S, error) { return settings, nil },
		Describe: func(i int) (sources.Portable, bool) {
			p, portable := r.Sources[i].Portable()
			if !portable || (scanner{run: r, input: r.Sources[i]}).isDone(key) {
				return p, false
			}
			r.logSource(r.Sources[i])
			return p, true
		},
		Receive: func(i int, result Scanned) {
			scanned[i] = result
			meter.Add(result.Bytes, int(result.Records))
		},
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
