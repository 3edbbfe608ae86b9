package store

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"paperpipe/internal/storage/vfs"
)

// Unfinished reports whether a folder is in the middle of a commit.
func Unfinished(dir string) bool {
	_, unfinished, _ := lastCommit(dir)
	staged, _ := vfs.Exists(vfs.Join(dir, stagedRecord))
	return unfinished || staged
}

func lastCommit(dir string) (last int, unfinished bool, err error) {
	names, err := vfs.Files(vfs.Join(dir, commitsDir))
	for _, name := range names {
		var number int
		if _, err := fmt.Sscanf(name, "%d.", &number); err == nil {
			last = max(last, number)
		}
	}
	has := func(state string) bool { return slices.Contains(names, path.Base(commitName(last, state))) }
	return last, has(pending) && !has(applied), err
}

// recover brings the folder to its latest commit, and makes sure that no other can follow but ours.
func (s *Store) recover() error {
	for {
		if err := s.catchUp(); err != nil {
			return err
		}
		c := commit{FormatVersion: WorkVersion, Job: s.job}
		if s.commits == 0 {
			c.Inherited = s.Manifest().Files
		}
		used, err := s.medium.fence(s.commits+1, c)
		if used {
			s.commits++
		}
		if !errors.Is(err, vfs.ErrChanged) {
			s.loadDigests()
			return err
		}
	}
}

func (s *Store) catchUp() error {
	if err := s.finishCommit(); err != nil {
		return err
	}
	manifest, err := s.readOwnManifest()
	if err == nil && manifest == nil {
		manifest, err = s.replayCommits()
	}
	s.adopt(manifest)
	if err != nil || manifest != nil {
		return err
	}
	for _, name := range summaries {
		if found, err := s.exists(name); found || err != nil {
			return cmp.Or(err, notOurs(name))
		}
	}
	return nil
}

// finishCommit finds the latest commit and applies it if a crash left it pending.
func (s *Store) finishCommit() error {
	last, unfinished, err := lastCommit(s.root)
	if s.commits = last; err != nil {
		return err
	}
	if !unfinished {
		return s.finishStaged()
	}
	c, err := s.readCommit(commitName(last, pending))
	if err != nil {
		return err
	}
	s.log.Info("finishing the commit of an interrupted run", "commit", last)
	return s.medium.apply(last, c)
}

// finishStaged applies a commit whose record went with _work, or drops one that had changed nothing.
func (s *Store) finishStaged() error {
	d, onDisk := s.medium.(*folder)
	if !onDisk {
		return nil
	}
	if !d.exists(stagedRecord) {
		return d.unstage()
	}
	c, err := s.readCommit(stagedRecord)
	if err != nil {
		return err
	}
	if manifest, _ := s.readOwnManifest(); manifest != nil {
		c.Inherited = manifest.Files
	}
	s.commits++
	s.log.Info("finishing the commit of an interrupted run")
	if err := d.record(s.commits, c); err != nil {
		return err
	}
	return d.apply(s.commits, c)
}

func (s *Store) readJSON(name string, value any) error {
	content, _, err := s.medium.load(name)
	if err != nil {
		return err
	}
	return json.Unmarshal(content, value)
}

func (s *Store) readCommit(name string) (commit, error) {
	var c commit
	if err := s.readJSON(name, &c); err != nil {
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
// It returns nil for a folder where nothing has been published.
func (s *Store) replayCommits() (*Manifest, error) {
	files, published := map[string]File{}, false
	for number := 1; number <= s.commits; number++ {
		c, err := s.readCommit(commitName(number, applied))
		if err != nil {
			return nil, err
		}
		c.update(files)
		published = published || len(c.Summaries)+len(c.Inherited) > 0
	}
	if !published {
		return nil, nil
	}
	s.log.Warn(ManifestFile + " is missing; rebuilding it from the commit records")
	return &Manifest{FormatVersion: FormatVersion, Job: s.job, Files: byPath(files)}, nil
}
