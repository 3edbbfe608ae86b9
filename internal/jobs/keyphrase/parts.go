package keyphrase

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"paperpipe/internal/jobs"
	"paperpipe/internal/store"
	"paperpipe/internal/table"
)

// A part is a file of papers and the file of their phrases, under the same name
// in these two folders. A commit adds, rewrites or removes both at once.
const (
	papersDir  = "papers/"
	phrasesDir = "keyphrases/"
)

// A part is committed at this size or age, which bounds what a crash can lose.
const (
	partPapers = 100_000
	partAge    = 5 * time.Minute
)

// partWriter writes new rows, a part at a time.
type partWriter struct {
	*job
	count int

	task        *store.Task // nil between parts
	opened      time.Time
	papersFile  *store.Writer
	phrasesFile *store.Writer
	papers      *table.Writer[table.Paper]
	phrases     *table.Writer[table.Keyphrase]
}

func (w *partWriter) open() (err error) {
	part := fmt.Sprintf("run_date=%s/%s-%05d.parquet", w.Metrics.StartedAt.Format(time.DateOnly), w.Metrics.RunID, w.count)
	w.count++
	w.task, w.opened = w.Store.Task(part, nil), time.Now()
	// Phrases are published first, so that no reader finds a paper without them.
	if w.phrasesFile, err = w.task.Create(phrasesDir + part); err != nil {
		return err
	}
	if w.papersFile, err = w.task.Create(papersDir + part); err != nil {
		return err
	}
	w.papers, w.phrases = table.NewWriter[table.Paper](w.papersFile), table.NewWriter[table.Keyphrase](w.phrasesFile)
	return nil
}

func (w *partWriter) add(b *batch) error {
	if w.task == nil {
		if err := w.open(); err != nil {
			return err
		}
	}
	if err := errors.Join(w.papers.Write(b.rows), w.phrases.Write(b.phrases)); err != nil {
		return err
	}
	w.tally(b)
	if w.papers.Rows() >= int64(cmp.Or(w.SegmentRecords, partPapers)) || time.Since(w.opened) >= partAge {
		return w.commit()
	}
	return nil
}

func (w *partWriter) tally(b *batch) {
	w.Metrics.Records.Kept += int64(len(b.rows))
	count := w.Metrics.Phrases
	for i, row := range b.rows {
		if replaces := b.orders[i].replaces; replaces != "" {
			w.obsolete.add(replaces, row.ID)
			count.PapersReplaced++
		}
		if len(row.Keyphrases) == 0 {
			count.PapersWithNone++
		}
		if row.Truncated {
			count.PapersTruncated++
		}
	}
	for _, k := range b.phrases {
		if k.Present {
			count.Present++
		} else {
			count.Absent++
		}
	}
}

// commit publishes the open part, and takes out the rows that it replaces.
func (w *partWriter) commit() error {
	if w.task == nil && len(w.obsolete) == 0 {
		return nil
	}
	if w.task != nil {
		w.papersFile.Rows, w.phrasesFile.Rows = w.papers.Rows(), w.phrases.Rows()
		if err := errors.Join(w.papers.Close(), w.phrases.Close()); err != nil {
			return err
		}
		if err := w.task.Seal(); err != nil {
			return err
		}
		w.next.Add, w.task = append(w.next.Add, w.task.Files()...), nil
	}
	for _, part := range slices.Sorted(maps.Keys(w.obsolete)) {
		if err := w.rewrite(part); err != nil {
			return fmt.Errorf("take old rows out of %s: %w", part, err)
		}
	}
	if err := w.Store.Publish(w.next); err != nil {
		return err
	}
	w.next.Add, w.next.Remove = nil, nil
	clear(w.obsolete)
	return nil
}

func (w *partWriter) discard() {
	if w.task != nil {
		w.task.Discard()
	}
}

// obsolete holds ids by part.
type obsolete map[string]map[string]bool

func (o obsolete) add(part, id string) {
	if o[part] == nil {
		o[part] = map[string]bool{}
	}
	o[part][id] = true
}

// rewrite adds a part without its obsolete rows to the next commit.
func (j *job) rewrite(part string) error {
	gone := j.obsolete[part]
	if papers, _ := j.Store.Published(papersDir + part); papers.Rows == int64(len(gone)) {
		j.next.Remove = append(j.next.Remove, papersDir+part, phrasesDir+part)
		return nil
	}
	task := j.Store.Task(part, nil)
	defer task.Discard()
	if err := copyRows(j.Store, task, papersDir+part, func(p table.Paper) bool { return gone[p.ID] }); err != nil {
		return err
	}
	if err := copyRows(j.Store, task, phrasesDir+part, func(k table.Keyphrase) bool { return gone[k.ID] }); err != nil {
		return err
	}
	err := task.Seal()
	j.next.Add = append(j.next.Add, task.Files()...)
	return err
}

func copyRows[Row any](s *store.Store, task *store.Task, path string, drop func(Row) bool) error {
	return jobs.WriteTable(task, path, func(write func([]Row) error) error {
		return table.Read(s.Path(store.File{Path: path}), func(rows []Row) error { return write(slices.DeleteFunc(rows, drop)) })
	})
}
