package store

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Unfinished reports whether a folder is in the middle of a commit.
func Unfinished(dir string) bool {
	found, _ := fs.Glob(os.DirFS(dir), commitsDir+"/*"+pending)
	return len(found) > 0
}

// finishCommit finds the latest commit and applies it if a crash left it pending.
func (s *Store) finishCommit() error {
	entries, err := os.ReadDir(s.disk.path(commitsDir))
	if err != nil {
		return err
	}
	for _, e := range entries {
		var number int
		if _, err := fmt.Sscanf(e.Name(), "%d.", &number); err == nil {
			s.commits = max(s.commits, number)
		}
	}
	name := commitName(s.commits, pending)
	if !s.disk.exists(name) {
		return nil
	}
	c, err := s.readCommit(name)
	if err != nil {
		return err
	}
	s.log.Info("finishing the commit of an interrupted run", "commit", s.commits)
	return s.apply(c)
}

func (s *Store) readCommit(name string) (commit, error) {
	var c commit
	if err := s.disk.readJSON(name, &c); err != nil {
		return c, fmt.Errorf("%s: %w", name, err)
	}
	if c.FormatVersion > WorkVersion {
		return c, TooNew(name, c.FormatVersion, WorkVersion)
	}
	paths := slices.Clone(c.Remove)
	for _, f := range c.Inherited {
		paths = append(paths, f.Path)
	}
	for _, f := range slices.Concat(c.Add, c.Summaries) {
		paths = append(paths, f.Path, f.Work)
	}
	if i := slices.IndexFunc(paths, func(p string) bool { return !filepath.IsLocal(p) }); i >= 0 {
		return c, fmt.Errorf("%s names %q, which is outside the folder", name, paths[i])
	}
	return c, s.checkJob(c.Job)
}

// replayCommits recovers the list of files when the manifest has been deleted.
// It returns nil for a folder with no commits.
func (s *Store) replayCommits() (*Manifest, error) {
	if s.commits == 0 {
		return nil, nil
	}
	s.log.Warn(ManifestFile + " is missing; rebuilding it from the commit records")
	files := map[string]File{}
	for number := 1; number <= s.commits; number++ {
		c, err := s.readCommit(commitName(number, applied))
		if err != nil {
			return nil, err
		}
		c.update(files)
	}
	return &Manifest{FormatVersion: FormatVersion, Job: s.job, Files: byPath(files)}, nil
}
