package run

import (
	"cmp"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/vfs"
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
	pollEvery = 500 * time.Millisecond
)

func (b Batch) planNote() string           { return b.ID + ".plan" }
func (b Batch) pageNote(task int) string   { return fmt.Sprint(b.ID, ".tasks-", task/pageTasks) }
func (b Batch) resultNote(task int) string { return fmt.Sprint(b.ID, ".result-", task) }

// plan is what the tasks of a batch have in common.
type plan[S any] struct {
	Fields               map[string]string
	Encoding, RecordList string
	Seed                 uint64
	SegmentRecords       int
	Shared               S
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

// Spread has the run's Executor do n tasks, and passes their results to done
// as they come, in any order. If it is cut short, it passes on those that have come.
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
	if err := b.post(r.Store, b.planNote(), plan[S]{r.Fields, r.Encoding, r.RecordList, r.Seed, r.SegmentRecords, shared}); err != nil {
		return err
	}
	// From then on, a worker that is still at it seals nothing.
	defer func() { _ = r.Store.Retract(b.planNote()) }()

	return b.follow(ctx, r, func(i int) error {
		var o outcome[R]
		if err := b.receive(r.Store, b.resultNote(i), &o); err != nil {
			return err
		}
		r.Store.Absorb(o.Usage)
		return done(i, o.Result)
	})
}

// A folder that is shared over a network may show a new file this late.
const sharedFolderLag = 2 * time.Minute

// follow executes the batch, and calls take on each task once its result is there.
func (b Batch) follow(ctx context.Context, r *Run, take func(task int) error) error {
	ctx, cancel := context.WithCancel(ctx)
	var failure error
	ended := make(chan struct{})
	go func() { defer close(ended); failure = r.Executor.Execute(ctx, b) }()
	defer func() { cancel(); <-ended }()

	left := make(map[string]int, b.Tasks)
	for i := range b.Tasks {
		left[b.resultNote(i)] = i
	}
	var endedAt time.Time
	for running, pause := ended, pollEvery; ; {
		select {
		case <-time.After(pause):
		case <-running:
			running, endedAt = nil, time.Now()
		}
		start := time.Now()
		notes, err := vfs.ReadDir(store.NotePath(b.Output, ""))
		pause = max(pollEvery, 2*min(time.Since(start), 10*time.Second))
		for i := 0; i < len(notes) && err == nil; i++ {
			name := vfs.Base(notes[i].Path)
			if task, due := left[name]; due {
				delete(left, name)
				err = take(task)
			}
		}
		switch {
		case err != nil:
			return err
		case len(left) == 0:
			<-ended // so that the executor shows the batch as done, not as stopped
			return nil
		case running != nil:
		case failure != nil || ctx.Err() != nil:
			return cmp.Or(context.Cause(ctx), r.Store.Lost(), failure)
		case time.Since(endedAt) > sharedFolderLag:
			return fmt.Errorf("the results of %d finished tasks are not in %s; the workers must see the same output as this machine", len(left), vfs.Display(b.Output))
		}
	}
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

func (b Batch) receive(s *store.Store, name string, value any) error {
	sealed, err := s.Receive(name)
	if errors.Is(err, fs.ErrNotExist) {
		return b.missing()
	} else if err != nil {
		return err
	}
	c, err := b.cipher()
	if err != nil {
		return err
	}
	encoded, err := c.Open(nil, nil, sealed, []byte(name))
	if err != nil {
		return fmt.Errorf("the note %s is damaged: %w", name, err)
	}
	return json.Unmarshal(encoded, value)
}
