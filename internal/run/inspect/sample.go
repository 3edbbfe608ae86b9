package inspect

import (
	"context"
	"errors"
	"fmt"
	"slices"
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
	all := inputs
	if in := inputs[0]; len(in.Abstracts) > 0 && in.Size > sampleBytes {
		inputs = in.Abstracts
		s.notes = append(s.notes, "too large to join here, so only the abstracts are shown and counted")
	}
	if slices.ContainsFunc(all, func(in *sources.Input) bool { return in.FullText }) {
		s.notes = append(s.notes, "the full text is ignored; only titles, abstracts and metadata are read")
	}
	var stored, sampled float64
	for _, in := range inputs {
		stored += float64(in.Size)
	}
	step := 1
	if stored > sampleBytes && inputs[0].Format != "" { // a file with no format gives only its error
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
	var records, size, offset int64
	enough := errors.New("enough")
	err := sources.EachChunk(limited, in, 0, func(c sources.Chunk, read int64) error {
		b := c.Decode()
		s.batch.Papers, s.batch.Rejects = append(s.batch.Papers, b.Papers...), append(s.batch.Rejects, b.Rejects...)
		if records, size, offset = records+int64(c.Len()), size+int64(c.Bytes()), read; size >= sampleBytes || records >= sampleRecords {
			return enough
		}
		return nil
	})
	switch {
	case errors.As(err, new(*sources.DamageError)):
		s.notes = append(s.notes, err.Error())
		return float64(records), nil
	case errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
		s.notes = append(s.notes, fmt.Sprintf("stopped sampling %s after %v", in.Name, sampleTime))
	case !errors.Is(err, enough):
		return float64(records), err
	}
	if in.Records > 0 {
		return float64(in.Records), nil
	}
	return float64(records) * float64(in.Size) / float64(max(offset, 1)), nil
}
