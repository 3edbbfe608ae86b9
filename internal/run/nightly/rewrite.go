package nightly

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"paperpipe/internal/identity"
	"paperpipe/internal/run/nightly/ledger"
	"paperpipe/internal/storage/spill"
	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
)

// edits are the changes to one part's rows, by id. Only an update needs more than its Action.
type edits map[string]*staged.Row

type editsByPart map[part]edits

func (e editsByPart) set(p part, id string, action staged.Action) {
	if e[p] == nil {
		e[p] = edits{}
	}
	e[p][id] = &staged.Row{Action: action}
}

func (e editsByPart) apply(ctx context.Context, j *Job) error {
	w := j.newRewriter()
	defer w.discard()
	for _, p := range slices.Sorted(maps.Keys(e)) {
		if err := w.rewrite(ctx, p, e[p]); err != nil {
			return err
		}
	}
	return w.close(ctx)
}

// rewriter adds edited parts to the next commit, each at most once, and one part of history with the rows that they lose.
type rewriter struct {
	*Job
	files   *writers
	task    *store.Task
	history *partWriter // nil until it has a row

	sorter *spill.Sorter
	gained *ledger.Builder // the names that updates have given rows
}

func (j *Job) newRewriter() *rewriter {
	sorter := spill.New(j.TempDir(), min(j.SortMemory()/4, ledgerMemory))
	return &rewriter{Job: j, files: j.newWriters(), task: j.newTask(), sorter: sorter, gained: ledger.NewBuilder(sorter)}
}

func (w *rewriter) discard() {
	_ = w.files.group.Wait() // only an earlier error leaves one unseen
	w.task.Discard()
	w.sorter.Close()
}

func (w *rewriter) close(ctx context.Context) error {
	if err := w.files.wait(); err != nil {
		return err
	}
	if w.gained.Entries() > 0 {
		if err := w.writeLedger(ctx, w.gained); err != nil {
			return err
		}
	}
	if w.history == nil {
		return nil
	}
	if err := w.history.close(); err != nil {
		return err
	}
	err := w.task.Seal()
	w.put(w.task.Files()...)
	return err
}

func (w *rewriter) rewrite(ctx context.Context, p part, changes edits) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	if err := w.edit(p, changes); err != nil {
		return fmt.Errorf("rewrite %s: %w", p, err)
	}
	return nil
}

func (w *rewriter) edit(p part, changes edits) error {
	var numbers, needed []int64
	var dropped, undoable int64
	err := table.EachValue(w.path(p.papers()), "id", func(number int64, id string) error {
		change := changes[id]
		if change == nil {
			return nil
		}
		if numbers = append(numbers, number); change.Action == staged.Update || change.Action == staged.Retire {
			needed = append(needed, number)
		}
		if change.Action != staged.Update {
			dropped++
		}
		if change.Action == staged.Redo {
			undoable++
		}
		return nil
	})
	if err != nil {
		return err
	}
	updated, err := w.takeRows(p, needed, changes)
	if err != nil {
		return err
	}
	_, lost := w.lost[p]
	if undoable > 0 && !lost {
		if err := w.keepForRollback(p, changes); err != nil {
			return err
		}
	}
	if dropped == w.rows(p) {
		w.removePart(p)
		return nil
	}
	w.files.start(func(task *store.Task) error {
		return editFile(w.Job, task, p.papers(), numbers, func(i int) *table.Paper { return updated[numbers[i]] })
	})
	if dropped == 0 || lost || p.kind() == history {
		return nil
	}
	w.files.start(func(task *store.Task) error {
		if err := dropRows[table.Keyphrase](w.Job, task, p.phrases(), changes); err != nil || !w.has(p.concepts()) {
			return err
		}
		return dropRows[table.Concept](w.Job, task, p.concepts(), changes)
	})
	return nil
}

// takeRows returns the updated ones of some rows, and keeps those that lose a value in the history.
func (w *rewriter) takeRows(p part, numbers []int64, changes edits) (map[int64]*table.Paper, error) {
	updated, i := map[int64]*table.Paper{}, 0
	if len(numbers) == 0 {
		return updated, nil
	}
	err := table.Pick(w.path(p.papers()), numbers, func(old *table.Paper) (err error) {
		change, number := changes[old.ID], numbers[i]
		if i++; change.Action == staged.Update {
			row := *old
			describe(&row, change)
			if updated[number] = &row; !reflect.DeepEqual(valuesOf(old), valuesOf(&row)) {
				w.Metrics.Table.Refreshed++
			}
			if !losesValue(old, &row) {
				return nil
			}
		}
		if w.history == nil {
			if w.history, err = createPart(w.task, w.newPart(historyDir+w.today()), false); err != nil {
				return err
			}
		}
		return w.history.papers.Write([]table.Paper{*old})
	})
	if err != nil || len(updated) == 0 {
		return updated, err
	}
	return updated, w.gained.Index(gainedBy(string(p)), func(add func(string) error) (string, error) {
		index := newRowIndexer(add)
		for _, number := range numbers {
			if row := updated[number]; row != nil {
				if err := index(&nameRow{row.ID, row.SourceID, row.Scheme, row.DOI, row.PMID, row.ArxivID, row.Arrivals}); err != nil {
					return "", err
				}
			}
		}
		return "", nil
	})
}

// valuesOf spells a row's metadata. A value that it lacks is empty.
func valuesOf(row *table.Paper) []string {
	p := row.Paper()
	list := func(values []string) string {
		if len(values) == 0 {
			return ""
		}
		encoded, _ := json.Marshal(values)
		return string(encoded)
	}
	year := ""
	if p.Year != 0 {
		year = fmt.Sprint(p.Year)
	}
	return []string{year, p.Date, p.Venue, p.DOI, p.PMID, p.ArxivID, list(p.Fields), list(p.Gold), p.Updated, p.Extra}
}

// losesValue is false for a row that only gains values, or a later update date.
func losesValue(old, row *table.Paper) bool {
	was, is := valuesOf(old), valuesOf(row)
	for i := range was[:len(was)-2] {
		if was[i] != "" && was[i] != is[i] {
			return true
		}
	}
	var kept, now any
	_ = json.Unmarshal([]byte(identity.MergeExtra(row.Extra, old.Extra)), &kept)
	_ = json.Unmarshal([]byte(row.Extra), &now)
	return !reflect.DeepEqual(kept, now)
}

func dropRows[Row any](j *Job, task *store.Task, path string, changes edits) error {
	var numbers []int64
	last, drop := "", false
	err := table.EachValue(j.path(path), "id", func(number int64, id string) error {
		if id != last {
			last, drop = id, changes[id] != nil && changes[id].Action != staged.Update
		}
		if drop {
			numbers = append(numbers, number)
		}
		return nil
	})
	if err != nil || len(numbers) == 0 {
		return err
	}
	return editFile(j, task, path, numbers, func(int) *Row { return nil })
}

func editFile[Row any](j *Job, task *store.Task, path string, numbers []int64, with func(i int) *Row) error {
	file, err := task.Create(path)
	if err == nil {
		file.Rows, err = table.Edit(file, j.path(path), numbers, with)
	}
	if err != nil {
		return fmt.Errorf("rewrite %s: %w", path, err)
	}
	return nil
}
