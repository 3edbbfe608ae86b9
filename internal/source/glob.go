package source

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// glob names files relative to the last folder before the first wildcard.
func (w *walker) glob(pattern string) error {
	root := filepath.Dir(pattern[:strings.IndexAny(pattern, "*?[")] + "x")
	rest, err := filepath.Rel(root, pattern)
	if err != nil {
		return err
	}
	matches, err := w.expand(root, strings.Split(filepath.ToSlash(rest), "/"))
	if err != nil {
		return fmt.Errorf("%s: %w", pattern, err)
	}
	if len(matches) == 0 {
		return fmt.Errorf("%s matches no file; check the pattern, or name the folder if it may be empty", pattern)
	}
	for _, match := range matches {
		name, err := filepath.Rel(root, match)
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
	if info, err := os.Stat(dir); err != nil || !info.IsDir() || w.excluded[realPath(dir)] {
		return nil, w.ctx.Err()
	}
	entries, err := os.ReadDir(dir)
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
		ok, err := path.Match(steps[0], e.Name())
		if err != nil {
			return nil, err
		}
		if !ok || hidden(e.Name()) && steps[0] != e.Name() || steps[0] == "**" && !e.IsDir() {
			continue
		}
		below, err := w.expand(filepath.Join(dir, e.Name()), rest)
		if err != nil {
			return nil, err
		}
		matches = append(matches, below...)
	}
	return matches, nil
}
