package nightly

import (
	"context"
	"encoding/hex"
	"slices"

	"paperpipe/internal/run"
	"paperpipe/internal/run/eval"
	"paperpipe/internal/storage/staged"
	"paperpipe/paper"
	"paperpipe/pipeline"
)

// score covers every labelled paper of the input, whichever run keyphrased it.
func (j *job) score(ctx context.Context) error {
	if len(j.gold) == 0 || j.backlog() > 0 {
		j.remove(eval.ScoresFile)
		return nil
	}
	predictions, err := eval.LoadFolder(j.Output, j.Store.Manifest().Files, j.gold)
	if err != nil {
		return err
	}
	labelled := j.Staged(run.Segments(j.inputs), 1, func(i int) bool { return j.segments[i].labelled })
	gold := pipeline.Map(labelled, 1, func(_ context.Context, rows run.Rows) ([]paper.Paper, error) {
		return slices.DeleteFunc(rows.Papers, func(p paper.Paper) bool {
			key := staged.KeyOf(&p)
			key.Raw = staged.TextHash(&p)
			return !p.Labelled || !j.gold[hex.EncodeToString(key.Raw[:])] || j.blocked.Has(&key)
		}), nil
	})
	files, err := eval.Score(ctx, j.Run, j.o.Protocol, gold, withFailures{predictions, j})
	j.put(files...)
	return err
}

// withFailures scores a paper that the model failed on as one with no phrases.
type withFailures struct {
	eval.Predictions
	job *job
}

func (p withFailures) For(gold *paper.Paper) ([]string, error) {
	if hash := staged.TextHash(gold); p.job.quarantine.holds(gold.ID, hex.EncodeToString(hash[:]), p.job.Metrics.Model) {
		return nil, nil
	}
	return p.Predictions.For(gold)
}
