package train

import (
	"context"

	"paperpipe/internal/run/corpus"
	"paperpipe/sinks/report"
)

func init() {
	corpus.Examples = func(ctx context.Context, o corpus.ExampleOptions) (*report.Result, error) {
		return Examples(ctx, ExampleOptions(o))
	}
}
