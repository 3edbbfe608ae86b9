package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"paperpipe/internal/run"
	"paperpipe/internal/storage/store"
	"paperpipe/train/internal/example"
	"paperpipe/train/internal/feed"
	"paperpipe/train/internal/trainer"
)

// findShards takes the input as ready shards if it is the kind that the recipe feeds on.
// To a fine-tuning recipe, prep's output is labelled papers like any others.
func (n *neural) findShards() error {
	pretrains := n.recipe.Family == trainer.Pretrain
	if len(n.o.Inputs) == 1 {
		dir, _ := filepath.Abs(n.o.Inputs[0])
		shards, err := feed.OpenShards(dir)
		if err != nil && !errors.Is(err, feed.ErrNotShards) {
			return err
		}
		if err == nil && shards.Labelled() != pretrains {
			n.shards = shards
		}
	}
	switch {
	case n.shards == nil && pretrains:
		return run.Usagef("recipe %s takes one --input, the output of `pipeline run prep`", n.recipe.Name)
	case n.shards != nil && len(n.o.Valid)+len(n.o.Decontaminate)+len(n.o.Fields) > 0:
		return run.Usagef("--valid, --decontaminate and --field cannot change ready shards; use them when you make those")
	}
	return nil
}

// makeExamples runs the examples job on raw input, with the recipe's settings.
func (n *neural) makeExamples(ctx context.Context) error {
	if n.shards != nil {
		rows := func(split string) (total int64) {
			for _, f := range n.shards.Split(split) {
				total += f.Rows
			}
			return total
		}
		used := rows("train")
		if n.Limit > 0 && n.shards.Labelled() {
			used = min(used, n.Limit)
		}
		n.Metrics.Records.Read, n.Metrics.Records.Kept = used+rows("valid"), used+rows("valid")
		return nil
	}
	r := n.recipe
	o := ExampleOptions{
		Options: n.o.Options, Tokenizer: cmp.Or(n.bases[0].folder, r.Tokenizer), Valid: n.o.Valid,
		Decontaminate: n.o.Decontaminate,
		Settings:      example.Settings{Prompt: r.Prompt, Normalise: r.Normalise, MaxSource: r.MaxSource, MaxTarget: r.MaxTarget},
	}
	if o.Tokenizer == "" && r.Family == trainer.Copy {
		o.Words = r.VocabWords
	} else if o.Tokenizer == "" {
		return run.Usagef("recipe %s has neither a base nor a tokenizer; give --base, or --set tokenizer=NAME", r.Name)
	}
	earlier, err := n.earlierExamples()
	if err != nil {
		return err
	}
	if o.Output = n.work("examples"); earlier != nil {
		o.Output = n.work("examples-now")
	}
	result, err := Examples(ctx, o)
	if err != nil {
		return err
	}
	if len(result.Problems) > 0 {
		return fmt.Errorf("%s; mend the input or, to train on the rest, give --input the output of `pipeline run examples`", result.Problems[0])
	}
	n.Metrics.Records, n.ownsData = result.Records, true
	if n.shards, err = feed.OpenShards(o.Output); err == nil && earlier != nil && sameOrigin(earlier, n.shards) {
		n.shards = earlier
	}
	return err
}

// plan indexes the shards, which checks them, and writes the trainer's job.
func (n *neural) plan(ctx context.Context) error {
	r := n.recipe
	n.job = trainer.Job{
		Recipe: r, Marks: n.shards.Marks, Identity: store.Fingerprint([]any{n.settings, r.MicroBatch, n.o.Processes}), Seed: n.Seed,
		Base: n.bases[0].folder, DecoderBase: n.bases[1].folder, ValidFeed: []string{}, Threads: n.Workers, Forced: n.forced, StopAt: n.o.stopAt,
		Machines:    n.o.Machines,
		Checkpoints: n.work("checkpoints"), Export: n.work("export"), Logs: filepath.Join(n.root, logsDir),
	}
	if start := n.bases[0].config.DecoderStart; start != nil && r.Family != trainer.Tagger {
		n.job.Marks.DecoderStart = int32(*start)
	}
	if err := n.pin(); err != nil {
		return err
	}
	o := r.Feed()
	o.Input, o.Seed, o.Cache, o.Memory, o.Log = n.pinned(), n.Seed, n.work("feed"), n.Memory, n.Log
	o.Recheck = true
	if !n.ownsData { // or else examples has applied it
		o.Limit = n.Limit
	}
	perEpoch, command, err := n.index(ctx, o)
	if err != nil {
		return err
	}
	n.job.Steps, n.job.EvalSteps = cmp.Or(r.Steps, r.Epochs*perEpoch), cmp.Or(r.EvalSteps, perEpoch)
	n.job.TrainFeed = append(command, fmt.Sprint("--steps=", n.job.Steps))
	if r.WarmupSteps >= n.job.Steps {
		n.Log.Warn("the run ends before its warm-up does; lower warmup_steps with --set", "steps", n.job.Steps, "warmup_steps", r.WarmupSteps)
	}
	if len(n.shards.Split("valid")) == 0 {
		n.Log.Warn("there are no validation rows, so the last weights are kept and nothing stops early")
		return nil
	}
	o.Split, o.Limit = "valid", r.ValidRows
	_, n.job.ValidFeed, err = n.index(ctx, o)
	return err
}

func (n *neural) pinned() string { return n.work("shards") }

// pin copies all that is needed of the shards once they are indexed, so that a
// prep that runs again meanwhile cannot change the batches or the model's tokenizer.
func (n *neural) pin() error {
	files := n.shards.Files(feed.TokenizerDir + "/")
	if n.shards.Labelled() {
		files = append(files, n.shards.Files("documents/split=valid/")...)
	}
	if err := os.RemoveAll(n.pinned()); err != nil {
		return err
	}
	for _, f := range files {
		content, err := os.ReadFile(f.In(n.shards.Dir))
		to := f.In(n.pinned())
		if err := cmp.Or(err, os.MkdirAll(filepath.Dir(to), 0o777), os.WriteFile(to, content, 0o666), store.Verify(n.pinned(), f)); err != nil {
			return fmt.Errorf("%s: %w", n.shards.Dir, err)
		}
	}
	return writeJSON(filepath.Join(n.pinned(), store.ManifestFile), n.shards.Manifest)
}

// index returns the steps in an epoch of a feed, and the command that streams it.
func (n *neural) index(ctx context.Context, o feed.Options) (steps int64, command []string, err error) {
	if err := n.shards.Suit(o); err != nil {
		return 0, nil, run.UsageError{Err: err}
	}
	f, err := feed.Open(ctx, n.shards, o)
	if err != nil {
		return 0, nil, err
	}
	defer f.Close()
	self, err := os.Executable()
	command = []string{self, "feed", "--quiet"}
	for flag, value := range map[string]any{
		"input": o.Input, "split": o.Split, "objective": o.Objective, "seed": o.Seed, "limit": o.Limit, "cache": o.Cache,
		"batch": o.Batch, "max-source-tokens": o.MaxSource, "max-target-tokens": o.MaxTarget,
		"mask-ratio": o.Noise.MaskRatio, "span-mean": o.Noise.SpanMean, "random-share": o.Noise.RandomShare,
		"decoder-start": n.job.Marks.DecoderStart,
	} {
		command = append(command, fmt.Sprintf("--%s=%v", flag, value))
	}
	if o.MaxPhrases > 0 {
		command = append(command, fmt.Sprint("--max-phrases=", o.MaxPhrases), fmt.Sprint("--max-phrase-words=", o.MaxPhraseWords))
	}
	return f.StepsPerEpoch(), command, err
}
