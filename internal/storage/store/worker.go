package store

import (
	"errors"
	"maps"
	"slices"

	"paperpipe/internal/storage/vfs"
)

// Guest is a worker's view of a folder that a coordinator holds.
type Guest struct{ store *Store }

// Visit opens a folder without taking it. The caller must Close the guest.
func Visit(dir string, o Options) (*Guest, error) {
	s, err := newStore(dir, o, true)
	if err != nil {
		return nil, err
	}
	manifest, err := s.readOwnManifest()
	if err != nil {
		return nil, errors.Join(err, s.scratch.Close())
	}
	s.adopt(manifest)
	s.loadDigests()
	return &Guest{s}, nil
}

// Close frees the guest's scratch files.
func (g *Guest) Close() error { return g.store.scratch.Close() }

// Store returns a store for some tasks, on which only tasks, reading, Post and
// Receive may be used. A task is sealed only if wanted returns no error then.
func (g *Guest) Store(wanted func() error) *Store {
	s := g.store
	return &Store{
		root: s.root, medium: s.medium, disk: s.disk, scratch: s.scratch, shared: true, wanted: wanted, job: s.job, log: s.log,
		digests: &digests{old: s.digests.old, used: map[string]stamp{}}, manifest: s.manifest, files: s.files, live: map[string]bool{},
	}
}

// Usage is what a guest's tasks did, which the coordinator must know of.
type Usage struct {
	Live    []string         `json:"live"`
	Counts  TaskCounts       `json:"counts"`
	Digests map[string]stamp `json:"digests"`
}

// Usage returns that of a store whose tasks have ended.
func (s *Store) Usage() Usage {
	return Usage{slices.Sorted(maps.Keys(s.live)), s.counts, s.digests.used}
}

// Absorb counts a guest's tasks as this run's.
func (s *Store) Absorb(u Usage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range u.Live {
		s.live[name] = true
	}
	s.counts.Run += u.Counts.Run
	s.counts.Reused += u.Counts.Reused
	s.digests.mu.Lock()
	defer s.digests.mu.Unlock()
	maps.Copy(s.digests.used, u.Digests)
}

// NotePath returns where a note between the coordinator and its workers is. Notes last no longer than the run.
func NotePath(dir, name string) string { return vfs.Join(dir, tempDir+"/"+name) }

// Post writes a note.
func (s *Store) Post(name string, content []byte) error {
	return s.medium.put(tempDir+"/"+name, content, vfs.Condition{})
}

// Receive reads a note.
func (s *Store) Receive(name string) ([]byte, error) {
	content, _, err := s.medium.load(tempDir + "/" + name)
	return content, err
}

// Retract deletes a note.
func (s *Store) Retract(name string) error {
	if s.scratch == nil {
		return s.disk.remove(tempDir + "/" + name)
	}
	return vfs.Delete(NotePath(s.root, name), vfs.Condition{})
}
