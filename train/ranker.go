package train

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"paperpipe/internal/extract"
	"paperpipe/internal/run"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/paper"
	"paperpipe/sinks/report"
	"paperpipe/sources"
)

// Ranker is the recipe of the built-in model.
const Ranker = "ranker"

type rankerJob struct {
	*run.Run
	testSets []*sources.Input
	papers   []paper.Paper
	rejects  []paper.Reject
}

// runRanker is: read -> repair -> leave out test-set overlap -> fit.
func runRanker(ctx context.Context, o Options) (*report.Result, error) {
	run, err := run.Start(ctx, "train", o.Options)
	if err != nil {
		return nil, err
	}
	defer run.Close()
	j := &rankerJob{Run: run}
	if len(o.Decontaminate) > 0 {
		if j.testSets, err = j.TestSets(ctx, o.Decontaminate); err != nil {
			return nil, err
		}
	}
	if err := j.Phase("read", 0, func(*progress.Meter) error { return j.read(ctx) }); err != nil {
		return nil, err
	}
	var files []store.File
	if err := j.Phase("train", 0, func(*progress.Meter) (err error) { files, err = j.fit(ctx); return err }); err != nil {
		return nil, err
	}
	testSets, err := j.DescribeAll(j.testSets)
	if err != nil {
		return nil, err
	}
	return j.FinishWith(files, map[string]any{
		"recipe": o.Recipe, "decontaminate": testSets, "seed": j.Seed, "limit": j.Limit, "field": j.Fields,
	})
}

// read loads the papers to learn from. A damaged file is an error: a model of part of the data is of no use.
func (j *rankerJob) read(ctx context.Context) error {
	index, err := j.IndexTestSets(ctx, j.testSets)
	if err != nil {
		return err
	}
	j.LogSources()
	read, err := j.ReadLabelled(ctx, j.Sources, j.Limit, index)
	j.papers, j.rejects = read.Papers, read.Rejects
	records := &j.Metrics.Records
	records.Read, records.Kept = int64(len(j.papers)+len(j.rejects)), int64(len(j.papers))
	for _, r := range j.rejects {
		records.Rejected[r.Reason]++
	}
	j.CheckMalformed()
	return err
}

func (j *rankerJob) fit(ctx context.Context) ([]store.File, error) {
	// A release that trains otherwise has other built-in weights.
	builtin, err := extract.Open("builtin", extract.Options{})
	if err != nil {
		return nil, err
	}
	key := store.Key{"the input": store.Fingerprint([]any{j.papers, j.rejects}), "--seed": fmt.Sprint(j.Seed), "the recipe": builtin.Name()}
	summary, files, err := store.Do(j.Store, "the ranker", key, func(t *store.Task) (extract.Summary, error) {
		model, summary, err := extract.Train(ctx, j.papers, extract.TrainOptions{Seed: j.Seed, Workers: j.Workers, Log: j.Log})
		if err != nil {
			return summary, err
		}
		for _, name := range slices.Sorted(maps.Keys(model)) {
			if err := t.WriteFile(name, model[name]); err != nil {
				return summary, err
			}
		}
		return summary, run.WriteTable(t, "rejects/part-00000.parquet", func(write func([]table.Reject) error) error {
			return write(table.Rejects(j.rejects))
		})
	})
	j.Metrics.Training = &summary
	return files, err
}
