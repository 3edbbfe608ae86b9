package sources

import (
	"context"
	"errors"
	"io"

	"paperpipe/paper"
	"paperpipe/pipeline"
)

// EachChunk reads an input up to limit records (0 for all), and tells visit how
// many stored bytes are behind it.
func EachChunk(ctx context.Context, in *Input, limit int64, visit func(c Chunk, offset int64) error) error {
	reader, err := in.Open(ctx)
	if err != nil {
		return err
	}
	defer reader.Close()
	for read := int64(0); limit == 0 || read < limit; {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		chunk, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if limit > 0 && int64(chunk.Len()) > limit-read {
			chunk = chunk.Head(int(limit - read))
		}
		read += int64(chunk.Len())
		if err := visit(chunk, reader.Offset()); err != nil {
			return err
		}
	}
	return nil
}

// ReadInputs streams the first limit records of some inputs (0 for all), without staging them.
// If a file is damaged, the stream ends with its DamageError after the other files have been read.
func ReadInputs(inputs []*Input, limit int64, workers int) pipeline.Stream[paper.Batch] {
	chunks := pipeline.From(func(ctx context.Context, emit func(Chunk) error) error {
		left := limit
		var damaged damages
		for _, in := range inputs {
			err := EachChunk(ctx, in, left, func(c Chunk, _ int64) error {
				if limit > 0 {
					left -= int64(c.Len())
				}
				return emit(c)
			})
			if err = damaged.keep(in.settings, err); err != nil {
				return err
			} else if limit > 0 && left == 0 {
				break
			}
		}
		return damaged.first
	})
	return pipeline.Map(chunks, workers, func(_ context.Context, c Chunk) (paper.Batch, error) {
		return c.Decode(), nil
	})
}
