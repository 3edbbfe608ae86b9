package sources

import (
	"cmp"
	"context"
	"errors"

	"paperpipe/internal/storage/decompress"
	"paperpipe/paper"
	"paperpipe/pipeline"
)

// A chunk ends with the record that reaches either size.
const (
	chunkRecords = 512
	chunkBytes   = 512 << 10
)

// errStop unwinds a scan whose frames are no longer wanted.
var errStop = errors.New("reading stopped")

// EachChunk reads the first limit records of an input (0 for all), and passes each chunk to visit
// with the number of stored bytes read so far. Where a chunk ends depends on the content alone, so
// a later call can skip the chunks that are done. A *DamageError comes after the good records.
func EachChunk(ctx context.Context, in *Input, limit int64, visit func(c Chunk, offset int64) error) error {
	var (
		meter   decompress.Meter
		frames  []frame
		size    int
		read    int64
		stopped bool
		failed  error
	)
	flush := func() {
		if failed = context.Cause(ctx); failed == nil {
			failed = visit(Chunk{frames}, min(meter.Stored, in.Size))
		}
		frames, size, stopped = make([]frame, 0, len(frames)), 0, failed != nil || read == limit
	}
	err := in.scan(&scanner{settings: in.settings, ctx: ctx, meter: &meter, emit: func(f frame) error {
		if !stopped {
			frames, size, read = append(frames, f), size+f.size(), read+1
			if len(frames) == chunkRecords || size >= chunkBytes || read == limit {
				flush()
			}
		}
		if stopped {
			return errStop
		}
		return nil
	}})
	if stopped {
		return failed
	}
	// Any other error may pass, and then this chunk would have been longer.
	if len(frames) > 0 && (err == nil || errors.As(err, new(*DamageError))) {
		flush()
	}
	return cmp.Or(failed, context.Cause(ctx), err)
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
