package export

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"strings"

	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/internal/storage/vfs"
)

// folder is a keyphrase output, as its manifest described it when it was opened.
type folder struct {
	dir      string
	files    []store.File
	concepts map[string]store.File // by the name of their part

	withoutGold int64 // papers exported so far with an empty target
}

// stored is a paper with its rows of the other tables.
type stored struct {
	*table.Paper
	phrases  []table.Keyphrase
	concepts []table.Concept // nil if its model had no thesaurus
}

func open(dir string, needsConcepts bool) (*folder, error) {
	manifest, err := store.ReadManifest(dir)
	if errors.Is(err, fs.ErrNotExist) || err == nil && manifest.Job != "keyphrase" {
		return nil, usagef("%s is not the output of `pipeline run keyphrase`", vfs.Display(dir))
	}
	if err != nil {
		return nil, err
	}
	if store.Unfinished(dir) {
		return nil, fmt.Errorf("%s is in the middle of a commit; wait for its run, or run the job again to finish it", vfs.Display(dir))
	}
	f := &folder{dir: dir, files: manifest.Files, concepts: map[string]store.File{}}
	for _, file := range f.files {
		if part, ok := strings.CutPrefix(file.Path, "concepts/"); ok {
			f.concepts[part] = file
		}
	}
	if needsConcepts && len(f.concepts) == 0 {
		return nil, usagef("%s has no concepts; run keyphrase with --vocabulary and --backfill", vfs.Display(dir))
	}
	return f, nil
}

var errChanged = errors.New("it is not as the manifest describes it; if a run is going on, export again when it has ended")

// each calls visit on every paper. A part's files are all in the same order.
func (f *folder) each(ctx context.Context, visit func(stored) error) error {
	for _, file := range f.files {
		if part, ok := strings.CutPrefix(file.Path, "papers/"); ok {
			if err := f.eachOfPart(ctx, file, part, visit); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *folder) eachOfPart(ctx context.Context, file store.File, part string, visit func(stored) error) error {
	phrasesFile := store.File{Path: "keyphrases/" + part}
	phrases := follow(phrasesFile.In(f.dir), func(k *table.Keyphrase) string { return k.ID })
	defer phrases.stop()
	conceptsFile, hasConcepts := f.concepts[part]
	concepts := follow(conceptsFile.In(f.dir), func(c *table.Concept) string { return c.ID })
	defer concepts.stop()

	var papersRead, conceptsRead int64
	for row, err := range rowsOf[table.Paper](file.In(f.dir)) {
		p := stored{Paper: row}
		if err = errors.Join(err, context.Cause(ctx)); err == nil {
			p.phrases, err = phrases.of(p.ID)
		}
		if err == nil && hasConcepts {
			p.concepts, err = concepts.of(p.ID)
		}
		if err == nil && len(p.phrases) != len(p.Keyphrases) {
			err = fmt.Errorf("%s: %w", phrasesFile.Path, errChanged)
		}
		if err == nil {
			err = visit(p)
		}
		if err != nil {
			return err
		}
		papersRead, conceptsRead = papersRead+1, conceptsRead+int64(len(p.concepts))
	}
	switch {
	case papersRead != file.Rows:
		return fmt.Errorf("%s: %w", file.Path, errChanged)
	case conceptsRead != conceptsFile.Rows:
		return fmt.Errorf("%s: %w", conceptsFile.Path, errChanged)
	}
	return nil
}

// follower reads a table that has some rows for each paper. It opens the file on first use.
type follower[Row any] struct {
	next  func() (*Row, error, bool)
	stop  func()
	id    func(*Row) string
	ahead *Row
}

func follow[Row any](path string, id func(*Row) string) *follower[Row] {
	next, stop := iter.Pull2(rowsOf[Row](path))
	return &follower[Row]{next: next, stop: stop, id: id}
}

// of returns the rows that come next and have this id. The list is never nil.
func (f *follower[Row]) of(id string) (rows []Row, err error) {
	for rows = []Row{}; ; rows, f.ahead = append(rows, *f.ahead), nil {
		if f.ahead == nil {
			f.ahead, err, _ = f.next()
		}
		if f.ahead == nil || f.id(f.ahead) != id {
			return rows, err
		}
	}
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
