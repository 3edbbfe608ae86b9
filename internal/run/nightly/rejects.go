package nightly

import (
	"context"
	"strings"

	"paperpipe/internal/run"
	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/paper"
	"paperpipe/stages"
)

// screen applies prep's checks to a copy of each paper, because a paper is known
// by its raw text. A labelled paper always passes: a test set is scored whole.
func screen(lang string) stages.Stage {
	repair, filter := stages.Repair(), stages.Language(lang)
	return stages.Check(func(p *paper.Paper) (reason, detail string) {
		copied := []paper.Paper{*p}
		// Neither stage can fail, once the language has been checked.
		trial, _ := repair(context.Background(), paper.Batch{Papers: copied})
		trial, _ = filter(context.Background(), trial)
		if p.Lang = copied[0].Lang; p.Labelled || len(trial.Rejects) == 0 {
			return "", ""
		}
		return trial.Rejects[0].Reason, trial.Rejects[0].Detail
	})
}

// writeRejects keeps a file for each segment that has rejects, named after its
// input's content, so that the rejects of earlier nights stay and a rerun adds none.
func (j *job) writeRejects(ctx context.Context) error {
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
	return run.BySegment(j.rejects, len(j.segments), func(i int, rulings []run.Ruling) error {
		s := j.segments[i]
		if !s.joined {
			return nil
		}
		verdicts := make([]staged.Verdict, len(rulings))
		for i, r := range rulings {
			verdicts[i] = staged.Verdict{Row: r.Row, Reason: r.Fields[0], Detail: r.Fields[1]}
		}
		rejects, err := j.Rejects(ctx, s.Segment, verdicts)
		if err != nil {
			return err
		}
		if rows := table.Rejects(rejects); len(rows) > 0 && j.outdo(rows, s.rejects, editions[s.edition]) {
			return j.writeRejectsFile(s.rejects, rows)
		}
		j.remove(s.rejects)
		return nil
	})
}

// outdo reports whether rows say anything that no other edition does, and removes
// the editions that say nothing more. So a file that grows has each reject once.
func (j *job) outdo(rows []table.Reject, path string, editions []store.File) bool {
	ours := map[table.Reject]bool{}
	for _, r := range rows {
		ours[r] = true
	}
	for _, f := range editions {
		shared := map[table.Reject]bool{}
		if f.Path == path || table.Read(j.Store.Path(f), func(theirs []table.Reject) error {
			for _, r := range theirs {
				if ours[r] {
					shared[r] = true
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

func (j *job) writeRejectsFile(path string, rows []table.Reject) error {
	_, files, err := store.Do(j.Store, path, store.Key{"its rejects": store.Fingerprint(rows)}, func(t *store.Task) (struct{}, error) {
		return struct{}{}, run.WriteTable(t, path, func(write func([]table.Reject) error) error { return write(rows) })
	})
	j.put(files...)
	return err
}
