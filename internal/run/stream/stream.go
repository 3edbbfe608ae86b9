// Package stream answers each line of JSON Lines with its paper's keyphrases, as the lines arrive.
//
//	lines -> those that are waiting -> screen -> model -> an answer for each, in order
package stream

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"paperpipe/internal/run"
	"paperpipe/internal/storage/store"
	"paperpipe/paper"
	"paperpipe/sinks/report"
	"paperpipe/sources"
	"paperpipe/stages"
	"paperpipe/stages/keyphrase"
)

// batchSize is the most lines in a call of the model, unless it prefers more.
const batchSize = 32

// LoggedRejects is how many rejects a run without a folder logs: few, so that a caller who never reads the log is not blocked by it.
const LoggedRejects = 20

// Model is what a stream needs of a keyphrase.Model.
type Model interface {
	io.Closer
	Name() string
	Workers(available int) int
	PreferredBatch() int
	Predict(context.Context, paper.Batch) (keyphrase.Batch, error)
}

// Stream has all that answering takes.
type Stream struct {
	Run     *run.Run // for its id, limit, workers, log and counts
	Reading sources.Options
	Screen  []stages.Stage // each keeps or rejects a paper
	Model   Model
}

// Close frees the model.
func (s *Stream) Close() {
	_ = s.Model.Close()
	s.Run.Close()
}

// Serve answers until in ends. It leaves a goroutine reading in if it stops sooner.
func (s *Stream) Serve(ctx context.Context, in io.Reader, out io.Writer) (*report.Result, error) {
	if err := s.serve(ctx, in, out); err != nil {
		return nil, err
	}
	if n := s.Run.Metrics.Records; 100*(n.Rejected["malformed"]+n.Rejected["too_large"]) > n.Read {
		s.Run.Partial(fmt.Sprintf("over 1%% of the %d lines are malformed; their answers say why", n.Read))
	}
	return s.Run.Finish(store.Change{})
}

func (s *Stream) serve(ctx context.Context, in io.Reader, out io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	lanes, size := s.Model.Workers(s.Run.StageWorkers(1)), max(batchSize, s.Model.PreferredBatch())
	lines := make(chan line, lanes*size)
	var readErr error
	go func() {
		defer close(lines)
		readErr = s.read(ctx, in, lines)
	}()

	buffer := bufio.NewWriter(out)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	for {
		waiting := take(ctx, lines)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if len(waiting) == 0 {
			return readErr
		}
		var group errgroup.Group
		for batch := range slices.Chunk(waiting, (len(waiting)+lanes-1)/lanes) {
			group.Go(func() error { return s.answer(ctx, batch) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
		for i := range waiting {
			s.count(waiting[i].reject)
			if err := encoder.Encode(s.printed(&waiting[i])); err != nil {
				return err
			}
		}
		if err := buffer.Flush(); err != nil {
			return err
		}
	}
}

func (s *Stream) read(ctx context.Context, in io.Reader, lines chan<- line) error {
	var records int64
	for b, err := range sources.ReadLines(in, s.Reading) {
		if err != nil {
			return err
		}
		l := lineOf(b)
		select {
		case lines <- l:
		case <-ctx.Done():
			return nil
		}
		if l.reject == nil || l.reject.Reason != reasonBlank {
			if records++; records == s.Run.Limit {
				break
			}
		}
	}
	return nil
}

// take waits for a line, and returns it with those that have arrived since.
func take(ctx context.Context, lines <-chan line) (waiting []line) {
	select {
	case l, open := <-lines:
		if !open {
			return nil
		}
		waiting = append(waiting, l)
	case <-ctx.Done():
		return nil
	}
	for range min(len(lines), cap(lines)-1) {
		waiting = append(waiting, <-lines)
	}
	return waiting
}

// answer gives each line that has no reject a result or a reject.
func (s *Stream) answer(ctx context.Context, lines []line) error {
	var due []*line
	for i := range lines {
		if err := lines[i].screen(ctx, s.Screen); err != nil {
			return err
		}
		if lines[i].reject == nil {
			due = append(due, &lines[i])
		}
	}
	if len(due) == 0 || s.predict(ctx, due...) == nil {
		return nil
	}
	// One paper that the model fails on must not cost the others their answers.
	for _, l := range due {
		if err := s.predict(ctx, l); err != nil {
			l.reject = new(l.result.Paper.Reject(reasonFailed, fmt.Sprintf("%s fails on it: %v", s.Model.Name(), err)))
		}
	}
	return context.Cause(ctx)
}

func (s *Stream) predict(ctx context.Context, lines ...*line) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	var b paper.Batch
	for _, l := range lines {
		b.Papers = append(b.Papers, l.result.Paper)
	}
	predicted, err := s.Model.Predict(ctx, b)
	for i := range predicted.Results {
		lines[i].result = predicted.Results[i]
	}
	return err
}

func (s *Stream) count(r *paper.Reject) {
	records := &s.Run.Metrics.Records
	switch {
	case r == nil:
		records.Kept++
	case r.Reason == reasonBlank:
		return
	default:
		if records.Rejected[r.Reason]++; records.TotalRejected() <= LoggedRejects {
			s.Run.Log.Warn("rejected "+run.Place(r.SourceFile, r.SourceLine), "id", r.ID, "reason", r.Reason, "detail", r.Detail)
		}
	}
	records.Read++
}
