package nightly

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
)

const (
	papersDir    = "papers/"
	phrasesDir   = "keyphrases/"
	conceptsDir  = "concepts/"
	historyDir   = "history/"
	deletionsDir = "deletions/"
	undoDir      = "undo/"
	undoPapers   = ".papers"
)

// A part is committed at this size or age, which bounds what a crash can lose.
const (
	partPapers = 100_000
	partAge    = 5 * time.Minute
)

// A part is a file of papers, the file of their phrases and, if their model has a
// vocabulary, that of their concepts, in the same order and all of one model. A commit
// changes them at once. A part may lose papers but never gains any, and its name is
// never used again; the ledger relies on that.
type part string

type kind int

const (
	current   kind = iota // run_date=DATE/NAME.parquet, under each table's folder
	undo                  // undo/BACKFILL/run_date=DATE/NAME, which a backfill displaced and no glob finds
	history               // history/run_date=DATE/NAME.parquet: replaced papers alone, of any model
	deletions             // deletions/NAME.parquet, which has table.Deletion for its papers
)

func (p part) kind() kind {
	top, _, _ := strings.Cut(string(p), "/")
	return map[string]kind{undoDir: undo, historyDir: history, deletionsDir: deletions}[top+"/"]
}

func (p part) papers() string {
	if p.kind() > undo {
		return string(p)
	}
	return p.file(papersDir, undoPapers)
}

func (p part) phrases() string  { return p.file(phrasesDir, ".phrases") }
func (p part) concepts() string { return p.file(conceptsDir, ".concepts") }

func (p part) file(dir, undoSuffix string) string {
	if p.kind() == undo {
		return string(p) + undoSuffix
	}
	return dir + string(p)
}

// day is the part's run_date=DATE.
func (p part) day() string { return path.Base(path.Dir(string(p))) }

func (j *Job) today() string { return "run_date=" + j.Metrics.StartedAt.Format(time.DateOnly) }

func (j *Job) newPart(day string) part { return part(day + "/" + j.newName() + ".parquet") }

// parts lists the published ones of some kinds.
func (j *Job) parts(kinds ...kind) (parts []part) {
	for _, f := range j.Store.Manifest().Files {
		p := part(strings.TrimSuffix(strings.TrimPrefix(f.Path, papersDir), undoPapers))
		if p.papers() == f.Path && slices.Contains(kinds, p.kind()) {
			parts = append(parts, p)
		}
	}
	return parts
}

func (j *Job) rows(p part) int64 {
	f, _ := j.Store.Published(p.papers())
	return f.Rows
}

func (j *Job) removePart(p part) { j.remove(p.papers(), p.phrases(), p.concepts()) }

// partSize is partPapers, but for tests.
func (j *Job) partSize() int64 { return int64(cmp.Or(j.SegmentRecords, partPapers)) }

// partWriter writes a new part's files. A table that the part lacks is nil.
type partWriter struct {
	papers   *table.Writer[table.Paper]
	phrases  *table.Writer[table.Keyphrase]
	concepts *table.Writer[table.Concept]
	closers  []func() error
}

func createPart(task *store.Task, p part, withConcepts bool) (w *partWriter, err error) {
	w = &partWriter{}
	// Papers are published last, so that no reader finds one without its phrases.
	if p.kind() != history {
		w.phrases, err = addTable[table.Keyphrase](w, task, p.phrases())
	}
	if withConcepts && err == nil {
		w.concepts, err = addTable[table.Concept](w, task, p.concepts())
	}
	if err == nil {
		w.papers, err = addTable[table.Paper](w, task, p.papers())
	}
	return w, err
}

func addTable[Row any](w *partWriter, task *store.Task, path string) (*table.Writer[Row], error) {
	file, err := task.Create(path)
	if err != nil {
		return nil, err
	}
	rows := table.NewWriter[Row](file)
	w.closers = append(w.closers, func() error {
		file.Rows = rows.Rows()
		return rows.Close()
	})
	return rows, nil
}

func (w *partWriter) close() (err error) {
	for _, closer := range w.closers {
		err = errors.Join(err, closer())
	}
	return err
}

// writePart adds a new part to the next commit.
func (j *Job) writePart(p part, withConcepts bool, fill func(*partWriter) error) error {
	return j.write(func(task *store.Task) error { return fillPart(task, p, withConcepts, fill) })
}

func fillPart(task *store.Task, p part, withConcepts bool, fill func(*partWriter) error) error {
	w, err := createPart(task, p, withConcepts)
	if err == nil {
		err = fill(w)
	}
	if err != nil {
		return err
	}
	return w.close()
}

// copyPart writes the papers of a part for which keep, which may change them, is true, and their rows of the other tables.
func (j *Job) copyPart(w *partWriter, from part, keep func(*table.Paper) bool) error {
	kept := map[string]bool{}
	err := copyRows(j.path(from.papers()), w.papers.Write, func(row *table.Paper) bool {
		if keep(row) {
			kept[row.ID] = true
		}
		return kept[row.ID]
	})
	if err == nil && w.phrases != nil {
		err = copyRows(j.path(from.phrases()), w.phrases.Write, func(k *table.Keyphrase) bool { return kept[k.ID] })
	}
	if err == nil && w.concepts != nil {
		err = copyRows(j.path(from.concepts()), w.concepts.Write, func(c *table.Concept) bool { return kept[c.ID] })
	}
	return err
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
