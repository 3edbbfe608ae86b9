package train

import (
	"cmp"
	"context"
	"errors"
	"io"

	"paperpipe/internal/run"
	"paperpipe/internal/storage/cache"
	"paperpipe/train/internal/feed"
)

// FeedOptions are the settings of Feed; see the flags of the same names.
type FeedOptions struct {
	feed.Options
	MaskRatio                *float64 // default: the objective's
	StartStep, Steps, Epochs int64
}

// Feed writes the training batches of prep's or examples' shards as an Arrow IPC stream.
func Feed(ctx context.Context, w io.Writer, o FeedOptions) error {
	shards, err := feed.OpenShards(o.Input)
	if errors.Is(err, feed.ErrNotShards) {
		return run.UsageError{Err: err}
	} else if err != nil {
		return err
	}
	if err := o.complete(shards); err != nil {
		return run.UsageError{Err: err}
	}
	f, err := feed.Open(ctx, shards, o.Options)
	if err != nil {
		return err
	}
	defer f.Close()
	return f.Stream(ctx, w, o.StartStep, cmp.Or(o.Steps, o.Epochs*f.StepsPerEpoch()))
}

// complete fills in the defaults that depend on the shards.
func (o *FeedOptions) complete(shards *feed.Shards) (err error) {
	if o.Objective == "auto" {
		switch {
		case shards.Words != nil:
			o.Objective = feed.Copy
		case shards.Labelled():
			o.Objective = feed.Seq2Seq
		default:
			o.Objective = feed.Infill
		}
	}
	source, target := 512, 128
	if o.Objective == feed.Masked {
		source, target = 464, 48
	}
	o.MaxSource, o.MaxTarget = cmp.Or(o.MaxSource, source), cmp.Or(o.MaxTarget, target)
	o.Noise.MaskRatio = *cmp.Or(o.MaskRatio, new(feed.PaperNoise(o.Objective).MaskRatio))
	if o.Cache == "" {
		o.Cache, err = cache.Dir("feed")
	}
	return cmp.Or(err, o.Validate(), shards.Suit(o.Options))
}
