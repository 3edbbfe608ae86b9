// Package store keeps an output folder whole through crashes and reruns.
//
// A job does its work as tasks. A task writes files under _work and then a
// receipt, which a later run finds and so skips the task. Nothing has a final
// name until the job publishes it with a commit. The invariants:
//
//  1. A file is synced before a receipt or a commit record names it.
//  2. A commit record is durable before the first of its changes is made, and
//     Open finishes an unapplied commit before anything else happens.
//  3. Only files that the manifest lists, and the folder's three summaries, are
//     ever replaced or removed.
//  4. One process holds the folder: on disk by a lock that dies with it, in a
//     bucket by a lease. Workers only add work files and receipts.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"paperpipe/internal/storage/vfs"
)

// WorkVersion numbers the layout of _work: receipts, commit records and digests.
const WorkVersion = 1

// ErrLocked means that another run holds the folder.
var ErrLocked = errors.New("another run holds this output folder; wait for it or choose another --output")

const (
	workDir     = "_work"
	lockFile    = "_work/lock"
	filesDir    = "_work/files"
	receiptsDir = "_work/receipts"
	commitsDir  = "_work/commits"
	tempDir     = "_work/tmp"

	stagingDir   = "_pipeline_commit" // on disk, while a commit is applied
	stagedRecord = stagingDir + "/record.json"
)

// Options say how to open a folder.
type Options struct {
	Job string // a folder belongs to one kind of job
	Log *slog.Logger
	// Lease is how long a bucket stays held by a run that has fallen silent; DefaultLease if zero.
	Lease time.Duration
	// Interrupt, if set, ends the wait for such a run's lease when it is closed.
	Interrupt <-chan struct{}
	// Fault, if set, is asked before each change to the disk and can fail it.
	Fault func(op, path string) error
}

// medium makes the changes that a disk and a bucket make differently. Names are
// slash-separated and relative to the folder.
type medium interface {
	// acquire takes the folder and empties its tempDir, and release undoes both.
	acquire(o Options) error
	release() error
	held() error // fails if the folder has been lost to another run
	// fence stops any earlier holder from committing, and may use up a commit's number to do so.
	// It returns vfs.ErrChanged if that holder has just used the number.
	fence(number int, c commit) (used bool, err error)

	keep(w *Writer, name string) error // makes a work file of w
	flush() error                      // makes the kept files durable
	load(name string) (content []byte, version string, err error)
	// put writes a small file. It returns vfs.ErrChanged if another process got there first.
	put(name string, content []byte, c vfs.Condition) error

	record(number int, c commit) error
	apply(number int, c commit) error // any prefix of it can be repeated
	// sweep deletes the files of a folder that are not live.
	sweep(dir string, live map[string]bool) error
}

// Store is an output folder that this process holds. Tasks may run in parallel;
// Publish and Prune are for the coordinator, between them.
type Store struct {
	root     string
	medium   medium
	disk     disk         // where files are written first: the folder, or the scratch
	scratch  *vfs.Scratch // nil on disk
	shared   bool         // whether another process may be doing the same task
	wanted   func() error // if set, is asked before a task is sealed
	job      string
	log      *slog.Logger
	digests  *digests
	manifest *Manifest       // nil until the first commit
	files    map[string]File // what is published, by path
	commits  int
	broken   error // why the last commit is in doubt

	mu     sync.Mutex
	live   map[string]bool // receipts and work files of this run's tasks
	counts TaskCounts
	tables map[string]map[string]vfs.Info // a bucket's listings since the last commit, by key
}

// TaskCounts says how much of a run was new work.
type TaskCounts struct {
	Run    int `json:"run"`
	Reused int `json:"reused"`
}

// TempDir returns the folder for scratch files of a run into dir, which is on
// disk. It exists while the store is open, and is emptied after a crash.
func TempDir(dir string) string { return filepath.Join(dir, filepath.FromSlash(tempDir)) }

// Open takes the folder, making it if need be, and finishes what a crash left undone.
func Open(dir string, o Options) (*Store, error) {
	s, err := newStore(dir, o, false)
	if err != nil {
		return nil, err
	}
	// Refuse someone else's folder before leaving anything in it.
	if _, err = s.readOwnManifest(); err == nil {
		err = s.medium.acquire(o)
	}
	if err == nil {
		if err = s.recover(); err != nil {
			_ = s.medium.release()
		}
	}
	if err != nil {
		_ = s.scratch.Close()
		return nil, fmt.Errorf("%s: %w", vfs.Display(dir), err)
	}
	return s, nil
}

func newStore(dir string, o Options, worker bool) (s *Store, err error) {
	s = &Store{root: dir, disk: disk{dir, o.Fault}, shared: worker, job: o.Job, log: o.Log, live: map[string]bool{}}
	if !vfs.IsURL(dir) {
		s.medium = &folder{disk: s.disk, shared: worker}
		return s, nil
	}
	if s.scratch, err = vfs.NewScratch(); err != nil {
		return nil, err
	}
	s.disk.root, s.medium, s.shared = s.scratch.Dir, &bucket{root: dir}, true
	if err := os.MkdirAll(s.disk.path(tempDir), 0o700); err != nil {
		return nil, errors.Join(err, s.scratch.Close())
	}
	return s, nil
}

func (s *Store) path(name string) string { return vfs.Join(s.root, name) }

func (s *Store) exists(name string) (bool, error) {
	if s.scratch == nil {
		return s.disk.exists(name), nil
	}
	return vfs.Exists(s.path(name))
}

// readOwnManifest returns nil if there is no manifest, and an error if it is another job's.
func (s *Store) readOwnManifest() (*Manifest, error) {
	m, err := ReadManifest(s.root)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		err = s.checkJob(m.Job)
	}
	return m, err
}

func (s *Store) checkJob(job string) error {
	if job != s.job {
		return fmt.Errorf("this folder holds the output of `pipeline run %s`; choose another --output", job)
	}
	return nil
}

func (s *Store) adopt(m *Manifest) {
	s.manifest, s.files, s.tables = m, map[string]File{}, map[string]map[string]vfs.Info{}
	if m != nil {
		for _, f := range m.Files {
			s.files[f.Path] = f
		}
	}
}

func notOurs(path string) error {
	return fmt.Errorf("%s is in the way and pipeline did not write it; move it or choose another --output", path)
}

// Close releases the folder.
func (s *Store) Close() error {
	s.SaveDigests()
	return errors.Join(s.medium.release(), s.scratch.Close())
}

// Manifest returns what is published: an empty manifest for a new folder.
func (s *Store) Manifest() Manifest {
	if s.manifest == nil {
		return Manifest{}
	}
	return *s.manifest
}

// Published returns the manifest's entry for a path.
func (s *Store) Published(path string) (File, bool) {
	f, ok := s.files[path]
	return f, ok
}

// Path returns where a task's file or a published file can be read now, with package vfs.
func (s *Store) Path(f File) string {
	if f.Work == "" {
		return s.path(f.Path)
	}
	if f.Path != "" {
		// After an error, opening the work file will report it.
		if found, err := s.exists(f.Work); err == nil && !found {
			return s.path(f.Path)
		}
	}
	return s.path(f.Work)
}

// Tasks counts the tasks so far.
func (s *Store) Tasks() TaskCounts {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.counts
}

// Prune deletes the receipts and work files that no task of this run used.
// Call it after the last commit.
func (s *Store) Prune() error {
	// Receipts go first, so that no later run can come to rely on a file that is about to go.
	if err := s.medium.sweep(receiptsDir, s.live); err != nil {
		return err
	}
	return s.medium.sweep(filesDir, s.live)
}
