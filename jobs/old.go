package jobs

import (
	"context"

	"paperpipe/internal/run"
	"paperpipe/internal/run/corpus"
)

func init() {
	corpus.Run = func(ctx context.Context, o corpus.Options) (*Summary, error) {
		return Prep(run.WithOptions(ctx, o.Options), PrepOptions{Language: o.Language, VocabSize: o.VocabSize, ShardFormat: o.ShardFormat})
	}
}
