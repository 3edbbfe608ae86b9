package eval

import (
	"context"
	"errors"
	"strings"

	"paperpipe/internal/run"
	"paperpipe/internal/run/metrics"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/score"
	"paperpipe/internal/storage/store"
	"paperpipe/paper"
	"paperpipe/pipeline"
)

// ScoresFile is the table of each document's scores.
const ScoresFile = "scores/part-00000.parquet"

// Score compares predictions with every paper of a stream, puts the totals into
// the run's metrics, and returns the table to publish if the run has a folder.
func Score(ctx context.Context, r *run.Run, protocol score.Protocol, gold pipeline.Stream[[]paper.Paper],
	predictions Predictions,
) (files []store.File, err error) {
	var totals score.Breakdown
	err = r.Phase("score", 0, func(*progress.Meter) (err error) {
		documents := scored(gold, predictions, protocol, r.StageWorkers(1))
		if r.Store == nil {
			return sum(ctx, documents, &totals, func([]score.Row) error { return nil })
		}
		task := r.Store.Task(ScoresFile, nil)
		defer task.Discard()
		err = run.WriteTable(task, ScoresFile, func(write func([]score.Row) error) error { return sum(ctx, documents, &totals, write) })
		if err == nil {
			err = task.Seal()
		}
		files = task.Files()
		return err
	})
	if err != nil {
		return nil, err
	}
	statistics := totals.Statistics()
	if statistics.Documents == 0 {
		return nil, errors.New("the gold has no documents")
	}
	r.Metrics.Scoring = metrics.Scoring{
		Scores: totals.Scores(), Protocol: string(protocol), Normaliser: strings.Join(totals.Normalisers(), ", "),
		Accidents: totals.Warnings(), Statistics: &statistics, Models: predictions.Models(),
		ScoresByFile: totals.Files(), ScoresByField: totals.Fields(),
	}
	for _, warning := range r.Metrics.Accidents {
		r.Log.Warn(warning)
	}
	return files, nil
}

func scored(gold pipeline.Stream[[]paper.Paper], predictions Predictions, protocol score.Protocol, workers int,
) pipeline.Stream[[]score.Document] {
	type pairs struct {
		papers  []paper.Paper
		phrases [][]string
	}
	// One worker, because predictions without ids are taken in turn.
	paired := pipeline.Map(gold, 1, func(_ context.Context, papers []paper.Paper) (p pairs, err error) {
		p = pairs{papers, make([][]string, len(papers))}
		for i := 0; i < len(papers) && err == nil; i++ {
			p.phrases[i], err = predictions.For(&papers[i])
		}
		return p, err
	})
	return pipeline.Map(paired, workers, func(_ context.Context, p pairs) ([]score.Document, error) {
		documents := make([]score.Document, len(p.papers))
		for i := range documents {
			documents[i] = score.Score(protocol, &p.papers[i], p.phrases[i])
		}
		return documents, nil
	})
}

func sum(ctx context.Context, documents pipeline.Stream[[]score.Document], totals *score.Breakdown, write func([]score.Row) error) error {
	return documents.Each(ctx, func(batch []score.Document) error {
		rows := make([]score.Row, len(batch))
		for i, d := range batch {
			totals.Add(d)
			rows[i] = d.Row()
		}
		return write(rows)
	})
}
