package nightly

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"paperpipe/internal/run"
	"paperpipe/internal/run/metrics"
	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/paper"
)

// writeVerdicts lays a plan's verdicts over the earlier ones, counts them and writes the
// rejects. It leaves in the state only the segments that the plan had nothing to say of.
func (j *Job) writeVerdicts(ctx context.Context, plan *Plan) error {
	// An empty file is always there, so that a query over rejects/ always has its columns.
	if err := j.writeRejectsFile("rejects/empty.parquet", nil); err != nil {
		return err
	}
	editions := map[string][]store.File{} // of each segment of each input's name
	for _, f := range j.Store.Manifest().Files {
		if name, _, ok := strings.Cut(f.Path, "_"); ok && strings.HasPrefix(name, "rejects/") {
			editions[name] = append(editions[name], f)
		}
	}
	next, err := plan.verdicts.Cursor()
	if err != nil {
		return err
	}
	j.state.Settled = map[string]verdictSummary{}
	entry, err := next()
	for n, s := range plan.in.segments {
		var ruled map[int]staged.Verdict
		for ; err == nil && run.PositionIn(entry).Segment() == n; entry, err = next() {
			if ruled == nil {
				ruled = map[int]staged.Verdict{}
			}
			if ruled[run.PositionIn(entry).Row()], err = staged.Verdicts.One(entry[8:]); err != nil {
				return err
			}
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if s.settled && ruled == nil {
			j.state.Settled[s.name] = s.verdicts
		} else if err := j.writeSegmentVerdicts(ctx, s, ruled, editions[s.edition]); err != nil {
			return err
		}
		j.Metrics.Records.Reject(s.verdicts.Rejected)
	}
	maps.DeleteFunc(j.Metrics.Records.Rejected, func(_ string, n int64) bool { return n == 0 })
	j.warnOfNewRejects(plan.in)
	return nil
}

func (j *Job) writeSegmentVerdicts(ctx context.Context, s *segment, ruled map[int]staged.Verdict, editions []store.File) error {
	past, err := j.pastVerdicts(ctx, s)
	if err != nil {
		return err
	}
	byRow := maps.Clone(past)
	maps.Copy(byRow, ruled)
	maps.DeleteFunc(byRow, func(_ int, v staged.Verdict) bool { return v.Row == noVerdict })
	if s.settled && maps.Equal(byRow, past) {
		return nil
	}
	verdicts := slices.SortedFunc(maps.Values(byRow), func(a, b staged.Verdict) int { return a.Row - b.Row })
	s.verdicts = verdictSummary{Verdicts: len(verdicts), Rejected: map[string]int64{}}
	var erase []int
	for _, v := range verdicts {
		if v.Reason != "" {
			s.verdicts.Rejected[v.Reason]++
		}
		if v.Row >= s.Kept {
			s.verdicts.Rejected[run.NoAbstract]--
		}
		if v.Reason == reasonBlocked || v.Reason == paper.Deleted {
			erase = append(erase, v.Row)
		}
	}
	if err := j.Erase(ctx, s.Segment, erase); err != nil {
		return err
	}
	if len(verdicts) == 0 {
		j.remove(s.verdictsFile())
	} else if err := j.writeFile(s.verdictsFile(), staged.Verdicts.Encode(verdicts)); err != nil {
		return err
	}
	rejects, err := j.Rejects(ctx, s.Segment, verdicts)
	if err != nil {
		return err
	}
	if rows := table.Rejects(rejects); len(rows) > 0 && j.addsRejects(rows, s.rejects, editions) {
		return j.writeRejectsFile(s.rejects, rows)
	}
	j.remove(s.rejects)
	return nil
}

// warnOfNewRejects judges the files that are new, or are read with new flags.
func (j *Job) warnOfNewRejects(in *Input) {
	records := metrics.Records{Rejected: map[string]int64{}}
	for _, s := range in.segments {
		if in.arrivals.isNew[s.arrival] || in.arrivals.get(s.arrival).Recheck {
			records.Read += s.Records
			records.Reject(s.Rejected)
			records.Reject(s.verdicts.Rejected)
		}
	}
	j.WarnIfMostlyRejected(records)
}

// addsRejects reports whether rows say anything that no other edition of their file does, and removes the
// editions that say nothing more. A segment's file is named after its input's content, so that the rejects
// of earlier nights stay and a rerun adds none; this way a file that grows still has each reject once.
func (j *Job) addsRejects(rows []table.Reject, path string, editions []store.File) bool {
	key := func(r table.Reject) table.Reject {
		return table.Reject{ID: r.ID, Reason: r.Reason, SourceFile: r.SourceFile, SourceLine: r.SourceLine}
	}
	ours := map[table.Reject]bool{}
	for _, r := range rows {
		ours[key(r)] = true
	}
	for _, f := range editions {
		shared := map[table.Reject]bool{}
		if f.Path == path || table.Read(j.Store.Path(f), func(theirs []table.Reject) error {
			for _, r := range theirs {
				if ours[key(r)] {
					shared[key(r)] = true
				}
			}
			return nil
		}) != nil {
			continue // an edition that cannot be read covers nothing; verify names it
		}
		if int64(len(shared)) == f.Rows {
			j.remove(f.Path)
		} else if len(shared) == len(ours) {
			return false
		}
	}
	return true
}

func (j *Job) writeRejectsFile(path string, rows []table.Reject) error {
	_, files, err := store.Do(j.Store, path, store.Key{"its rejects": store.Fingerprint([]any{rows, table.Version})}, func(t *store.Task) (struct{}, error) {
		return struct{}{}, run.WriteTable(t, path, func(write func([]table.Reject) error) error { return write(rows) })
	})
	j.put(files...)
	return err
}
