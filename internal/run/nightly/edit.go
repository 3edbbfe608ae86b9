package nightly

import (
	"context"

	"paperpipe/internal/run"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/staged"
)

// EditStored does all of a plan that needs no model. The block list is published in
// the same commit as its removals, so the two never disagree.
func (j *Job) EditStored(ctx context.Context, plan *Plan) error {
	if err := j.writeVerdicts(ctx, plan); err != nil {
		return err
	}
	records := &j.Metrics.Records
	if records.Read += plan.fromRows; plan.quarantined > 0 {
		records.Rejected[reasonFailed] += plan.quarantined
	}
	records.Skipped, j.progress = records.Read-records.TotalRejected()-plan.due, &modelProgress{due: plan.due}
	j.Log.Info("planned", "to_do", plan.due, "already_done", records.Skipped)

	if err := j.writeBlockList(); err != nil {
		return err
	}
	before := len(j.next.Add) + len(j.next.Remove)
	if err := j.writeDeletions(ctx, plan); err != nil {
		return err
	}
	newDeletions := len(j.next.Add)+len(j.next.Remove) != before
	j.quarantine.release(func(f failed) bool {
		return j.blocked.Match(&staged.Key{ID: f.ID}, f.StoredAs) != ""
	})
	if err := j.writeQuarantine(); err != nil || plan.due == 0 && plan.edited == 0 && len(j.lost) == 0 && !newDeletions {
		return err
	}
	return j.Phase("edit", 0, func(*progress.Meter) error {
		if err := j.applyEdits(ctx, plan); err != nil {
			return err
		}
		for p := range j.lost {
			if j.isGone(p) && p.kind() != deletions {
				j.removePart(p)
			}
		}
		return j.commit()
	})
}

func (j *Job) writeBlockList() error {
	files, err := j.BlockListFiles(j.blocked)
	if j.put(files...); len(files) == 0 && err == nil {
		j.remove(run.BlockListFile)
	}
	j.blockDigest = j.blocked.Digest()
	return err
}

func (j *Job) applyEdits(ctx context.Context, plan *Plan) error {
	w := j.newRewriter()
	defer w.discard()
	var p part
	changes := edits{}
	err := plan.edits.EachUntil(ctx, func(entry []byte) error {
		row, err := staged.Rows.One(entry)
		if err == nil && part(row.Part) != p && len(changes) > 0 {
			err, changes = w.rewrite(ctx, p, changes), edits{}
		}
		if p, changes[row.StoredAs] = part(row.Part), &row; p.kind() == current && row.Action == staged.Erase {
			j.Metrics.Table.Withdrawn++
		} else if row.Action == staged.Retire {
			j.Metrics.Table.Retired++
		}
		return err
	})
	if err == nil && len(changes) > 0 {
		err = w.rewrite(ctx, p, changes)
	}
	if err != nil {
		return err
	}
	if n := j.Metrics.Table.Retired; n > 0 {
		j.Log.Warn("some stored rows are no papers of their own by what their files now hold, and move to "+historyDir, "rows", n)
	}
	return w.close(ctx)
}
