package inspect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"paperpipe/paper"
	"paperpipe/sources"
)

const (
	sampleInputs  = 4       // of each kind, while they have records to give
	sampleBytes   = 4 << 20 // of records from each
	sampleRecords = 20_000  // from each
	sampleTime    = 20 * time.Second
)

// samples are the first records of a few inputs of one kind.
type samples struct {
	batch   paper.Batch
	records float64 // in all the inputs of the kind
	elapsed time.Duration
	notes   []string
}

func (s *samples) size() int { return len(s.batch.Papers) + len(s.batch.Rejects) }

// sampleKind reads small inputs whole, and otherwise the start of a few that are spread over the list.
func sampleKind(ctx context.Context, inputs []*sources.Input) (s samples, err error) {
	if in := inputs[0]; len(in.Abstracts) > 0 && in.Size > sampleBytes {
		inputs = in.Abstracts
		s.notes = append(s.notes, "too large to join here, so only the abstracts are shown and counted")
	}
	var stored, sampled float64
	for _, in := range inputs {
		stored += float64(in.Size)
	}
	step := 1
	if stored > sampleBytes {
		step = (len(inputs) + sampleInputs - 1) / sampleInputs
	}
	start := time.Now()
	for i := 0; i < len(inputs) && s.size() < sampleInputs*sampleRecords; i += step {
		records, err := s.read(ctx, inputs[i])
		if err != nil {
			return s, err
		}
		s.records, sampled = s.records+records, sampled+float64(inputs[i].Size)
	}
	if s.elapsed = time.Since(start); sampled > 0 {
		s.records *= stored / sampled
	}
	return s, nil
}

// read samples an input, and returns how many records the whole of it probably has.
func (s *samples) read(ctx context.Context, in *sources.Input) (float64, error) {
	limited, cancel := context.WithTimeout(ctx, sampleTime) // an archive may hide a long join
	defer cancel()
	r, err := in.Open(limited)
	if err != nil {
		return 0, err
	}
	defer r.Close()
	records := 0
	for size := 0; size < sampleBytes && records < sampleRecords; {
		chunk, err := r.Next()
		var damage *sources.DamageError
		if errors.As(err, &damage) {
			s.notes = append(s.notes, err.Error())
		}
		if damage != nil || errors.Is(err, io.EOF) {
			return float64(records), nil
		}
		if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
			s.notes = append(s.notes, fmt.Sprintf("stopped sampling %s after %v", in.Name, sampleTime))
			break
		}
		if err != nil {
			return 0, err
		}
		b := chunk.Decode()
		s.batch.Papers, s.batch.Rejects = append(s.batch.Papers, b.Papers...), append(s.batch.Rejects, b.Rejects...)
		records, size = records+chunk.Len(), size+chunk.Bytes()
	}
	if in.Records > 0 {
		return float64(in.Records), nil
	}
	return float64(records) * float64(in.Size) / float64(max(r.Offset(), 1)), nil
}
