package store

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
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

// commit is the record of a Change. Its name ends in pending until it has been
// applied, and in applied afterwards.
type commit struct {
	FormatVersion int      `json:"format_version"`
	Job           string   `json:"job"`
	Inherited     []File   `json:"inherited,omitempty"` // what was published before the first record
	Add           []File   `json:"add"`
	Remove        []string `json:"remove"`
	Summaries     []File   `json:"summaries"` // the manifest is last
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
		return fmt.Errorf("publish: %w", err)
	}
	s.commits++
	if err := s.disk.writeJSON(commitName(s.commits, pending), c); err != nil {
		return fmt.Errorf("publish: %w", err)
	}
	if err := s.apply(c); err != nil {
		return fmt.Errorf("publish: %w", err)
	}
	s.adopt(manifest)
	return nil
}

func (s *Store) prepare(change Change) (commit, *Manifest, error) {
	c := commit{FormatVersion: WorkVersion, Job: s.job}
	if s.disk.exists(commitName(s.commits, pending)) {
		return c, nil, fmt.Errorf("commit %d is unfinished; run the command again", s.commits)
	}
	if s.commits == 0 {
		c.Inherited = s.Manifest().Files
	}
	for _, f := range change.Add {
		old, ours := s.files[f.Path]
		switch {
		case !ours && s.disk.exists(f.Path):
			return c, nil, notOurs(s.disk.path(f.Path))
		case s.disk.exists(f.Work):
			c.Add = append(c.Add, f)
		case old.SHA256 != f.SHA256:
			return c, nil, fmt.Errorf("%s vanished from _work; run the command again", f.Path)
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

// apply makes the latest commit's changes. Any prefix of it can be repeated.
func (s *Store) apply(c commit) error {
	touched := map[string]bool{".": true, filesDir: true}
	move := func(files []File) error {
		for _, f := range files {
			if err := s.disk.mkdir(path.Dir(f.Path)); err != nil {
				return err
			}
			touched[path.Dir(f.Path)] = true
			if s.disk.exists(f.Work) {
				if err := s.disk.rename(f.Work, f.Path); err != nil {
					return err
				}
			}
		}
		return nil
	}
	if err := move(c.Add); err != nil {
		return err
	}
	for _, name := range c.Remove {
		if err := s.disk.remove(name); err != nil {
			return err
		}
		if s.disk.exists(path.Dir(name)) {
			touched[path.Dir(name)] = true
		}
	}
	if err := move(c.Summaries); err != nil {
		return err
	}
	for _, dir := range slices.Sorted(maps.Keys(touched)) {
		if err := s.disk.syncDir(dir); err != nil {
			return err
		}
	}
	if err := s.disk.rename(commitName(s.commits, pending), commitName(s.commits, applied)); err != nil {
		return err
	}
	return s.disk.syncDir(commitsDir)
}
