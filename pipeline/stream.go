package pipeline

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
)

// A Stage turns one item into another. With more than one worker it is called
// from several goroutines at once.
type Stage[In, Out any] func(ctx context.Context, item In) (Out, error)

// A Stream is a source and the stages after it. It can be run more than once
// if its source can.
type Stream[T any] struct {
	start func(ctx context.Context, running *sync.WaitGroup) queue[T]
}

// Order is kept by passing promises instead of values. A stage puts an empty
// promise for each item on its queue, in order, and a worker fills it in later.
// The reader takes promises off the queue and waits for each in turn. The
// queue's capacity is what bounds the items in flight.
type (
	queue[T any]   chan promise[T]
	promise[T any] chan outcome[T] // buffered, so filling it never blocks
)

type outcome[T any] struct {
	item T
	err  error
}

// From returns a stream of the items that produce emits. emit blocks while the
// stream is full and fails once the run is over; produce should then return.
func From[T any](produce func(ctx context.Context, emit func(T) error) error) Stream[T] {
	return Stream[T]{func(ctx context.Context, running *sync.WaitGroup) queue[T] {
		out := make(queue[T], 1)
		running.Go(func() {
			defer close(out)
			emit := func(item T) error { return out.put(ctx, outcome[T]{item: item}) }
			if err := guard(func() error { return produce(ctx, emit) }); err != nil {
				_ = out.put(ctx, outcome[T]{err: err}) // fails only when nobody is left to tell
			}
		})
		return out
	}}
}

// Map returns a stream of stage's results, computed by the given number of
// workers (at least one).
func Map[In, Out any](from Stream[In], workers int, stage Stage[In, Out]) Stream[Out] {
	workers = max(workers, 1)
	return Stream[Out]{func(ctx context.Context, running *sync.WaitGroup) queue[Out] {
		in := from.start(ctx, running)
		out := make(queue[Out], workers)
		jobs := make(chan func())
		for range workers {
			running.Go(func() {
				for job := range jobs {
					job()
				}
			})
		}
		running.Go(func() {
			defer close(out)
			defer close(jobs)
			err := in.each(ctx, func(item In) error {
				p := make(promise[Out], 1)
				if err := send(ctx, out, p); err != nil {
					return err
				}
				return send(ctx, jobs, func() {
					var o outcome[Out]
					o.err = guard(func() (err error) { o.item, err = stage(ctx, item); return err })
					p <- o
				})
			})
			if err != nil {
				_ = out.put(ctx, outcome[Out]{err: err})
			}
		})
		return out
	}}
}

// Then is [Map] for a stage that keeps the item's type.
func (s Stream[T]) Then(workers int, stage Stage[T, T]) Stream[T] {
	return Map(s, workers, stage)
}

// Each runs the stream and calls consume on every item, in order, on the
// caller's goroutine. It returns the first error in stream order, or the cause
// of ctx's end.
func (s Stream[T]) Each(ctx context.Context, consume func(T) error) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return s.start(ctx, &running).each(ctx, consume)
}

func (q queue[T]) put(ctx context.Context, o outcome[T]) error {
	p := make(promise[T], 1)
	p <- o
	return send(ctx, q, p)
}

func (q queue[T]) each(ctx context.Context, visit func(T) error) error {
	for p := range q {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case o := <-p:
			if o.err != nil {
				return o.err
			}
			if err := visit(o.item); err != nil {
				return err
			}
		}
	}
	// A queue also closes when its writer is cancelled, which must not pass for the end.
	return context.Cause(ctx)
}

func send[T any](ctx context.Context, to chan T, value T) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	select {
	case to <- value:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// guard turns a panic into an error, so that it reaches the caller of Each.
func guard(f func() error) (err error) {
	defer func() {
		if v := recover(); v != nil {
			err = fmt.Errorf("panic: %v\n%s", v, debug.Stack())
		}
	}()
	return f()
}
