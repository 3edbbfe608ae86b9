package keyphrase

import (
	"context"
	"fmt"

	"paperpipe/internal/jobs"
	"paperpipe/internal/staged"
	"paperpipe/internal/store"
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

// writeRejects keeps a file for each content of each input that has rejects, so
// that rerunning on the same input adds nothing.
func (j *job) writeRejects(ctx context.Context) error {
	// An empty file is always there, so that a query over rejects/ always has its columns.
	if err := j.writeRejectsFile(ctx, "rejects/empty.parquet", nil, nil); err != nil {
		return err
	}
	inputs, n := j.inputs, 0
	return jobs.BySegment(j.rejects, len(j.segments), func(segment int, rulings []jobs.Ruling) error {
		in, s := inputs[0], j.segments[segment]
		path := fmt.Sprintf("rejects/%s-%s-%05d.parquet", jobs.FileStem(in.Name), in.SHA256[:12], n)
		if n++; n == len(in.Segments) {
			inputs, n = inputs[1:], 0
		}
		if len(rulings) == 0 && len(s.Rejected) == 0 {
			j.next.Remove = append(j.next.Remove, path)
			return nil
		}
		verdicts := make([]staged.Verdict, len(rulings))
		for i, r := range rulings {
			verdicts[i] = staged.Verdict{Row: r.Row, Reason: r.Fields[0], Detail: r.Fields[1]}
		}
		return j.writeRejectsFile(ctx, path, []*jobs.Segment{s}, verdicts)
	})
}

func (j *job) writeRejectsFile(ctx context.Context, path string, segments []*jobs.Segment, verdicts []staged.Verdict) error {
	key := store.Key{"its rejects": store.Fingerprint([]any{jobs.Content(segments), verdicts})}
	_, files, err := store.Do(j.Store, path, key, func(t *store.Task) (struct{}, error) {
		return struct{}{}, j.WriteRejects(ctx, t, path, segments, func(int) ([]staged.Verdict, error) { return verdicts, nil })
	})
	j.next.Add = append(j.next.Add, files...)
	return err
}
