// Package export writes a keyphrase output in other formats. It takes no lock and changes nothing.
package export

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"strings"

	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/internal/storage/vfs"
)

// Folder is a keyphrase output, as its manifest described it when it was opened.
type Folder struct {
	dir   string
	files []store.File

	WithoutGold int64 // papers exported so far with an empty target
}

// ErrNotKeyphrases is the error of Open for a folder that holds something else, or nothing.
var ErrNotKeyphrases = errors.New("not the output of `pipeline run keyphrase`")

// Open reads a folder's manifest.
func Open(dir string) (*Folder, error) {
	manifest, err := store.ReadManifest(dir)
	if errors.Is(err, fs.ErrNotExist) || err == nil && manifest.Job != "keyphrase" {
		return nil, fmt.Errorf("%s is %w", vfs.Display(dir), ErrNotKeyphrases)
	}
	if err != nil {
		return nil, err
	}
	if store.Unfinished(dir) {
		return nil, fmt.Errorf("%s is in the middle of a commit; wait for its run, or run the job again to finish it", vfs.Display(dir))
	}
	return &Folder{dir: dir, files: manifest.Files}, nil
}

var errChanged = errors.New("it is not as the manifest describes it; if a run is going on, export again when it has ended")

// each calls visit on every paper with its phrases. A part's two files are in the same order.
func (f *Folder) each(ctx context.Context, visit func(*table.Paper, []table.Keyphrase) error) error {
	for _, file := range f.files {
		if part, ok := strings.CutPrefix(file.Path, "papers/"); ok {
			if err := f.eachOfPart(ctx, file, store.File{Path: "keyphrases/" + part}, visit); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *Folder) eachOfPart(ctx context.Context, papers, phrases store.File, visit func(*table.Paper, []table.Keyphrase) error) error {
	next, stop := iter.Pull2(rowsOf[table.Keyphrase](phrases.In(f.dir)))
	defer stop()
	var count int64
	for p, err := range rowsOf[table.Paper](papers.In(f.dir)) {
		if err = errors.Join(err, context.Cause(ctx)); err != nil {
			return err
		}
		own := make([]table.Keyphrase, len(p.Keyphrases))
		for i := range own {
			k, err, ok := next()
			if err != nil {
				return err
			}
			if !ok || k.ID != p.ID {
				return fmt.Errorf("%s: %w", phrases.Path, errChanged)
			}
			own[i] = *k
		}
		count++
		if err := visit(p, own); err != nil {
			return err
		}
	}
	if count != papers.Rows {
		return fmt.Errorf("%s: %w", papers.Path, errChanged)
	}
	return nil
}

func rowsOf[Row any](path string) iter.Seq2[*Row, error] {
	return func(yield func(*Row, error) bool) {
		errStop := errors.New("no more rows are wanted")
		err := table.Read(path, func(rows []Row) error {
			for i := range rows {
				if !yield(&rows[i], nil) {
					return errStop
				}
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStop) {
			yield(nil, err)
		}
	}
}

// EachReject calls visit on every reject.
func (f *Folder) EachReject(visit func(*table.Reject)) error {
	for _, file := range f.files {
		if !strings.HasPrefix(file.Path, "rejects/") {
			continue
		}
		for r, err := range rowsOf[table.Reject](file.In(f.dir)) {
			if err != nil {
				return err
			}
			visit(r)
		}
	}
	return nil
}

func buffered(w io.Writer, write func(*bufio.Writer) error) error {
	buffer := bufio.NewWriter(w)
	if err := write(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}
