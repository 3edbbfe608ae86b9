package selection

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"paperpipe/internal/extract"
	"paperpipe/internal/model"
	"paperpipe/internal/run"
	"paperpipe/internal/run/progress"
	"paperpipe/paper"
)

const batchSize = 128

func (j *job) openBase(ctx context.Context) (err error) {
	location := j.o.Base
	if _, err := os.Stat(location); err == nil {
		if location, err = filepath.Abs(location); err != nil {
			return err
		}
	}
	o := j.o.Generator
	o.Threads, o.Log = j.Workers, j.Log
	if j.base, err = model.Open(ctx, j.o.Base, o); err != nil {
		return fmt.Errorf("--base: %w", run.Named(err))
	}
	j.parts.Base = &extract.Base{Name: j.base.Name(), Location: location, Tagger: !j.base.Writes()}
	return nil
}

// askBase runs the neural model, if there is one, over the validation papers.
func (j *job) askBase(ctx context.Context) error {
	if j.base == nil {
		return nil
	}
	return j.Phase("base", int64(len(j.parts.Valid)), func(meter *progress.Meter) error {
		for batch := range slices.Chunk(j.parts.Valid, batchSize) {
			papers := make([]paper.Paper, len(batch))
			for i, p := range batch {
				papers[i] = *p
			}
			outputs, err := j.base.Generate(ctx, papers)
			if err != nil {
				return err
			}
			for _, output := range outputs {
				j.parts.Outputs = append(j.parts.Outputs, extract.NeuralOutput(output))
			}
			meter.Add(int64(len(batch)), len(batch))
		}
		return nil
	})
}
