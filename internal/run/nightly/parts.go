package nightly

import (
	"cmp"
	"errors"
	"path"
	"strings"
	"time"

	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
)

const (
	papersDir  = "papers/"
	phrasesDir = "keyphrases/"
	undoDir    = "undo/"
	undoPapers = ".papers"
)

// A part is committed at this size or age, which bounds what a crash can lose.
const (
	partPapers = 100_000
	partAge    = 5 * time.Minute
)

// A part is a file of papers and the file of their phrases, in the same order and
// all of one model. A commit changes both at once. A part may lose papers but never
// gains any, and its name is never used again; the ledger relies on that.
//
// A current part is named run_date=DATE/NAME.parquet, under papers/ and keyphrases/.
// One that a backfill displaced is undo/BACKFILL/run_date=DATE/NAME, where no glob finds it.
type part string

func (p part) isUndo() bool { return strings.HasPrefix(string(p), undoDir) }

func (p part) papers() string {
	if p.isUndo() {
		return string(p) + undoPapers
	}
	return papersDir + string(p)
}

func (p part) phrases() string {
	if p.isUndo() {
		return string(p) + ".phrases"
	}
	return phrasesDir + string(p)
}

// day is the part's run_date=DATE.
func (p part) day() string { return path.Base(path.Dir(string(p))) }

func (j *job) today() string { return "run_date=" + j.Metrics.StartedAt.Format(time.DateOnly) }

func (j *job) newPart(day string) part { return part(day + "/" + j.newName() + ".parquet") }

// parts lists what is published.
func (j *job) parts() (current, undo []part) {
	for _, f := range j.Store.Manifest().Files {
		if name, ok := strings.CutPrefix(f.Path, papersDir); ok {
			current = append(current, part(name))
		} else if name, ok := strings.CutSuffix(f.Path, undoPapers); ok && part(name).isUndo() {
			undo = append(undo, part(name))
		}
	}
	return current, undo
}

func (j *job) rows(p part) int64 {
	f, _ := j.Store.Published(p.papers())
	return f.Rows
}

func (j *job) removePart(p part) { j.remove(p.papers(), p.phrases()) }

// partSize is partPapers, but for tests.
func (j *job) partSize() int64 { return int64(cmp.Or(j.SegmentRecords, partPapers)) }

// partWriter writes a new part's files.
type partWriter struct {
	papersFile, phrasesFile *store.Writer
	papers                  *table.Writer[table.Paper]
	phrases                 *table.Writer[table.Keyphrase]
}

func createPart(task *store.Task, p part) (w *partWriter, err error) {
	w = &partWriter{}
	// Phrases are published first, so that no reader finds a paper without them.
	if w.phrasesFile, err = task.Create(p.phrases()); err != nil {
		return nil, err
	}
	if w.papersFile, err = task.Create(p.papers()); err != nil {
		return nil, err
	}
	w.papers, w.phrases = table.NewWriter[table.Paper](w.papersFile), table.NewWriter[table.Keyphrase](w.phrasesFile)
	return w, nil
}

func (w *partWriter) close() error {
	w.papersFile.Rows, w.phrasesFile.Rows = w.papers.Rows(), w.phrases.Rows()
	return errors.Join(w.papers.Close(), w.phrases.Close())
}

// writePart adds a new part to the next commit.
func (j *job) writePart(p part, fill func(*partWriter) error) error {
	return j.write(func(task *store.Task) error {
		w, err := createPart(task, p)
		if err == nil {
			err = fill(w)
		}
		if err != nil {
			return err
		}
		return w.close()
	})
}

// copyPart writes the papers of a part for which keep, which may change them, is true, and their phrases.
func (j *job) copyPart(w *partWriter, from part, keep func(*table.Paper) bool) error {
	kept := map[string]bool{}
	err := copyRows(j.path(from.papers()), w.papers.Write, func(row *table.Paper) bool {
		if keep(row) {
			kept[row.ID] = true
		}
		return kept[row.ID]
	})
	if err != nil {
		return err
	}
	return copyRows(j.path(from.phrases()), w.phrases.Write, func(k *table.Keyphrase) bool { return kept[k.ID] })
}

func copyRows[Row any](path string, write func([]Row) error, keep func(*Row) bool) error {
	return table.Read(path, func(rows []Row) error {
		kept := rows[:0]
		for i := range rows {
			if keep(&rows[i]) {
				kept = append(kept, rows[i])
			}
		}
		return write(kept)
	})
}
