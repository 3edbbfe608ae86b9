package jobs

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"paperpipe/internal/store"
	"paperpipe/internal/vfs"
)

// Executor has workers on other machines do tasks.
type Executor interface {
	// Execute has Worker.Do called for each task of a batch until it succeeds. It
	// returns when all have, or one has failed for good, or ctx ends.
	Execute(ctx context.Context, b Batch) error
}

// Batch names the tasks of one phase of a run. What they are, and what comes of
// them, passes through notes in the output, so that the executor carries little.
type Batch struct {
	FormatVersion int
	Job, Kind, ID string
	Output        string
	Tasks         int
	// Key opens the notes, which may hold signed links. Neither the executor's
	// history nor the output shows a link by itself, and the notes end with the run.
	Key []byte
}

// BatchVersion numbers a Batch and its notes.
const BatchVersion = 1

const (
	pageTasks = 64 // in one note
	pollEvery = 250 * time.Millisecond
)

func (b Batch) planNote() string           { return b.ID + ".plan" }
func (b Batch) pageNote(task int) string   { return fmt.Sprint(b.ID, ".tasks-", task/pageTasks) }
func (b Batch) resultNote(task int) string { return fmt.Sprint(b.ID, ".result-", task) }

// plan is what the tasks of a batch have in common.
type plan[S any] struct {
	Fields         map[string]string
	Seed           uint64
	SegmentRecords int
	Shared         S
}

type outcome[R any] struct {
	Result R
	Usage  store.Usage
}

// Kind is a kind of task that a worker can do. S is what a batch's tasks share,
// T is one of them and R its result; all three travel as JSON.
type Kind[S, T, R any] struct {
	Name string
	// Open prepares a worker for a batch. Its run has no Store. close may be nil.
	Open func(ctx context.Context, r *Run, shared S) (do func(context.Context, *Run, T) (R, error), close func(), err error)
}

// Spread has the run's Executor do n tasks, and passes their results to done in
// order as they come. If it is cut short, it passes on those that have come.
func (k Kind[S, T, R]) Spread(ctx context.Context, r *Run, shared S, n int, task func(i int) (T, error), done func(i int, result R) error) error {
	if n == 0 {
		return nil
	}
	b := Batch{FormatVersion: BatchVersion, Job: r.Metrics.Job, Kind: k.Name, ID: strings.ToLower(rand.Text()[:16]), Tasks: n, Key: make([]byte, 32)}
	_, _ = rand.Read(b.Key)
	var err error
	if b.Output, err = vfs.Portable(r.Output); err != nil {
		return err
	}
	for first := 0; first < n; first += pageTasks {
		page := make([]T, min(pageTasks, n-first))
		for i := range page {
			if page[i], err = task(first + i); err != nil {
				return err
			}
		}
		if err := errors.Join(b.post(r.Store, b.pageNote(first), page), context.Cause(ctx)); err != nil {
			return err
		}
	}
	if err := b.post(r.Store, b.planNote(), plan[S]{r.Fields, r.Seed, r.SegmentRecords, shared}); err != nil {
		return err
	}
	// From then on, a worker that is still at it seals nothing.
	defer func() { _ = r.Store.Retract(b.planNote()) }()

	return b.follow(ctx, r.Executor, func(i int) (bool, error) {
		var o outcome[R]
		found, err := b.receive(r.Store, b.resultNote(i), &o)
		if !found || err != nil {
			return false, err
		}
		r.Store.Absorb(o.Usage)
		return true, done(i, o.Result)
	})
}

// A folder that is shared over a network may show a new file this late.
const sharedFolderLag = 2 * time.Minute

// follow executes the batch, and calls take on each task until it finds its result.
func (b Batch) follow(ctx context.Context, e Executor, take func(task int) (bool, error)) error {
	ctx, cancel := context.WithCancel(ctx)
	var failure error
	ended := make(chan struct{})
	go func() { defer close(ended); failure = e.Execute(ctx, b) }()
	defer func() { cancel(); <-ended }()

	running, giveUp := ended, (<-chan time.Time)(nil)
	for next := 0; next < b.Tasks; {
		if found, err := take(next); err != nil {
			return err
		} else if found {
			next++
			continue
		}
		select {
		case <-time.After(pollEvery):
		case <-giveUp:
			return fmt.Errorf("task %d is done but its result is not in %s; the workers must see the same output as this machine", next, vfs.Display(b.Output))
		case <-running:
			if running, giveUp = nil, time.After(sharedFolderLag); failure != nil {
				return errors.Join(failure, b.glean(next, take))
			}
		}
		if running == nil && ctx.Err() != nil {
			return errors.Join(context.Cause(ctx), b.glean(next, take))
		}
	}
	<-ended // so that the executor shows the batch as done, not cancelled
	return nil
}

// glean takes the results that have come, from some task on.
func (b Batch) glean(from int, take func(task int) (bool, error)) error {
	notes, err := vfs.ReadDir(store.NotePath(b.Output, ""))
	posted := map[string]bool{}
	for _, note := range notes {
		posted[vfs.Base(note.Path)] = true
	}
	for i := from; i < b.Tasks && err == nil; i++ {
		if posted[b.resultNote(i)] {
			_, err = take(i)
		}
	}
	return err
}

func (b Batch) cipher() (cipher.AEAD, error) {
	block, err := aes.NewCipher(b.Key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func (b Batch) post(s *store.Store, name string, value any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	c, err := b.cipher()
	if err != nil {
		return err
	}
	return s.Post(name, c.Seal(nil, nil, encoded, []byte(name)))
}

func (b Batch) receive(s *store.Store, name string, value any) (found bool, err error) {
	sealed, err := s.Receive(name)
	if sealed == nil || err != nil {
		return false, err
	}
	c, err := b.cipher()
	if err != nil {
		return false, err
	}
	encoded, err := c.Open(nil, nil, sealed, []byte(name))
	if err != nil {
		return false, fmt.Errorf("the note %s is damaged: %w", name, err)
	}
	return true, json.Unmarshal(encoded, value)
}
