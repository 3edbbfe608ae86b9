package nightly

import (
	"context"
	"crypto/sha256"
	"errors"
	"log/slog"
	"maps"
	"slices"

	"paperpipe/internal/identity"
	"paperpipe/internal/run"
	"paperpipe/internal/run/eval"
	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/table"
	"paperpipe/paper"
	"paperpipe/pipeline"
	"paperpipe/sources"
)

// Authors' keywords are scored in an input of up to this many records. A larger
// one is a feed, and scoring it would read all of it again every night.
const scoredFeed = 100_000

// Score covers every labelled paper of the input whose text is stored, whichever run keyphrased it.
func (j *Job) Score(ctx context.Context, in *Input) error {
	var read int64
	for _, file := range in.scanned {
		read += file.Records
	}
	scored := func(s *run.Segment) bool { return s.Benchmark > 0 || s.Labelled > 0 && read <= scoredFeed }
	stored, err := j.predictions(ctx, slices.DeleteFunc(slices.Clone(in.staged), func(s *run.Segment) bool { return !scored(s) }))
	if err != nil || len(stored.of) == 0 {
		j.remove(eval.ScoresFile)
		return err
	}
	// Scores are taken on the text as it was read, which is not staged.
	errNoGold := errors.New("no labelled paper is stored")
	gold := pipeline.From(func(ctx context.Context, emit func([]paper.Paper) error) error {
		documents := 0
		for i, file := range in.scanned {
			if !slices.ContainsFunc(file.Segments, scored) {
				continue
			}
			err := sources.ReadInputs(j.Sources[i:i+1], file.Records, 1).Each(ctx, func(b paper.Batch) error {
				papers := slices.DeleteFunc(b.Papers, func(p paper.Paper) bool { return !p.Labelled || stored.of[textOf(&p)] == nil })
				documents += len(papers)
				return emit(papers)
			})
			if _, damaged := errors.AsType[*sources.DamageError](err); err != nil && !damaged {
				return err
			}
		}
		if documents == 0 {
			return errNoGold
		}
		return nil
	})
	files, err := eval.Score(ctx, j.Run, j.o.Protocol, gold, stored)
	if errors.Is(err, errNoGold) {
		j.remove(eval.ScoresFile)
		return nil
	}
	j.put(files...)
	return err
}

// text is one text of one id.
type text struct {
	key  string
	hash [sha256.Size]byte
}

func textOf(p *paper.Paper) text { return text{identity.Key(p.ID), identity.TextHash(p)} }

type predictionRow struct {
	SourceID   string   `parquet:"source_id"`
	TextHash   string   `parquet:"text_hash"`
	Keyphrases []string `parquet:"keyphrases,list"`
	Model      string   `parquet:"model"`
}

// predictions are the stored phrases of some texts. A text that the model failed on has none.
type predictions struct {
	of     map[text]*predictionRow
	models map[string]bool
}

func (j *Job) predictions(ctx context.Context, segments []*run.Segment) (predictions, error) {
	found, wanted := predictions{map[text]*predictionRow{}, map[string]bool{}}, map[text]bool{}
	if len(segments) == 0 || j.progress.backlog() > 0 {
		return found, nil
	}
	err := j.EachKey(ctx, segments, func(_ run.Position, k *staged.Key) error {
		wanted[text{identity.Key(k.ID), k.Raw}] = true
		return nil
	})
	for _, f := range j.quarantine.list() {
		if t := (text{identity.Key(f.ID), hashOf(f.TextHash)}); wanted[t] {
			found.of[t] = &predictionRow{Model: f.Model}
		}
	}
	for _, p := range j.readable(current) {
		if err == nil {
			err = table.Read(j.path(p.papers()), func(rows []predictionRow) error {
				for _, row := range rows {
					if t := (text{identity.Key(row.SourceID), hashOf(row.TextHash)}); wanted[t] {
						found.of[t] = &row
					}
				}
				return context.Cause(ctx)
			})
		}
	}
	return found, err
}

func (p predictions) For(gold *paper.Paper) ([]string, error) {
	row := p.of[textOf(gold)]
	p.models[row.Model] = true
	return row.Keyphrases, nil
}

func (p predictions) Finish(*slog.Logger, bool) error { return nil }

func (p predictions) Models() []string { return slices.Sorted(maps.Keys(p.models)) }
