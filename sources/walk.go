package sources

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"paperpipe/internal/storage/vfs"
)

const stdinName = "stdin"

// file is a file that an input names.
type file struct {
	vfs.Info
	name    string
	group   int  // which of the inputs named it
	listed  bool // it was found in a folder or by a glob
	spooled bool
}

// walker expands inputs into files.
type walker struct {
	*settings
	*tree
	ctx      context.Context
	files    []file
	group    int
	seen     map[string]bool // by real path, so that links neither repeat nor loop
	excluded map[string]bool
}

func newWalker(ctx context.Context, s *settings) *walker {
	w := &walker{settings: s, tree: newTree(), ctx: ctx, seen: map[string]bool{}, excluded: map[string]bool{}}
	for _, dir := range s.Exclude {
		w.excluded[realPath(dir)] = true
	}
	return w
}

func realPath(p string) string {
	if abs, err := vfs.Abs(p); err == nil {
		p = abs
	}
	if vfs.IsURL(p) {
		return p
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

// Spools reports whether Discover may copy an input into its TempDir.
func Spools(input string) bool {
	if vfs.IsURL(input) {
		return vfs.IsLink(input)
	}
	info, err := os.Stat(input)
	return input == "-" || err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

func (w *walker) input(input string) error {
	w.group++
	if input == "-" {
		return w.spool("-", stdinName, w.Stdin)
	}
	shown := vfs.Display(input)
	info, err := w.stat(input)
	switch {
	case errors.Is(err, vfs.ErrScheme):
		return usagef("%s: %v", shown, vfs.ErrScheme)
	case err != nil && vfs.IsLink(input):
		return err
	case err != nil && strings.ContainsAny(shown, wildcards):
		return w.glob(input)
	case errors.Is(err, fs.ErrNotExist) && vfs.IsURL(input):
		return fmt.Errorf("%s: %w; check the path, or end it with a slash if it is a folder that may be empty", shown, fs.ErrNotExist)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s: %w; check the path, or give a folder, a quoted glob, or - for standard input", input, fs.ErrNotExist)
	case err != nil:
		return err
	case info.IsDir() && w.excluded[realPath(input)]:
		return fmt.Errorf("%s is both an input and the output; choose another --output", shown)
	case info.IsDir():
		return w.folder(input, "", nil)
	case info.Mode.IsRegular() && (info.Version != "" || !vfs.IsLink(input)):
		w.add(file{Info: info, name: vfs.Base(input)})
		return nil
	}
	pipe, err := info.Open()
	if err != nil {
		return err
	}
	defer pipe.Close()
	return w.spool(input, vfs.Base(input), pipe)
}

func (w *walker) add(f file) {
	id := realPath(f.Path)
	if vfs.IsLink(id) {
		id += f.Version // a parameter that passes for a signature may choose the file
	}
	if f.group = w.group; w.first(id) {
		w.files = append(w.files, f)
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
	w.files = append(w.files, file{Info: vfs.Info{Path: copied.Name(), Size: size}, name: name, group: w.group, spooled: true})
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
	if w.isOutput(dir) {
		return w.output(dir, prefix)
	}
	entries, err := w.readDir(dir)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if err := w.entry(e.Path, path.Join(prefix, vfs.Base(e.Path)), filter); err != nil {
			return err
		}
	}
	return w.ctx.Err()
}

func (w *walker) entry(p, name string, filter func(name string) bool) error {
	info, err := w.stat(p)
	switch shown := filepath.ToSlash(vfs.Display(p)); {
	case hidden(vfs.Base(p)):
		w.passOver(name, "hidden")
	case err != nil:
		return err
	case info.IsDir():
		return w.folder(p, name, filter)
	case filter != nil && !filter(name):
	case !info.Mode.IsRegular():
		w.passOver(name, "not a regular file")
	case notData(shown) != "":
		w.passOver(name, notData(shown))
	default:
		w.add(file{Info: info, name: name, listed: true})
	}
	return nil
}

func (s *settings) passOver(name, why string) {
	s.Log.Info("passed over", "file", name, "why", why)
}

// isOutput recognises a folder that one of our jobs wrote, even a copy without its work files.
func (w *walker) isOutput(dir string) bool {
	has := func(name string) bool {
		info, _ := w.find(dir, name) // listing the folder will meet any error again
		return info.Path != ""
	}
	return has("manifest.json") && (has("_work") || has("metrics.json") && has("report.html"))
}

// output adds the one table of an output folder that holds papers.
func (w *walker) output(dir, prefix string) error {
	for _, table := range []string{"documents", "papers"} {
		if info, err := w.find(dir, table); err != nil {
			return err
		} else if info.Path != "" {
			return w.folder(info.Path, path.Join(prefix, table), func(name string) bool { return path.Ext(name) == ".parquet" })
		}
	}
	w.passOver(vfs.Display(dir), "an output folder with no documents or papers")
	return nil
}
