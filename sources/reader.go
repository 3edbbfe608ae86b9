package sources

import (
	"context"
	"errors"
	"io"
	"iter"

	"paperpipe/internal/storage/decompress"
)

// A chunk ends with the record that reaches either size.
const (
	chunkRecords = 512
	chunkBytes   = 512 << 10
)

// errStop unwinds a scan whose frames are no longer wanted.
var errStop = errors.New("reading stopped")

// scanner is one pass over an Input. Each format is a method that pushes
// frames into emit, so that archives and joins nest as plain calls.
type scanner struct {
	*settings
	ctx   context.Context
	meter *decompress.Meter
	emit  func(frame) error
	// location is the path of the file that is being read.
	location string
	// probing says that only the first frame is wanted, so nothing may be held back.
	probing bool
}

// to returns a scanner like s whose frames go to emit.
func (s *scanner) to(emit func(frame) error) *scanner {
	next := *s
	next.emit = emit
	return &next
}

// Reader gives an Input's records in chunks. It is for one goroutine at a time.
type Reader struct {
	ctx   context.Context
	next  func() (Chunk, bool)
	stop  func()
	meter decompress.Meter
	size  int64
	err   error // why the chunks ended
}

// Open starts a pass over the input. Passes are independent of each other.
func (in *Input) Open(ctx context.Context) (*Reader, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	r := &Reader{ctx: ctx, size: in.Size, err: errStop}
	r.next, r.stop = iter.Pull(func(yield func(Chunk) bool) {
		var frames []frame
		size, stopped := 0, false
		r.err = in.scan(&scanner{settings: in.settings, ctx: ctx, meter: &r.meter, emit: func(f frame) error {
			frames = append(frames, f)
			if size += f.size(); !stopped && (len(frames) == chunkRecords || size >= chunkBytes) {
				stopped = !yield(Chunk{frames})
				frames, size = make([]frame, 0, len(frames)), 0
			}
			if stopped {
				return errStop
			}
			return nil
		}})
		// Any other error may pass, and then this chunk would have been longer.
		var damage *DamageError
		if len(frames) > 0 && !stopped && (r.err == nil || errors.As(r.err, &damage)) {
			yield(Chunk{frames})
		}
	})
	return r, nil
}

// Next returns the next chunk, which is never empty, and after the last one
// io.EOF or a *DamageError. Where a chunk ends depends on the content alone.
func (r *Reader) Next() (Chunk, error) {
	if r.ctx.Err() == nil {
		if c, ok := r.next(); ok {
			return c, nil
		}
	}
	if err := context.Cause(r.ctx); err != nil {
		return Chunk{}, err
	}
	if r.err != nil {
		return Chunk{}, r.err
	}
	r.meter.Stored = r.size
	return Chunk{}, io.EOF
}

// Offset returns how many of the Input's stored bytes have been consumed.
func (r *Reader) Offset() int64 { return min(r.meter.Stored, r.size) }

// Close ends the pass and frees its files.
func (r *Reader) Close() error {
	r.stop()
	return nil
}
