package nightly

import (
	"context"
	"fmt"
	"path"
	"slices"

	"paperpipe/internal/run"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/paper"
)

// A provider's deletions are stored, a file for each segment that has any, so that
// an older record does not bring a paper back once they have left the input.

func (s *segment) deletions() part {
	return part(fmt.Sprintf("%s%d-%s.parquet", deletionsDir, s.arrival, s.name[:12]))
}

// outdatedDeletions returns the stored files that the input's own deletions stand in
// for, and whether one was made from a file that was misread.
func (j *Job) outdatedDeletions(in *Input) (outdated map[part]bool, misread bool) {
	outdated = map[part]bool{}
	for _, p := range j.parts(deletions) {
		var arrival int64
		_, _ = fmt.Sscanf(path.Base(string(p)), "%d-", &arrival)
		_, whole := in.arrivals.whole[in.arrivals.latest(arrival)]
		outdated[p], misread = whole && !in.arrivals.partial, misread || in.arrivals.rechecks(arrival)
	}
	return outdated, misread
}

func (j *Job) writeDeletions(ctx context.Context, plan *Plan) error {
	used := map[part]bool{}
	for _, s := range plan.in.segments {
		if s.damaged || s.Rejected[paper.Deleted] == 0 {
			continue
		}
		p := s.deletions()
		if _, lost := j.lost[p]; j.has(p.papers()) && !lost {
			used[p] = true
			continue
		}
		updates, err := j.Updates(ctx, s.Segment)
		if err != nil {
			return err
		}
		var rows []table.Deletion
		for _, u := range updates {
			if u.Deletion {
				rows = append(rows, table.Deletion{SourceID: u.ID, Scheme: u.Scheme, Updated: u.Updated, Arrival: s.arrival})
			}
		}
		err = j.write(func(task *store.Task) error {
			return run.WriteTable(task, p.papers(), func(write func([]table.Deletion) error) error { return write(rows) })
		})
		if used[p] = true; err != nil {
			return err
		}
	}
	for _, p := range slices.DeleteFunc(j.parts(deletions), func(p part) bool { return used[p] }) {
		if plan.outdatedDeletions[p] || j.isGone(p) {
			j.removePart(p)
		}
	}
	return nil
}
