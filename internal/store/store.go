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
//  4. One process holds the folder, by a lock that dies with it.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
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
)

// Options say how to open a folder.
type Options struct {
	Job string // a folder belongs to one kind of job
	Log *slog.Logger
	// Fault, if set, is asked before each change to the disk and can fail it.
	Fault func(op, path string) error
}

// Store is an output folder that this process holds. Tasks may run in parallel;
// Publish and Prune are for the coordinator, between them.
type Store struct {
	disk     disk
	job      string
	log      *slog.Logger
	lock     *flock.Flock
	digests  *digests
	manifest *Manifest       // nil until the first commit
	files    map[string]File // what is published, by path
	commits  int

	mu     sync.Mutex
	live   map[string]bool // receipts and work files of this run's tasks
	counts TaskCounts
}

// TaskCounts says how much of a run was new work.
type TaskCounts struct {
	Run    int `json:"run"`
	Reused int `json:"reused"`
}

// TempDir returns the folder for scratch files of a run into dir. It exists
// while the store is open, and is emptied after a crash.
func TempDir(dir string) string { return filepath.Join(dir, filepath.FromSlash(tempDir)) }

// Open takes the folder, making it if need be, and finishes what a crash left undone.
func Open(dir string, o Options) (*Store, error) {
	s := &Store{disk: disk{dir, o.Fault}, job: o.Job, log: o.Log, live: map[string]bool{}}
	if err := s.acquire(); err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	if err := s.recover(); err != nil {
		_ = s.lock.Close()
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return s, nil
}

func (s *Store) acquire() error {
	// Refuse someone else's folder before leaving anything in it.
	if _, err := s.readOwnManifest(); err != nil {
		return err
	}
	if entries, _ := os.ReadDir(s.disk.path(workDir)); len(entries) > 0 && !s.disk.exists(lockFile) {
		return notOurs(workDir)
	}
	if err := s.disk.mkdir(workDir); err != nil {
		return err
	}
	s.lock = flock.New(s.disk.path(lockFile), flock.SetPermissions(0o666))
	held, err := s.lock.TryLock()
	if err == nil && !held {
		return ErrLocked
	}
	return err
}

func (s *Store) recover() error {
	for _, dir := range []string{filesDir, receiptsDir, commitsDir} {
		if err := s.disk.mkdir(dir); err != nil {
			return err
		}
	}
	if err := os.RemoveAll(s.disk.path(tempDir)); err != nil {
		return err
	}
	if err := s.disk.mkdir(tempDir); err != nil {
		return err
	}
	if err := s.finishCommit(); err != nil {
		return err
	}
	manifest, err := s.readOwnManifest()
	if err == nil && manifest == nil {
		manifest, err = s.replayCommits()
	}
	if err != nil {
		return err
	}
	s.adopt(manifest)
	s.digests = loadDigests(s.disk)
	for _, name := range summaries {
		if manifest == nil && s.disk.exists(name) {
			return notOurs(name)
		}
	}
	return nil
}

// readOwnManifest returns nil if there is no manifest, and an error if it is another job's.
func (s *Store) readOwnManifest() (*Manifest, error) {
	m, err := ReadManifest(s.disk.root)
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
	s.manifest, s.files = m, map[string]File{}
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
	s.digests.save()
	return errors.Join(os.RemoveAll(s.disk.path(tempDir)), s.lock.Close())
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

// Path returns where a task's file or a published file can be read now.
func (s *Store) Path(f File) string {
	if f.Work != "" && (f.Path == "" || s.disk.exists(f.Work)) {
		return s.disk.path(f.Work)
	}
	return s.disk.path(f.Path)
}

// Check returns an error unless a published file is as the manifest describes it.
func (s *Store) Check(f File) error { return checkFile(s.disk.path(f.Path), f, s.Digest) }

// Tasks counts the tasks so far.
func (s *Store) Tasks() TaskCounts {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.counts
}

// Prune deletes the receipts and work files that no task of this run used.
// Call it after the last commit.
func (s *Store) Prune() error {
	for _, dir := range []string{receiptsDir, filesDir} {
		entries, err := os.ReadDir(s.disk.path(dir))
		if err != nil {
			return err
		}
		for _, e := range entries {
			if name := dir + "/" + e.Name(); !s.live[name] {
				if err := s.disk.remove(name); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
