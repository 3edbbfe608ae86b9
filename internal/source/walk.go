package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

const stdinName = "stdin"

// file is a file that an input names.
type file struct {
	name    string
	path    string
	size    int64
	group   int // which of the inputs named it
	spooled bool
}

// walker expands inputs into files.
type walker struct {
	*settings
	ctx      context.Context
	files    []file
	group    int
	seen     map[string]bool // by real path, so that links neither repeat nor loop
	excluded map[string]bool
}

func newWalker(ctx context.Context, s *settings) *walker {
	w := &walker{settings: s, ctx: ctx, seen: map[string]bool{}, excluded: map[string]bool{}}
	for _, dir := range s.Exclude {
		w.excluded[realPath(dir)] = true
	}
	return w
}

func realPath(p string) string {
	if abs, err := filepath.Abs(p); err == nil {
		p = abs
	}
	if resolved, err := filepath.EvalSymlinks(p); err == nil {
		return resolved
	}
	return p
}

func (w *walker) first(p string) bool {
	again := w.seen[p]
	w.seen[p] = true
	return !again
}

var urlScheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+]+://`)

func (w *walker) input(input string) error {
	w.group++
	if input == "-" {
		return w.spool("-", stdinName, w.Stdin)
	}
	if urlScheme.MatchString(input) {
		return mistake("%s: reading from buckets and URLs is not in this version; download the files and name their folder, or pipe one to --input -", input)
	}
	info, err := os.Stat(input)
	switch {
	case err != nil && strings.ContainsAny(input, "*?["):
		return w.glob(input)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s: %w; check the path, or give a folder, a quoted glob, or - for standard input", input, fs.ErrNotExist)
	case err != nil:
		return err
	case info.IsDir() && w.excluded[realPath(input)]:
		return fmt.Errorf("%s is both an input and the output; choose another --output", input)
	case info.IsDir():
		return w.folder(input, "", nil)
	case info.Mode().IsRegular():
		w.add(input, filepath.Base(input), info)
		return nil
	}
	pipe, err := os.Open(input)
	if err != nil {
		return err
	}
	defer pipe.Close()
	return w.spool(input, filepath.Base(input), pipe)
}

func (w *walker) add(p, name string, info fs.FileInfo) {
	if w.first(realPath(p)) {
		w.files = append(w.files, file{name: name, path: p, size: info.Size(), group: w.group})
	}
}

// spool copies a pipe to disk, since an input is read more than once.
func (w *walker) spool(input, name string, r io.Reader) error {
	if !w.first(input) {
		return nil
	}
	copied, err := createTemp(w.TempDir)
	if err != nil {
		return fmt.Errorf("copy %s: %w", name, err)
	}
	// A read from a silent pipe cannot be interrupted, so it is left behind instead.
	var size int64
	done := make(chan error, 1)
	go func() {
		var err error
		size, err = io.Copy(struct{ io.Writer }{copied}, r)
		done <- err
	}()
	select {
	case err = <-done:
	case <-w.ctx.Done():
		err = w.ctx.Err()
	}
	if err = errors.Join(err, copied.Close()); err != nil {
		_ = os.Remove(copied.Name())
		return fmt.Errorf("copy %s: %w", name, err)
	}
	w.files = append(w.files, file{name: name, path: copied.Name(), size: size, group: w.group, spooled: true})
	return nil
}

func createTemp(dir string) (*os.File, error) {
	if dir != "" {
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return nil, err
		}
	}
	return os.CreateTemp(dir, "input-*")
}

// folder adds the files under dir, whose own name is prefix. If there is a
// filter, it adds only those whose names pass.
func (w *walker) folder(dir, prefix string, filter func(name string) bool) error {
	if resolved := realPath(dir); w.excluded[resolved] || !w.first(resolved) {
		return w.ctx.Err()
	}
	if isOutput(dir) {
		return w.output(dir, prefix)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if err := w.entry(filepath.Join(dir, e.Name()), path.Join(prefix, e.Name()), filter); err != nil {
			return err
		}
	}
	return w.ctx.Err()
}

func (w *walker) entry(p, name string, filter func(name string) bool) error {
	info, err := os.Stat(p)
	switch {
	case hidden(filepath.Base(p)):
		w.passOver(name, "hidden")
	case err != nil:
		return err
	case info.IsDir():
		return w.folder(p, name, filter)
	case filter != nil && !filter(name):
	case !info.Mode().IsRegular():
		w.passOver(name, "not a regular file")
	case notData(name) != "":
		w.passOver(name, notData(name))
	default:
		w.add(p, name, info)
	}
	return nil
}

func (s *settings) passOver(name, why string) {
	s.Log.Info("passed over", "file", name, "why", why)
}

// isOutput recognises a folder that one of our jobs wrote, even a copy without its work files.
func isOutput(dir string) bool {
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	return has("manifest.json") && (has("_work") || has("metrics.json") && has("report.html"))
}

// output adds the one table of an output folder that holds papers.
func (w *walker) output(dir, prefix string) error {
	for _, table := range []string{"documents", "papers"} {
		if _, err := os.Stat(filepath.Join(dir, table)); err == nil {
			return w.folder(filepath.Join(dir, table), path.Join(prefix, table), func(name string) bool { return path.Ext(name) == ".parquet" })
		}
	}
	w.passOver(dir, "an output folder with no documents or papers")
	return nil
}
