package nightly_test

import (
	"context"

	"paperpipe/internal/run"
	"paperpipe/internal/run/nightly"
	"paperpipe/jobs"
	"paperpipe/train"
)

// The tests inside the package run the real wiring, which they cannot import.
func init() {
	nightly.Run = func(ctx context.Context, o nightly.Options) (*jobs.Summary, error) {
		return jobs.Keyphrase(nightly.WithOptions(ctx, o), jobs.KeyphraseOptions{})
	}
	nightly.TrainSelector = func(ctx context.Context, o run.Options, valid, base string) error {
		_, err := train.Run(ctx, train.Options{
			Options: o, Choice: train.Choice{Recipe: train.Select, Base: base}, Valid: []string{valid}, Ranker: "builtin",
		})
		return err
	}
}
