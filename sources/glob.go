package sources

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"paperpipe/internal/storage/vfs"
)

const wildcards = "*?["

// splitGlob cuts a pattern after the last folder before the first wildcard.
func splitGlob(pattern string) (root, rest string, err error) {
	if vfs.IsURL(pattern) {
		key := vfs.Key(pattern)
		dir, _ := path.Split(key[:max(0, strings.IndexAny(key, wildcards))])
		return vfs.WithKey(pattern, dir), strings.TrimSuffix(key[len(dir):], "/"), nil
	}
	root = filepath.Dir(pattern[:strings.IndexAny(pattern, wildcards)] + "x")
	rest, err = filepath.Rel(root, pattern)
	return root, filepath.ToSlash(rest), err
}

// glob names files relative to the pattern's root.
func (w *walker) glob(pattern string) error {
	root, rest, err := splitGlob(pattern)
	if err != nil {
		return err
	}
	matches, err := w.expand(root, strings.Split(rest, "/"))
	if err != nil {
		return fmt.Errorf("%s: %w", vfs.Display(pattern), err)
	}
	if len(matches) == 0 {
		return fmt.Errorf("%s matches no file; check the pattern, or name the folder if it may be empty", vfs.Display(pattern))
	}
	for _, match := range matches {
		name, err := filepath.Rel(vfs.Display(root), vfs.Display(match))
		if err != nil {
			return err
		}
		if err := w.entry(match, filepath.ToSlash(name), nil); err != nil {
			return err
		}
	}
	return nil
}

// expand matches a pattern's steps below dir. As in a shell, ** stands for any
// number of folders and does not follow links, and wildcards leave out hidden names.
func (w *walker) expand(dir string, steps []string) ([]string, error) {
	if len(steps) == 0 || slices.Equal(steps, []string{"**"}) {
		return []string{dir}, nil
	}
	if info, err := w.stat(dir); err != nil && vfs.IsURL(dir) {
		return nil, err
	} else if err != nil || !info.IsDir() || w.excluded[realPath(dir)] {
		return nil, w.ctx.Err()
	}
	entries, err := w.readDir(dir)
	if err != nil {
		return nil, err
	}
	var matches []string
	rest := steps[1:]
	if steps[0] == "**" {
		if matches, err = w.expand(dir, rest); err != nil {
			return nil, err
		}
		rest = steps
	}
	for _, e := range entries {
		name := vfs.Base(e.Path)
		ok, err := path.Match(steps[0], name)
		if err != nil {
			return nil, err
		}
		if !ok || hidden(name) && steps[0] != name || steps[0] == "**" && !e.IsDir() {
			continue
		}
		below, err := w.expand(e.Path, rest)
		if err != nil {
			return nil, err
		}
		matches = append(matches, below...)
	}
	return matches, nil
}
