package decompress

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/klauspost/compress/zstd"
)

const (
	maxRatio  = 500       // of inflated to stored bytes; text reaches about 10
	ratioFrom = 256 << 20 // inflated bytes below which any ratio passes
)

// Damage is an error in the stored bytes, as against one in reaching them.
type Damage struct{ Cause error }

func (d *Damage) Error() string { return d.Cause.Error() }
func (d *Damage) Unwrap() error { return d.Cause }

var errWindow = &Damage{fmt.Errorf("its compression needs a window past the limit of %d MiB; decompress it first", maxWindow>>20)}

// Damaged blames the data in the named format for a decoder's error, unless the
// error is the end of the stream, the operating system's, or already blamed.
func Damaged(format string, err error) error {
	var damage *Damage
	var system *fs.PathError
	switch {
	case err == nil, err == io.EOF, errors.As(err, &damage), errors.As(err, &system): //nolint:errorlint // readers must pass on io.EOF itself
		return err
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return &Damage{fmt.Errorf("the %s data is cut off", format)}
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return errWindow
	}
	return &Damage{fmt.Errorf("the %s data is corrupt: %w", format, err)}
}

// NoEOF is for the places where the end of the data means that it is cut off.
func NoEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// Meter counts a file's bytes before and after decompression, through all its layers.
type Meter struct {
	Stored   int64            // bytes read, some perhaps more than once
	Size     int64            // of the files opened
	inflated map[string]int64 // by format, so that layers do not add up
}

// Count returns r with its bytes counted as stored.
func (m *Meter) Count(r io.Reader) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		n, err := r.Read(p)
		m.Stored += int64(n)
		return n, err
	})
}

// CountAt is Count for random access.
func (m *Meter) CountAt(r io.ReaderAt) io.ReaderAt { return countedAt{r, m} }

type countedAt struct {
	io.ReaderAt
	meter *Meter
}

func (c countedAt) ReadAt(p []byte, offset int64) (int, error) {
	n, err := c.ReaderAt.ReadAt(p, offset)
	c.meter.Stored += int64(n)
	return n, err
}

// Inflated counts n decompressed bytes, and fails past the limit on the ratio.
func (m *Meter) Inflated(format string, n int) error {
	if m.inflated == nil {
		m.inflated = map[string]int64{}
	}
	m.inflated[format] += int64(n)
	if m.inflated[format] > max(ratioFrom, maxRatio*min(m.Stored, m.Size)) {
		return &Damage{fmt.Errorf("it inflates to more than the limit of %d times its size; if that is right, decompress it first", maxRatio)}
	}
	return nil
}

// Guard returns a decoder's output with the ratio limited and its errors classed
// by Damaged. The first error sticks, so that looking ahead does not lose it.
func (m *Meter) Guard(format string, decoder io.Reader) io.Reader {
	var failed error
	return readerFunc(func(p []byte) (n int, err error) {
		if failed != nil {
			return 0, failed
		}
		n, err = decoder.Read(p)
		if failed = m.Inflated(format, n); failed == nil {
			failed = Damaged(format, err)
		}
		return n, failed
	})
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
