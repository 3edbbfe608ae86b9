package store

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"paperpipe/internal/storage/vfs"
)

// Change is the next state of a folder.
type Change struct {
	Settings map[string]any
	Inputs   []Input
	Add      []File   // from tasks; each takes the place of what is at its Path
	Remove   []string // paths in the manifest

	// Summaries holds the content of MetricsFile and ReportFile, where they change.
	Summaries map[string][]byte
}

// commit is the record of a Change. It is written under a name that ends in
// pending, and has one that ends in applied once that is so. A bucket keeps both.
type commit struct {
	FormatVersion int      `json:"format_version"`
	Job           string   `json:"job"`
	Inherited     []File   `json:"inherited,omitempty"` // what was published before the first record
	Add           []File   `json:"add"`
	Remove        []string `json:"remove"`
	Summaries     []File   `json:"summaries"`        // the manifest is last
	Holder        string   `json:"holder,omitempty"` // of the bucket's lease
}

const (
	pending = ".pending"
	applied = ".json"
)

func commitName(number int, state string) string {
	return fmt.Sprintf("%s/%08d%s", commitsDir, number, state)
}

// Replace returns the change that leaves the folder with just these files.
func (s *Store) Replace(files []File) Change {
	stale := maps.Clone(s.files)
	for _, f := range files {
		delete(stale, f.Path)
	}
	files = slices.SortedFunc(slices.Values(files), func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return Change{Add: files, Remove: slices.Sorted(maps.Keys(stale))}
}

// After returns the files that the manifest will list once a change is published.
func (s *Store) After(change Change) []File {
	files := maps.Clone(s.files)
	commit{Add: change.Add, Remove: change.Remove}.update(files)
	return byPath(files)
}

// Publish applies a change. After an error or a crash, either none of it has
// happened or the next Open completes it.
func (s *Store) Publish(change Change) error {
	c, manifest, err := s.prepare(change)
	if err != nil {
		return fmt.Errorf("publish: %w", cmp.Or(s.Lost(), err))
	}
	s.commits++
	if s.broken = s.medium.record(s.commits, c); s.broken == nil {
		s.broken = s.medium.apply(s.commits, c)
	}
	if s.broken != nil {
		return fmt.Errorf("publish: %w", s.broken)
	}
	s.adopt(manifest)
	s.remember(c.Add)
	return nil
}

// Lost returns an error if another run has taken the folder over, which explains any other failure.
func (s *Store) Lost() error {
	if err := s.medium.held(); errors.Is(err, ErrLocked) {
		return err
	}
	return nil
}

func (s *Store) prepare(change Change) (commit, *Manifest, error) {
	c := commit{FormatVersion: WorkVersion, Job: s.job}
	if s.broken != nil {
		return c, nil, fmt.Errorf("commit %d is unfinished (%w); run the command again", s.commits, s.broken)
	}
	if s.commits == 0 {
		c.Inherited = s.Manifest().Files
	}
	isNew := make([]bool, len(change.Add))
	err := each(len(change.Add), func(i int) (err error) {
		isNew[i], err = s.mustMove(change.Add[i])
		return err
	})
	if err != nil {
		return c, nil, err
	}
	for i, f := range change.Add {
		if isNew[i] {
			c.Add = append(c.Add, f)
		}
	}
	for _, name := range change.Remove {
		if _, ours := s.files[name]; ours {
			c.Remove = append(c.Remove, name)
		}
	}
	manifest := &Manifest{FormatVersion, s.job, change.Settings, append([]Input{}, change.Inputs...), s.After(change)}
	encoded, err := json.MarshalIndent(manifest, "", "  ")
	if err != nil {
		return c, nil, err
	}

	t := s.Task("summaries", nil)
	defer t.Discard()
	for _, name := range slices.Sorted(maps.Keys(change.Summaries)) {
		if err := t.WriteFile(name, change.Summaries[name]); err != nil {
			return c, nil, err
		}
	}
	if err := t.WriteFile(ManifestFile, append(encoded, '\n')); err != nil {
		return c, nil, err
	}
	err = t.Seal()
	c.Summaries = t.Files()
	return c, manifest, err
}

// mustMove reports whether a file has yet to be put in its place.
func (s *Store) mustMove(f File) (bool, error) {
	old, ours := s.files[f.Path]
	if !ours {
		if taken, err := s.exists(f.Path); taken || err != nil {
			return false, cmp.Or(err, notOurs(vfs.Display(s.path(f.Path))))
		}
	}
	waiting, err := s.exists(f.Work)
	if err == nil && !waiting && old.SHA256 != f.SHA256 {
		err = fmt.Errorf("%s vanished from _work; run the command again", f.Path)
	}
	return waiting, err
}

// update brings a list of published files past the commit.
func (c commit) update(files map[string]File) {
	for _, f := range slices.Concat(c.Inherited, c.Add) {
		f.Work = ""
		files[f.Path] = f
	}
	for _, name := range c.Remove {
		delete(files, name)
	}
}

func byPath(files map[string]File) []File {
	list := make([]File, 0, len(files))
	for _, name := range slices.Sorted(maps.Keys(files)) {
		list = append(list, files[name])
	}
	return list
}
