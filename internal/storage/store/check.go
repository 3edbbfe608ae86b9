package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"paperpipe/internal/storage/vfs"
)

// Check returns an error unless a published file is as the manifest describes it.
func (s *Store) Check(f File) error {
	if info, ok := s.listed(f.Path); ok && info.Size == f.Bytes && s.KnowsDigest(info) {
		if sum, err := s.DigestOf(context.Background(), info); err == nil && sum == f.SHA256 {
			return nil
		}
	}
	return checkFile(s.path(f.Path), f, s.DigestOf)
}

// listed looks an object up in a listing of its table, which saves a bucket's coordinator a request for each file.
func (s *Store) listed(name string) (vfs.Info, bool) {
	table, _, nested := strings.Cut(name, "/")
	if s.scratch == nil || s.tables == nil || !nested {
		return vfs.Info{}, false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tables[table] == nil {
		s.tables[table] = map[string]vfs.Info{}
		objects, _ := vfs.Objects(s.path(table)) // asking for the file itself will meet any error again
		for _, o := range objects {
			s.tables[table][vfs.Key(o.Path)] = o
		}
	}
	info, ok := s.tables[table][vfs.Key(s.path(name))]
	return info, ok
}

// Verify reads the whole of a file in dir and compares it with its entry.
func Verify(dir string, f File) error { return checkFile(f.In(dir), f, hashFile) }

func checkFile(path string, want File, digest func(context.Context, vfs.Info) (string, error)) error {
	info, err := vfs.StatFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &FileError{want.Path, "is missing"}
	}
	if err != nil {
		return err
	}
	if info.Size != want.Bytes {
		return &FileError{want.Path, fmt.Sprintf("has %d bytes instead of %d", info.Size, want.Bytes)}
	}
	sum, err := digest(context.Background(), info)
	if err == nil && sum != want.SHA256 {
		return &FileError{want.Path, "has changed: its SHA-256 is not the manifest's"}
	}
	return err
}

// FileError means that a published file is known to be gone or changed, as
// opposed to being unreadable for the moment.
type FileError struct{ Path, Problem string }

func (e *FileError) Error() string { return e.Path + " " + e.Problem }
