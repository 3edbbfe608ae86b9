package nightly_test

import (
	"context"

	"paperpipe/internal/run/nightly"
	"paperpipe/jobs"
)

// The tests inside the package run the real wiring, which they cannot import.
func init() {
	nightly.Run = func(ctx context.Context, o nightly.Options) (*jobs.Summary, error) {
		return jobs.Keyphrase(nightly.WithOptions(ctx, o), jobs.KeyphraseOptions{})
	}
}
