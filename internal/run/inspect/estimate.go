package inspect

import (
	"context"
	"errors"
	"time"

	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/table"
	"paperpipe/internal/tokenizer"
	"paperpipe/paper"
	"paperpipe/stages"
	"paperpipe/train/bpe"
)

const vocabularySize = 30_000 // prep's default

// estimate is what prep would make of whole inputs.
type estimate struct {
	sampled       int  // the records that it rests on
	partial       bool // whether there are others
	records, kept float64
	rejected      map[string]float64
	seconds       float64
	output, work  float64 // bytes
}

func (e *estimate) add(other estimate) {
	e.sampled += other.sampled
	e.partial = e.partial || other.partial
	e.records += other.records
	e.kept += other.kept
	e.seconds += other.seconds
	e.output += other.output
	e.work += other.work
	if e.rejected == nil {
		e.rejected = map[string]float64{}
	}
	for reason, n := range other.rejected {
		e.rejected[reason] += n
	}
}

// project does prep's work on a sample, using it up, and scales what it measures.
func project(ctx context.Context, s samples) (e estimate, err error) {
	if s.size() == 0 {
		return e, nil
	}
	scale := s.records / float64(s.size())
	e = estimate{sampled: s.size(), partial: scale != 1, records: s.records, rejected: map[string]float64{}}

	b, start := s.batch, time.Now()
	for _, stage := range []stages.Stage{stages.Repair(), stages.Language("en"), stages.Clean(stages.CleanOptions{ASCII: true})} {
		if b, err = stage(ctx, b); err != nil {
			return e, err
		}
	}
	e.work = scale * float64(workSize(b))
	elapsed := s.elapsed + time.Since(start)

	t, err := train(ctx, b.Papers)
	if err != nil {
		return e, err
	}
	start = time.Now()
	output, err := outputSize(b, t)
	e.seconds = scale * (elapsed + time.Since(start)).Seconds()
	e.output = scale * float64(output)
	e.kept = scale * float64(len(b.Papers))
	for _, r := range b.Rejects {
		e.rejected[r.Reason] += scale
	}
	return e, err
}

func workSize(b paper.Batch) int {
	keys := make([]staged.Key, len(b.Papers))
	for i := range keys {
		keys[i] = staged.KeyOf(&b.Papers[i])
	}
	return len(staged.Papers.Encode(b.Papers)) + len(staged.Keys.Encode(keys)) + len(staged.Rejects.Encode(b.Rejects))
}

// train returns nil if there are no papers to learn from.
func train(ctx context.Context, papers []paper.Paper) (*tokenizer.Tokenizer, error) {
	if len(papers) == 0 {
		return nil, nil
	}
	counts := bpe.NewCounts()
	for i := range papers {
		counts.Add(papers[i].Title + " " + papers[i].Abstract)
	}
	model, err := bpe.Train(ctx, counts, vocabularySize, nil)
	if err != nil {
		return nil, err
	}
	return tokenizer.Parse(model.TokenizerJSON())
}

func outputSize(b paper.Batch, t *tokenizer.Tokenizer) (int, error) {
	tokens := make([]table.Tokens, len(b.Papers))
	if t != nil {
		encoder := t.NewEncoder()
		for i, p := range b.Papers {
			tokens[i] = table.Tokens{ID: p.ID, IDs: encoder.Append(nil, p.Title+" "+p.Abstract)}
		}
	}
	var size counter
	err := errors.Join(write(&size, table.Documents(b.Papers)), write(&size, tokens), write(&size, table.Rejects(b.Rejects)))
	return int(size), err
}

func write[Row any](to *counter, rows []Row) error {
	w := table.NewWriter[Row](to)
	return errors.Join(w.Write(rows), w.Close())
}

// counter is a writer that only counts.
type counter int

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}
