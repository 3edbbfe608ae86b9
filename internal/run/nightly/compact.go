package nightly

import (
	"context"
	"maps"
	"path"
	"slices"
	"time"

	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/table"
)

// Parts under half the full size are merged once this many have gathered.
const smallParts = 4

// Compact merges small parts and brings the ledger up to date.
func (j *Job) Compact(ctx context.Context, in *Input) error {
	return j.Phase("tidy", 0, func(*progress.Meter) error {
		if j.progress.backlog() == 0 {
			j.settleSegments(in)
			in.arrivals.settle()
		}
		if j.o.Deadline.IsZero() || time.Now().Before(j.o.Deadline) {
			if err := j.compact(ctx); err != nil {
				return err
			}
		}
		if err := j.updateIndex(ctx, in); err != nil {
			return err
		}
		if err := j.keepOnePart(); err != nil {
			return err
		}
		return j.writeState()
	})
}

// compact merges small parts. It stays within a day and a model, so that no row changes, not even its run_date.
func (j *Job) compact(ctx context.Context) error {
	groups := map[string][]part{}
	for _, p := range j.parts(current, history) {
		if _, lost := j.lost[p]; !lost && j.rows(p) > 0 && j.rows(p)*2 < j.partSize() {
			key := path.Dir(string(p)) + " " + j.models[p]
			groups[key] = append(groups[key], p)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		if len(groups[key]) < smallParts {
			continue
		}
		for small := groups[key]; len(small) > 1; {
			n := 0
			for rows := int64(0); n < len(small) && rows+j.rows(small[n]) <= j.partSize(); n++ {
				rows += j.rows(small[n])
			}
			if err := j.merge(ctx, small[:n]); err != nil {
				return err
			}
			small = small[n:]
		}
	}
	return nil
}

func (j *Job) merge(ctx context.Context, parts []part) error {
	merged := j.newPart(path.Dir(string(parts[0])))
	j.models[merged] = j.models[parts[0]]
	err := j.writePart(merged, j.has(parts[0].concepts()), func(w *partWriter) (err error) {
		for i := 0; i < len(parts) && err == nil; i++ {
			if err = context.Cause(ctx); err == nil {
				err = j.copyPart(w, parts[i], func(*table.Paper) bool { return true })
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, p := range parts {
		before := len(j.next.Remove)
		j.removePart(p)
		j.Metrics.Table.FilesMerged += int64(len(j.next.Remove) - before)
	}
	return j.commit()
}

// keepOnePart leaves an empty part in a folder with no papers, because a glob that matches nothing is an error.
func (j *Job) keepOnePart() error {
	parts := j.parts(current)
	if len(parts) == 0 {
		return j.writePart(j.newPart(j.today()), j.o.Vocabulary != "", func(*partWriter) error { return nil })
	}
	if slices.ContainsFunc(parts, func(p part) bool { return j.rows(p) > 0 }) {
		for _, p := range parts {
			if j.rows(p) == 0 {
				j.removePart(p)
			}
		}
	}
	return nil
}
