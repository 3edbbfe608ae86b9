package keyphrase

import (
	"cmp"
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"paperpipe/internal/extract"
	"paperpipe/internal/extract/selector"
	"paperpipe/internal/model"
	"paperpipe/internal/storage/store"
	"paperpipe/paper"
)

// selector returns the selector's folder, or "", and the neural model that the user named to go with it.
func (o Options) selector() (folder, neural string) {
	switch {
	case o.Select == "" && extract.IsSelector(o.Model):
		return o.Model, ""
	case o.Model == extract.Builtin, o.Model == o.Select:
		return o.Select, ""
	}
	return o.Select, o.Model
}

func (o Options) checkSelector() error {
	folder, neural := o.selector()
	if !extract.IsSelector(folder) {
		return fmt.Errorf("--select: %s is not a folder made by `pipeline run train --recipe select`", folder)
	}
	base, err := extract.SelectorBase(folder)
	switch g := o.neural(); {
	case extract.Handles(neural) || extract.IsEmbedder(neural) || extract.IsSelector(neural):
		return fmt.Errorf("with --select, --model is a neural generator or tagger, and %s is not one; %s has a ranker of its own", neural, folder)
	case err != nil || base != nil:
		return nil //nolint:nilerr // a damaged folder is no mistake of usage, and opening it will say so
	case neural != "":
		return fmt.Errorf("%s was tuned without a neural model; leave out --model, or train it again with --base %s", folder, neural)
	case o.tunesNeural():
		return fmt.Errorf("%s are for neural models, and %s was tuned without one", neuralFlags, folder)
	case g.Prompt != "" || g.MaxOutputTokens != 0 || g.ExclusionWindow != nil:
		return fmt.Errorf("--prompt, --max-output-tokens and --exclusion-window are for generators, and %s was tuned without one", folder)
	}
	return nil
}

// selecting is a selector with its neural model, if it has one.
type selecting struct {
	*extract.Selector
	neural  *model.Generator
	threads int
}

func (o Options) openSelector(ctx context.Context) (predictor, error) {
	folder, neural := o.selector()
	opened, err := extract.OpenSelector(folder)
	if err != nil {
		return nil, err
	}
	s := selecting{Selector: opened, threads: max(1, o.Threads)}
	if s.Base == nil {
		return s, nil
	}
	s.neural, err = model.Open(ctx, cmp.Or(neural, s.Base.Location), o.neural())
	switch {
	case err != nil && neural == "":
		return nil, fmt.Errorf("%w; %s was tuned with that model, so if it has moved give its new place to --model", err, folder)
	case err != nil:
		return nil, wrongPath(err)
	case s.neural.Writes() == s.Base.Tagger:
		s.close()
		return nil, usageError{fmt.Errorf("%s was tuned with %s, and of that and %s only one is a tagger; train it again with that --base", folder, s.Base.Name, s.neural.Name())}
	case extract.DigestOf(s.neural.ExactName()) != extract.DigestOf(s.Base.Name):
		o.Log.Warn("the selector was tuned with another model, or other settings of it, so its scores may be off; train it again with this --base",
			"tuned_with", s.Base.Name, "running", s.neural.Name())
	}
	return s, nil
}

func (s selecting) name() string {
	if s.neural == nil {
		return s.Name()
	}
	return "select+" + s.neural.Name() + store.Fingerprint(s.Name())[:12]
}

func (s selecting) defaults() cutOff {
	return cutOff{
		topK: selector.TopPresent, minScore: s.Present.MinScore, atLeast: extract.KeepAtLeast,
		absent: &cutOff{topK: selector.TopAbsent, minScore: s.Absent.MinScore},
	}
}

func (s selecting) englishOnly() bool { return true }

func (s selecting) workers(available int) int {
	if s.neural != nil {
		return 1 // it has threads of its own
	}
	return available
}

// PreferredBatch is that of the neural model, if there is one.
func (s selecting) PreferredBatch() int {
	if s.neural == nil {
		return 0
	}
	return s.neural.PreferredBatch()
}

func (s selecting) close() {
	if s.neural != nil {
		_ = s.neural.Close()
	}
}

func (s selecting) predict(ctx context.Context, papers []paper.Paper) (predictions []prediction, err error) {
	outputs, threads := make([]model.Output, len(papers)), 1
	predictions = make([]prediction, len(papers))
	if s.neural != nil {
		if outputs, err = s.neural.Generate(ctx, papers); err != nil {
			return nil, err
		}
		predictions, threads = generator{s.neural}.predictions(outputs), s.threads
	}
	var group errgroup.Group
	group.SetLimit(threads)
	for i := 0; i < len(papers) && ctx.Err() == nil; i++ {
		group.Go(func() (err error) {
			defer func() {
				if cause := recover(); cause != nil { // here it would end the process, and not just fail the batch
					err = fmt.Errorf("the selector panicked: %v", cause)
				}
			}()
			p, cut := &predictions[i], false
			p.candidates, cut = s.Select(&papers[i], extract.NeuralOutput(outputs[i]))
			p.inputCut = p.inputCut || cut
			return nil
		})
	}
	return predictions, cmp.Or(group.Wait(), context.Cause(ctx))
}
