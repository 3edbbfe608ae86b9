// Package selection is the select recipe. It makes the folder that keyphrase's --select takes.
//
//	read -> leave out test and validation papers -> a ranker, a bank
//	validation papers -> the neural model, the ranker, the bank -> weights and cut-offs
package selection

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"paperpipe/internal/extract"
	"paperpipe/internal/extract/ranker"
	"paperpipe/internal/model"
	"paperpipe/internal/run"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/paper"
	"paperpipe/sinks/report"
	"paperpipe/sources"
)

// Recipe is the recipe's name.
const Recipe = "select"

// Options are the recipe's settings; see the flags of the same names.
type Options struct {
	run.Options
	Valid         []string // none holds some of the input out
	Decontaminate []string
	Base          string        // a generator or tagger, or empty
	Generator     model.Options // how to run Base; its Threads and Log are set here
	Ranker        string        // builtin or a ranker's folder; empty trains one
}

type job struct {
	*run.Run
	o                   Options
	validSets, testSets []*sources.Input
	base                *model.Generator

	papers  []paper.Paper
	rejects []paper.Reject
	parts   extract.SelectorParts
	files   []store.File
}

func (o Options) check() error {
	switch {
	case o.Ranker != "" && !extract.IsRanker(o.Ranker):
		return fmt.Errorf("--ranker %s is neither builtin nor a folder made by --recipe ranker", o.Ranker)
	case o.Base != "" && (extract.Handles(o.Base) || extract.IsEmbedder(o.Base) || extract.IsSelector(o.Base)):
		return fmt.Errorf("--base is for a neural generator or tagger, and %s is not one; a ranker goes to --ranker", o.Base)
	case o.Base != "" && len(o.Valid) == 0:
		return fmt.Errorf("--base needs --valid: labelled papers that %s was not trained on", o.Base)
	}
	return o.Generator.Validate()
}

// Run runs the recipe.
func Run(ctx context.Context, o Options) (*report.Result, error) {
	if err := o.check(); err != nil {
		return nil, run.UsageError{Err: err}
	}
	run, err := run.Start(ctx, "train", o.Options)
	if err != nil {
		return nil, err
	}
	defer run.Close()
	j := &job{Run: run, o: o}
	if o.Base != "" { // first, so that a mistyped name costs no training
		if err := j.openBase(ctx); err != nil {
			return nil, err
		}
		defer func() { _ = j.base.Close() }()
	}
	for _, phase := range []struct {
		name string
		run  func(context.Context) error
	}{{"read", j.read}, {"ranker", j.ranker}, {"bank", j.bank}} {
		if err := j.Phase(phase.name, 0, func(*progress.Meter) error { return phase.run(ctx) }); err != nil {
			return nil, err
		}
	}
	if err := j.tune(ctx); err != nil {
		return nil, err
	}
	settings := map[string]any{"recipe": Recipe, "ranker": j.parts.Ranker.Origin, "base": j.parts.Base, "seed": j.Seed, "limit": j.Limit, "field": j.Fields}
	for name, inputs := range map[string][]*sources.Input{"valid": j.validSets, "decontaminate": j.testSets} {
		if settings[name], err = j.DescribeAll(inputs); err != nil {
			return nil, err
		}
	}
	return j.FinishWith(j.files, settings)
}

func (j *job) trainOptions() extract.TrainOptions {
	return extract.TrainOptions{Seed: j.Seed, Workers: j.Workers, Log: j.Log}
}

// part makes one file as a task of its own, so that tuning for another model reuses it.
func part[R any](j *job, name, path string, key store.Key, build func() ([]byte, R, error)) (content []byte, result R, err error) {
	key["--seed"] = fmt.Sprint(j.Seed)
	result, files, err := store.Do(j.Store, name, key, func(t *store.Task) (result R, err error) {
		if content, result, err = build(); err != nil {
			return result, err
		}
		return result, t.WriteFile(path, content)
	})
	if err == nil && content == nil {
		content, err = os.ReadFile(j.Store.Path(files[0]))
	}
	j.files = append(j.files, files...)
	return content, result, err
}

func (j *job) ranker(ctx context.Context) error {
	// Without --ranker the built-in one is a rival, and a release that trains otherwise has other built-in weights.
	name := cmp.Or(j.o.Ranker, extract.Builtin)
	r, err := extract.OpenRankerFile(name)
	if err != nil {
		return err
	}
	key := store.Key{"--ranker": fmt.Sprint(j.o.Ranker != "", r.Origin)}
	if j.o.Ranker == "" {
		key["the input"] = store.Fingerprint([]any{j.papers, j.parts.Valid})
	} else if r.LearnedFrom(j.parts.Valid) {
		j.Log.Warn("the ranker seems to have learned from the validation papers, so the selector will trust it too much; "+
			"give other papers to --valid, or leave out --ranker", "ranker", name)
	}
	j.parts.Ranker.Weights, j.parts.Ranker.Origin, err = part(j, "the ranker", extract.WeightsFile, key, func() (_ []byte, _ string, err error) {
		if j.o.Ranker == "" {
			r, err = extract.BestRanker(ctx, j.papers, j.parts.Valid, j.trainOptions())
		}
		return r.Weights, r.Origin, err
	})
	return err
}

func (j *job) bank(ctx context.Context) (err error) {
	key := store.Key{"the input": store.Fingerprint(j.papers), "the recipe": extract.SelectorRecipe}
	j.parts.Bank, _, err = part(j, "the bank", extract.BankFile, key, func() ([]byte, bool, error) {
		file, err := extract.BuildBank(ctx, j.papers, j.trainOptions())
		return file, true, err
	})
	return err
}

func (j *job) tune(ctx context.Context) error {
	key := store.Key{
		"the ranker": store.Fingerprint(j.parts.Ranker.Weights), "the bank": store.Fingerprint(j.parts.Bank), "--base": store.Fingerprint(j.parts.Base),
		"--valid": store.Fingerprint(j.parts.Valid), "the rejects": store.Fingerprint(j.rejects), "the recipe": extract.SelectorRecipe,
	}
	summary, files, err := store.Do(j.Store, "the selector", key, func(t *store.Task) (summary extract.SelectorSummary, err error) {
		if err := j.askBase(ctx); err != nil {
			return summary, err
		}
		err = j.Phase("tune", 0, func(*progress.Meter) error {
			var settings []byte
			if settings, summary, err = extract.TrainSelector(ctx, j.parts); err != nil {
				return err
			}
			if err := t.WriteFile(extract.SettingsFile, settings); err != nil {
				return err
			}
			return run.WriteTable(t, "rejects/part-00000.parquet", func(write func([]table.Reject) error) error {
				return write(table.Rejects(j.rejects))
			})
		})
		return summary, err
	})
	if err != nil {
		return err
	}
	j.files = append(j.files, files...)
	j.report(summary)
	return nil
}

func (j *job) report(s extract.SelectorSummary) {
	final := s.Final()
	j.Metrics.Training = &ranker.Summary{
		Papers: s.Papers, ValidationPapers: s.ValidationPapers, Phrases: s.Phrases, TopK: ranker.TopK, MinScore: s.PresentMinScore,
		F1At5: final.PresentAt5, F1AtM: final.PresentAtM, CalibrationError: final.CalibrationError,
	}
	for _, part := range s.Parts() {
		j.Log.Info("validation F1@5 of "+part.Name, "present", fmt.Sprintf("%.1f", 100*part.PresentAt5), "absent", fmt.Sprintf("%.1f", 100*part.AbsentAt5))
	}
}
