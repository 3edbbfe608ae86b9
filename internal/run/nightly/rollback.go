package nightly

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"paperpipe/internal/identity"
	"paperpipe/internal/run/nightly/ledger"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
)

// undoFolder holds the rows that a backfill to a model has displaced.
func undoFolder(model string) string { return undoDir + store.Fingerprint(model)[:12] + "/" }

// keepForRollback copies a part's undoable rows. It ends the chance to roll back a backfill to another model.
func (j *Job) keepForRollback(p part, changes edits) error {
	folder := undoFolder(j.Metrics.Model)
	for _, old := range j.parts(undo) {
		if !strings.HasPrefix(string(old), folder) {
			j.removePart(old)
		}
	}
	return j.writePart(part(folder+p.day()+"/"+j.newName()), j.has(p.concepts()), func(w *partWriter) error {
		return j.copyPart(w, p, func(row *table.Paper) bool { return changes[row.ID] != nil && changes[row.ID].Action == staged.Redo })
	})
}

// RollBack, if it is asked for, puts back the rows that the latest backfill displaced, about a part's worth in each commit.
func (j *Job) RollBack(ctx context.Context) error {
	if !j.o.Rollback {
		return nil
	}
	parts := j.parts(undo)
	if len(parts) == 0 {
		j.Log.Warn("there is no backfill to roll back")
		return nil
	}
	return j.untilDeadline(ctx, func(ctx context.Context) error {
		return j.Phase("rollback", 0, func(*progress.Meter) error {
			for len(parts) > 0 {
				n := 0
				for rows := int64(0); n < len(parts) && rows < j.partSize(); n++ {
					rows += j.rows(parts[n])
				}
				if err := j.restore(ctx, parts[:n]); err != nil {
					return err
				}
				parts = parts[n:]
			}
			return nil
		})
	})
}

// successor is a row that may have taken the place of one in undo/.
type successor struct {
	part part
	row  table.Paper // without its text
}

// restore skips a paper that has been revised or withdrawn since, or redone by a third model.
func (j *Job) restore(ctx context.Context, parts []part) error {
	for _, p := range parts {
		if loss, err := j.partLoss(p); err != nil || loss != "" {
			return cmp.Or(err, fmt.Errorf("cannot roll back: %s; restore it, or run once without --rollback to give up its rows", loss))
		}
	}
	successors, err := j.successors(ctx, parts)
	if err != nil {
		return err
	}
	changes, restored := editsByPart{}, int64(0)
	for _, p := range parts {
		back := j.newPart(p.day())
		before := restored
		err := j.writePart(back, j.has(p.concepts()), func(w *partWriter) error {
			return j.copyPart(w, p, func(row *table.Paper) bool {
				s := successors[row.ID]
				if s == nil || s.row.TextHash != row.TextHash || !strings.HasPrefix(string(p), undoFolder(s.row.Model)) {
					return false
				}
				row.Source, row.Carried, row.Lineage = s.row.Source, s.row.Carried, s.row.Lineage
				changes.set(s.part, row.ID, staged.Erase)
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
	if err := changes.apply(ctx, j); err != nil {
		return err
	}
	j.Metrics.Table.RolledBack += restored
	return j.commit()
}

// successors finds the current rows of the papers in some parts.
func (j *Job) successors(ctx context.Context, parts []part) (map[string]*successor, error) {
	found := map[string]*successor{}
	var hashes []uint64
	for _, p := range parts {
		err := table.Read(j.path(p.papers()), func(rows []nameRow) error {
			for _, row := range rows {
				found[row.ID], hashes = nil, append(hashes, ledger.Hash(identity.Key(row.SourceID)))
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
	for _, p := range j.parts(current) {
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
