package nightly

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"paperpipe/internal/run"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/spill"
	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/paper"
)

// edit is a change to a stored row that needs no model.
type edit struct {
	drop       bool
	undoable   bool         // a dropped row is kept for a rollback
	supersedes []string     // of a row that stays
	newer      *paper.Paper // where its metadata now comes from, if that changes
}

// edits are those of one part, by id.
type edits map[string]edit

type editsByPart map[part]edits

func (e editsByPart) set(p part, id string, change edit) {
	if e[p] == nil {
		e[p] = edits{}
	}
	e[p][id] = change
}

// amend brings the stored rows in line with the plan, before the model starts. The block
// list is published in the same commit as its removals, so the two never disagree.
func (j *job) amend(ctx context.Context) error {
	if j.put(j.blocked.Files...); len(j.blocked.Files) == 0 {
		j.remove(run.BlockListFile)
	}
	j.quarantine.release(func(f failed) bool { return j.blocked.IDs[f.ID] || j.blocked.IDs[f.StoredAs] })
	if j.pending == 0 && j.amended == 0 && len(j.lost) == 0 {
		return j.writeQuarantine()
	}
	return j.Phase("amend", 0, func(*progress.Meter) error {
		err := j.eachStaged(ctx, j.refreshes, func(fields []string, p *paper.Paper) error {
			return j.addEdit(part(fields[0]), fields[1], fields[2:], p)
		})
		if err == nil {
			err = j.applyEdits(ctx)
		}
		if err != nil {
			return err
		}
		for p := range j.lost {
			j.removePart(p)
		}
		// A plain glob needs the same columns in every file.
		if len(j.outdated) > 0 {
			j.Log.Info("adding this release's columns to the stored papers", "files", len(j.outdated))
		}
		for _, p := range slices.Sorted(maps.Keys(j.outdated)) {
			if err := j.rewrite(ctx, p, nil); err != nil {
				return err
			}
		}
		j.state.SameColumns = true
		if err := j.writeQuarantine(); err != nil {
			return err
		}
		return j.commit()
	})
}

// An edit's record is its part, its id, the newer paper if any, and what the row
// supersedes. One with neither drops the row.
func (j *job) addEdit(p part, id string, supersedes []string, newer *paper.Paper) error {
	var block staged.Block
	if newer != nil {
		metadata := *newer
		metadata.Title, metadata.Abstract = "", ""
		block = staged.Papers.Encode([]paper.Paper{metadata})
	}
	j.amended++
	return j.edits.Add(spill.AppendFields(spill.AppendFields(nil, string(p), id, string(block)), supersedes...))
}

func (j *job) applyEdits(ctx context.Context) error {
	return eachPart(j.edits, func(p part, records [][]string) error {
		changes := edits{}
		for _, f := range records {
			change := edit{drop: f[1] == "" && len(f) == 2, supersedes: f[2:]}
			if f[1] != "" {
				papers, err := staged.Papers.Decode(staged.Block(f[1]))
				if err != nil {
					return err
				}
				change.newer = &papers[0]
				j.Metrics.Table.Refreshed++
			} else if change.drop && !p.isUndo() {
				j.Metrics.Table.Withdrawn++
			}
			changes[f[0]] = change
		}
		return j.rewrite(ctx, p, changes)
	})
}

// eachPart groups records by their first field, and passes on the other fields.
func eachPart(sorter *spill.Sorter, visit func(p part, records [][]string) error) error {
	var current part
	var records [][]string
	flush := func() (err error) {
		if len(records) > 0 {
			err = visit(current, records)
		}
		records = nil
		return err
	}
	err := sorter.Each(func(record []byte) (err error) {
		fields := spill.Fields(record)
		if part(fields[0]) != current {
			err = flush()
		}
		current, records = part(fields[0]), append(records, fields[1:])
		return err
	})
	if err != nil {
		return err
	}
	return flush()
}

func (j *job) rewriteAll(ctx context.Context, changes editsByPart) error {
	for _, p := range slices.Sorted(maps.Keys(changes)) {
		if err := j.rewrite(ctx, p, changes[p]); err != nil {
			return err
		}
	}
	return nil
}

// rewrite adds a published part, as edited, to the next commit.
func (j *job) rewrite(ctx context.Context, p part, changes edits) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	delete(j.outdated, p)
	var dropped, undoable int64
	for _, change := range changes {
		if change.drop {
			dropped++
		}
		if change.undoable {
			undoable++
		}
	}
	if undoable > 0 {
		if err := j.keepForRollback(p, changes); err != nil {
			return fmt.Errorf("keep rows of %s for a rollback: %w", p, err)
		}
	}
	if dropped > 0 && dropped == j.rows(p) {
		j.removePart(p)
		return nil
	}
	err := j.write(func(task *store.Task) error {
		err := run.WriteTable(task, p.papers(), func(write func([]table.Paper) error) error {
			return copyRows(j.path(p.papers()), write, changes.apply)
		})
		if err != nil || dropped == 0 {
			return err
		}
		return run.WriteTable(task, p.phrases(), func(write func([]table.Keyphrase) error) error {
			return copyRows(j.path(p.phrases()), write, func(k *table.Keyphrase) bool { return !changes[k.ID].drop })
		})
	})
	if err != nil {
		return fmt.Errorf("rewrite %s: %w", p, err)
	}
	return nil
}

// apply edits a row, and reports whether it stays.
func (e edits) apply(row *table.Paper) bool {
	change, edited := e[row.ID]
	if edited {
		row.Supersedes = change.supersedes
	}
	if change.newer != nil {
		row.Source, row.Carried = table.SourceOf(change.newer), table.CarriedOf(change.newer)
	}
	return !change.drop
}
