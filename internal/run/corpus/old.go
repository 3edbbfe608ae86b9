package corpus

import (
	"context"

	"paperpipe/internal/run"
	"paperpipe/sinks/report"
	"paperpipe/stages"
	"paperpipe/train/example"
)

// Options are replaced by jobs.PrepOptions.
type Options struct {
	run.Options
	Language, Dedup, ShardFormat string
	Clean                        stages.CleanOptions
	VocabSize                    int
}

// ExampleOptions are replaced by train.ExampleOptions.
type ExampleOptions struct {
	run.Options
	example.Settings
	Tokenizer, Dedup                     string
	Words                                int
	Valid, Decontaminate, Block, Unblock []string
}

// These are replaced by jobs.Prep and train.Examples.
var (
	Run      func(context.Context, Options) (*report.Result, error)
	Examples func(context.Context, ExampleOptions) (*report.Result, error)
)
