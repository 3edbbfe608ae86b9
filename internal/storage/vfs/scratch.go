package vfs

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

const (
	scratchPattern = "pipeline-scratch-*"
	scratchLock    = "lock"
)

// Scratch is a folder under the system's temporary one, for a process whose output is not on its own disk.
type Scratch struct {
	Dir  string
	lock *flock.Flock
}

// NewScratch makes one, having deleted those that killed processes left.
func NewScratch() (*Scratch, error) {
	locks, _ := filepath.Glob(filepath.Join(os.TempDir(), scratchPattern, scratchLock))
	for _, path := range locks {
		lock := flock.New(path, flock.SetFlag(os.O_RDWR))
		if free, _ := lock.TryLock(); free {
			_ = os.RemoveAll(filepath.Dir(path))
		}
		_ = lock.Close()
	}
	dir, err := os.MkdirTemp("", scratchPattern)
	if err != nil {
		return nil, err
	}
	// The lock gets its name once it is held, so that no other process finds it free.
	s := &Scratch{dir, flock.New(filepath.Join(dir, "new"))}
	if err = s.lock.Lock(); err == nil {
		err = os.Rename(s.lock.Path(), filepath.Join(dir, scratchLock))
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close deletes the folder. It does nothing to a nil Scratch.
func (s *Scratch) Close() error {
	if s == nil {
		return nil
	}
	return errors.Join(os.RemoveAll(s.Dir), s.lock.Close())
}
