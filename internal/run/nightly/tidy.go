package nightly

import (
	"context"
	"maps"
	"slices"
	"time"

	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/table"
)

// Parts under half the full size are merged once this many have gathered.
const smallParts = 4

// tidy compacts the tables and brings the ledger up to date.
func (j *job) tidy(ctx context.Context) error {
	return j.Phase("tidy", 0, func(*progress.Meter) error {
		if j.backlog() == 0 {
			j.settleSegments()
		}
		if j.state.SameColumns && (j.o.Deadline.IsZero() || time.Now().Before(j.o.Deadline)) {
			if err := j.compact(ctx); err != nil {
				return err
			}
		}
		if err := j.updateIndex(ctx); err != nil {
			return err
		}
		if err := j.keepOnePart(); err != nil {
			return err
		}
		return j.writeState()
	})
}

// compact merges small parts. It stays within a day and a model, so that no row changes, not even its run_date.
func (j *job) compact(ctx context.Context) error {
	groups := map[string][]part{}
	current, _ := j.parts()
	for _, p := range current {
		if rows := j.rows(p); rows > 0 && rows*2 < j.partSize() {
			key := p.day() + " " + j.models[p]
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

func (j *job) merge(ctx context.Context, parts []part) error {
	err := j.writePart(j.newPart(parts[0].day()), func(w *partWriter) (err error) {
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
		j.removePart(p)
	}
	j.Metrics.Table.FilesMerged += 2 * int64(len(parts))
	return j.commit()
}

// keepOnePart leaves an empty part in a folder with no papers, because a glob that matches nothing is an error.
func (j *job) keepOnePart() error {
	current, _ := j.parts()
	if len(current) == 0 {
		return j.writePart(j.newPart(j.today()), func(*partWriter) error { return nil })
	}
	if slices.ContainsFunc(current, func(p part) bool { return j.rows(p) > 0 }) {
		for _, p := range current {
			if j.rows(p) == 0 {
				j.removePart(p)
			}
		}
	}
	return nil
}
