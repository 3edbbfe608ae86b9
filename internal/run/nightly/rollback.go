package nightly

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"paperpipe/internal/run/nightly/ledger"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
)

// undoFolder holds the rows that a backfill to a model has displaced.
func undoFolder(model string) string { return undoDir + store.Fingerprint(model)[:12] + "/" }

// keepForRollback copies a part's undoable rows. It ends the chance to roll back a backfill to another model.
func (j *job) keepForRollback(p part, changes edits) error {
	folder := undoFolder(j.Metrics.Model)
	_, undo := j.parts()
	for _, old := range undo {
		if !strings.HasPrefix(string(old), folder) {
			j.removePart(old)
		}
	}
	return j.writePart(part(folder+p.day()+"/"+j.newName()), func(w *partWriter) error {
		return j.copyPart(w, p, func(row *table.Paper) bool { return changes[row.ID].undoable })
	})
}

// rollBack puts back the rows that the latest backfill displaced, about a part's worth in each commit.
func (j *job) rollBack(ctx context.Context) error {
	if !j.o.Rollback {
		return nil
	}
	_, undo := j.parts()
	if len(undo) == 0 {
		j.Log.Warn("there is no backfill to roll back")
		return nil
	}
	return j.Phase("rollback", 0, func(*progress.Meter) error {
		for len(undo) > 0 {
			n := 0
			for rows := int64(0); n < len(undo) && rows < j.partSize(); n++ {
				rows += j.rows(undo[n])
			}
			if err := j.restore(ctx, undo[:n]); err != nil {
				return err
			}
			undo = undo[n:]
		}
		return nil
	})
}

// successor is a row that may have taken the place of one in undo/.
type successor struct {
	part part
	row  table.Paper // without its text
}

// restore skips a paper that has been revised or withdrawn since, or redone by a third model.
func (j *job) restore(ctx context.Context, undo []part) error {
	for _, p := range undo {
		if loss, err := j.partLoss(p); err != nil || loss != "" {
			return cmp.Or(err, fmt.Errorf("cannot roll back: %s; restore it, or run once without --rollback to give up its rows", loss))
		}
	}
	successors, err := j.successors(ctx, undo)
	if err != nil {
		return err
	}
	changes, restored := editsByPart{}, int64(0)
	for _, p := range undo {
		back := j.newPart(p.day())
		before := restored
		err := j.writePart(back, func(w *partWriter) error {
			return j.copyPart(w, p, func(row *table.Paper) bool {
				s := successors[row.ID]
				if s == nil || s.row.TextHash != row.TextHash || !strings.HasPrefix(string(p), undoFolder(s.row.Model)) {
					return false
				}
				if row.Lineage = s.row.Lineage; s.row.Updated > row.Updated {
					row.Source, row.Carried = s.row.Source, s.row.Carried
				}
				changes.set(s.part, row.ID, edit{drop: true})
				delete(successors, row.ID)
				restored++
				return true
			})
		})
		if err != nil {
			return err
		}
		if j.removePart(p); restored == before {
			j.removePart(back)
		}
	}
	if err := j.rewriteAll(ctx, changes); err != nil {
		return err
	}
	j.Metrics.Table.RolledBack += restored
	return j.commit()
}

// successors finds the current rows of the papers in some parts.
func (j *job) successors(ctx context.Context, undo []part) (map[string]*successor, error) {
	found := map[string]*successor{}
	var hashes []uint64
	for _, p := range undo {
		err := table.Read(j.path(p.papers()), func(rows []identityRow) error {
			for _, row := range rows {
				found[row.ID], hashes = nil, append(hashes, ledger.Hash(row.ID))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	slices.Sort(hashes)
	mayHold, err := j.index.find(hashes)
	if err != nil {
		return nil, err
	}
	current, _ := j.parts()
	for _, p := range current {
		if !mayHold(string(p)) {
			continue
		}
		if loss, err := j.partLoss(p); err != nil || loss != "" {
			return nil, cmp.Or(err, fmt.Errorf("cannot roll back: %s; run once without --rollback to mend that", loss))
		}
		err := table.Read(j.path(p.papers()), func(rows []table.Paper) error {
			for _, row := range rows {
				if _, wanted := found[row.ID]; wanted {
					row.Title, row.Abstract, row.RawOutput, row.Keyphrases = "", "", nil, nil
					found[row.ID] = &successor{p, row}
				}
			}
			return context.Cause(ctx)
		})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}
