// Package timing measures how long each stage of a stream works and how long it
// waits for the others. Times are by the clock, and summed over a stage's workers.
package timing

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"paperpipe/pipeline"
)

// Stage is the account of one stage, over all the tasks that have it.
type Stage struct {
	Name    string  `json:"name"`
	Busy    float64 `json:"busy_seconds"`
	Waiting float64 `json:"waiting_seconds"` // for an item, or for room to pass one on
	Steps   []Step  `json:"steps,omitempty"`
}

// Step is a part of a stage's busy time.
type Step struct {
	Name string  `json:"name"`
	Busy float64 `json:"busy_seconds"`
}

// Sheet collects the accounts. It is safe for concurrent use, and a nil Sheet keeps none.
type Sheet struct {
	mu     sync.Mutex
	stages []Stage
}

// Take returns the stages since the last call, in the order of their first items.
func (s *Sheet) Take() (stages []Stage) {
	if s != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		stages, s.stages = s.stages, nil
	}
	for i := range stages {
		round(&stages[i].Busy)
		round(&stages[i].Waiting)
		for j := range stages[i].Steps {
			round(&stages[i].Steps[j].Busy)
		}
	}
	return stages
}

func round(seconds *float64) { *seconds = math.Round(*seconds*1e6) / 1e6 }

func (s *Sheet) enter(name string, change func(*Stage)) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.stages, func(stage Stage) bool { return stage.Name == name })
	if i < 0 {
		i, s.stages = len(s.stages), append(s.stages, Stage{Name: name})
	}
	change(&s.stages[i])
}

func (s *Sheet) add(name string, busy, waiting time.Duration) {
	s.enter(name, func(stage *Stage) {
		stage.Busy, stage.Waiting = stage.Busy+busy.Seconds(), stage.Waiting+waiting.Seconds()
	})
}

// Since counts the time from start as work of a stage that is no part of a stream.
func (s *Sheet) Since(name string, start time.Time) { s.add(name, time.Since(start), 0) }

// From is pipeline.From, timed.
func From[T any](s *Sheet, name string, produce func(context.Context, func(T) error) error) pipeline.Stream[T] {
	return pipeline.From(func(ctx context.Context, emit func(T) error) error {
		s.add(name, 0, 0)
		resumed := time.Now()
		defer func() { s.Since(name, resumed) }()
		return produce(ctx, func(item T) error {
			made := time.Now()
			err := emit(item)
			busy := made.Sub(resumed)
			resumed = time.Now()
			s.add(name, busy, resumed.Sub(made))
			return err
		})
	})
}

// Map is pipeline.Map, timed from now to its last item. It is for a stream that is run at once, and once only.
func Map[In, Out any](s *Sheet, name string, from pipeline.Stream[In], workers int, stage pipeline.Stage[In, Out]) pipeline.Stream[Out] {
	// Each worker has a turn, which says when it was last busy.
	turns := make(chan time.Time, max(workers, 1))
	for range cap(turns) {
		turns <- time.Now()
	}
	at := &place{s, name}
	return pipeline.Map(from, workers, func(ctx context.Context, item In) (Out, error) {
		idle, start := <-turns, time.Now()
		s.add(name, 0, start.Sub(idle))
		defer func() {
			s.Since(name, start)
			turns <- time.Now()
		}()
		return stage(context.WithValue(ctx, placeKey{}, at), item)
	})
}

// Each is Stream.Each, with consume timed.
func Each[T any](ctx context.Context, s *Sheet, name string, from pipeline.Stream[T], consume func(T) error) error {
	idle := time.Now()
	return from.Each(ctx, func(item T) error {
		start := time.Now()
		err := consume(item)
		waiting := start.Sub(idle)
		idle = time.Now()
		s.add(name, idle.Sub(start), waiting)
		return err
	})
}

type (
	placeKey struct{}
	place    struct {
		sheet *Sheet
		stage string
	}
)

// Lap counts the time from start as a step of the Map whose stage was given ctx, if one was.
func Lap(ctx context.Context, name string, start time.Time) {
	at, ok := ctx.Value(placeKey{}).(*place)
	if !ok {
		return
	}
	busy := time.Since(start)
	at.sheet.enter(at.stage, func(stage *Stage) {
		i := slices.IndexFunc(stage.Steps, func(step Step) bool { return step.Name == name })
		if i < 0 {
			i, stage.Steps = len(stage.Steps), append(stage.Steps, Step{Name: name})
		}
		stage.Steps[i].Busy += busy.Seconds()
	})
}

// Named makes a step of a function that a timed stage calls.
func Named[In, Out any](name string, step pipeline.Stage[In, Out]) pipeline.Stage[In, Out] {
	return func(ctx context.Context, item In) (Out, error) {
		defer Lap(ctx, name, time.Now())
		return step(ctx, item)
	}
}

// Bottleneck returns the index of the stage that held the others up, or -1. That is the one that
// waited for the least share of its time, of those with a tenth or more of all the work.
func Bottleneck(stages []Stage) int {
	var total, most float64
	for _, s := range stages {
		total += s.Busy
	}
	found := -1
	for i, s := range stages {
		if share := s.Busy / (s.Busy + s.Waiting); s.Busy*10 >= total && share > most {
			found, most = i, share
		}
	}
	return found
}
