// Package audit answers questions about a finished output folder, without changing it.
package audit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/vfs"
	"paperpipe/pipeline"
)

func readManifest(dir string) (*store.Manifest, error) {
	shown := vfs.Display(dir)
	if store.Unfinished(dir) {
		return nil, fmt.Errorf("%s is in the middle of a commit; wait for its run, or run the job again to finish it", shown)
	}
	manifest, err := store.ReadManifest(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is not the output of a finished run: %w", shown, err)
	}
	return manifest, err
}

// Verify writes a line for each way in which dir differs from its manifest, and
// returns an error if there is any.
func Verify(ctx context.Context, w io.Writer, dir string) error {
	manifest, err := readManifest(dir)
	if err != nil {
		return err
	}
	problems := 0
	report := func(problem error) error {
		if problem != nil {
			problems++
			fmt.Fprintln(w, progress.Printable(problem.Error()))
		}
		return nil
	}
	listed := map[string]bool{}
	var size uint64
	files := pipeline.From(func(_ context.Context, emit func(store.File) error) error {
		for _, f := range manifest.Files {
			listed[f.Path], size = true, size+uint64(f.Bytes)
			if err := emit(f); err != nil {
				return err
			}
		}
		return nil
	})
	err = pipeline.Map(files, runtime.GOMAXPROCS(0), func(_ context.Context, f store.File) (problem, _ error) {
		return store.Verify(dir, f), nil
	}).Each(ctx, report)
	if err != nil {
		return err
	}
	if err := strays(dir, listed, report); err != nil {
		return err
	}
	for _, in := range manifest.Inputs {
		if in.Damage != "" {
			fmt.Fprintln(w, "note: an input was read only in part:", progress.Printable(in.Damage))
		}
	}
	if problems > 0 {
		return fmt.Errorf("%s differs from its manifest (problems: %d); running the job again remakes its missing and changed files", vfs.Display(dir), problems)
	}
	fmt.Fprintf(w, "%s matches its manifest: %d files, %s\n", vfs.Display(dir), len(manifest.Files), humanize.Bytes(size))
	return nil
}

// strays reports the tables that lie among ours and are not listed.
func strays(dir string, listed map[string]bool, report func(error) error) error {
	ours := map[string]bool{}
	for name := range listed {
		top, _, _ := strings.Cut(name, "/")
		ours[top] = true
	}
	for _, top := range slices.Sorted(maps.Keys(ours)) {
		names, err := vfs.Files(vfs.Join(dir, top))
		for i := 0; i < len(names) && err == nil; i++ {
			if name := top + "/" + names[i]; !listed[name] && (path.Ext(name) == ".parquet" || path.Ext(name) == ".arrow") {
				err = report(fmt.Errorf("%s is not in the manifest; move it away", name))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
