package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/vfs"
)

// ErrNoBatch means that a task's run has ended, or that its output is out of the worker's sight.
var ErrNoBatch = errors.New("either its run has ended, or this worker does not see the same output")

// Served is any Kind.
type Served interface {
	name() string
	serve(ctx context.Context, r *Run, shared json.RawMessage) (do rawTask, close func(), err error)
}

type rawTask func(context.Context, *Run, json.RawMessage) (any, error)

func (k Kind[S, T, R]) name() string { return k.Name }

func (k Kind[S, T, R]) serve(ctx context.Context, r *Run, encoded json.RawMessage) (rawTask, func(), error) {
	var shared S
	if err := json.Unmarshal(encoded, &shared); err != nil {
		return nil, nil, err
	}
	do, closeKind, err := k.Open(ctx, r, shared)
	return func(ctx context.Context, r *Run, encoded json.RawMessage) (any, error) {
		var task T
		if err := json.Unmarshal(encoded, &task); err != nil {
			return nil, err
		}
		return do(ctx, r, task)
	}, closeKind, err
}

// Worker does the tasks of other machines' runs. It is safe for concurrent use.
type Worker struct {
	Options Options // Workers, Memory and Console count
	Kinds   []Served
	Tasks   int // how many it is given at once; TasksAtOnce if zero

	mu       sync.Mutex
	sessions map[string]*session // by batch
}

// TasksAtOnce returns how many tasks the worker should be given at once.
func (w *Worker) TasksAtOnce() int {
	if w.Tasks > 0 {
		return w.Tasks
	}
	return w.Options.tasksAtOnce()
}

// session is what a worker keeps between the tasks of one batch, such as a loaded model.
type session struct {
	users int         // guarded by the worker
	idle  *time.Timer // likewise

	mu      sync.Mutex
	run     *Run
	guest   *store.Guest
	do      rawTask
	closers []func()
}

const idleSession = 30 * time.Second

// Do does one task of a batch. Any number of attempts at it may run, and end in any order.
func (w *Worker) Do(ctx context.Context, b Batch, task, attempt int) error {
	if b.FormatVersion != BatchVersion {
		return fmt.Errorf("the task has format version %d and this worker reads %d; run one build everywhere", b.FormatVersion, BatchVersion)
	}
	if done, err := vfs.Exists(store.NotePath(b.Output, b.resultNote(task))); done || err != nil {
		return err
	}
	s := w.enter(b.ID)
	defer w.leave(s)
	if err := s.open(ctx, w, b); err != nil {
		return err
	}
	wanted := func() error {
		found, err := vfs.Exists(store.NotePath(b.Output, b.planNote()))
		if err == nil && !found {
			err = b.missing()
		}
		return errors.Join(err, context.Cause(ctx))
	}
	r := *s.run
	r.ctx, r.Store, r.Attempt = ctx, s.guest.Store(wanted), attempt
	var page []json.RawMessage
	if err := b.receive(r.Store, b.pageNote(task), &page); err != nil {
		return err
	}
	if err := wanted(); err != nil {
		return err
	}
	result, err := s.do(ctx, &r, page[task%pageTasks])
	if err == nil {
		err = wanted()
	}
	if err != nil {
		return err
	}
	return b.post(r.Store, b.resultNote(task), outcome[any]{result, r.Store.Usage()})
}

func (b Batch) missing() error {
	return fmt.Errorf("the task is not in %s: %w", vfs.Display(b.Output), ErrNoBatch)
}

func (s *session) open(ctx context.Context, w *Worker, b Batch) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.do != nil {
		return nil
	}
	defer func() {
		if err != nil {
			s.close()
		}
	}()
	i := slices.IndexFunc(w.Kinds, func(k Served) bool { return k.name() == b.Kind })
	if i < 0 {
		return fmt.Errorf("this worker does not know tasks of the kind %q; run one build everywhere", b.Kind)
	}
	r := &Run{Options: w.Options, Log: w.Options.Console.Logger(), ctx: ctx, atOnce: w.TasksAtOnce()}
	r.Output, r.Metrics.Job = b.Output, b.Job
	if r.scratch, err = vfs.NewScratch(); err != nil {
		return err
	}
	s.closers = append(s.closers, r.Close)
	guest, err := store.Visit(b.Output, store.Options{Job: b.Job, Log: r.Log})
	if err != nil {
		return err
	}
	s.closers = append(s.closers, func() { _ = guest.Close() })

	var p plan[json.RawMessage]
	if err := b.receive(guest.Store(nil), b.planNote(), &p); err != nil {
		return err
	}
	r.Fields, r.Seed, r.SegmentRecords = p.Fields, p.Seed, p.SegmentRecords
	r.Encoding, r.RecordList = p.Encoding, p.RecordList
	do, closeKind, err := w.Kinds[i].serve(ctx, r, p.Shared)
	if err != nil {
		return err
	}
	if closeKind != nil {
		s.closers = append(s.closers, closeKind)
	}
	s.run, s.guest, s.do = r, guest, do
	return nil
}

func (s *session) close() {
	for _, free := range slices.Backward(s.closers) {
		free()
	}
	s.closers = nil
}

func (w *Worker) enter(batch string) *session {
	w.mu.Lock()
	defer w.mu.Unlock()
	s := w.sessions[batch]
	if s == nil {
		w.closeIdle() // so that two models are in memory only if both are in use
		if s = new(session); w.sessions == nil {
			w.sessions = map[string]*session{}
		}
		w.sessions[batch] = s
	}
	if s.users++; s.idle != nil {
		s.idle.Stop()
	}
	return s
}

func (w *Worker) leave(s *session) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if s.users--; s.users == 0 {
		s.idle = time.AfterFunc(idleSession, w.Rest)
	}
}

// Rest frees what the worker holds for batches that it is not working on.
func (w *Worker) Rest() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closeIdle()
}

func (w *Worker) closeIdle() {
	for batch, s := range w.sessions {
		if s.users == 0 {
			s.idle.Stop()
			s.close()
			delete(w.sessions, batch)
		}
	}
}
