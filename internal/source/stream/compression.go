// Package stream takes the compression and the character encoding off a file,
// recognising both from its content.
package stream

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

const (
	// HeadSize is how much of a stream can be looked at without consuming it.
	HeadSize = 128 << 10

	maxRatio  = 500       // of inflated to stored bytes; text reaches about 10
	ratioFrom = 256 << 20 // inflated bytes below which any ratio passes
	maxLayers = 3         // of compression, one inside another
	maxWindow = 128 << 20 // the most that zstd or xz may ask for; as the zstd tool allows
)

// Damage is an error in the stored bytes, as against one in reaching them.
type Damage struct{ Cause error }

func (d *Damage) Error() string { return d.Cause.Error() }
func (d *Damage) Unwrap() error { return d.Cause }

// Damaged blames the data in the named format for a decoder's error, unless the
// error is the end of the stream, the operating system's, or already blamed.
func Damaged(format string, err error) error {
	var damage *Damage
	var system *fs.PathError
	switch {
	case err == nil, err == io.EOF, errors.As(err, &damage), errors.As(err, &system): //nolint:errorlint // readers must pass on io.EOF itself
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return &Damage{fmt.Errorf("the %s data is cut off", format)}
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return &Damage{fmt.Errorf("the %s data needs a window past the limit of %d MiB; compress it again with a smaller one", format, maxWindow>>20)}
	}
	return &Damage{fmt.Errorf("the %s data is corrupt: %w", format, err)}
}

// Meter counts a file's bytes before and after decompression, through all its layers.
type Meter struct {
	Stored   int64
	inflated int64
}

// Count returns r with its bytes counted as stored.
func (m *Meter) Count(r io.Reader) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		n, err := r.Read(p)
		m.Stored += int64(n)
		return n, err
	})
}

// Inflated counts n decompressed bytes, and fails past the limit on the ratio.
func (m *Meter) Inflated(n int) error {
	if m.inflated += int64(n); m.inflated > ratioFrom && m.inflated > maxRatio*m.Stored {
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
		if failed = m.Inflated(n); failed == nil {
			failed = Damaged(format, err)
		}
		return n, failed
	})
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// Stream is decompressed data.
type Stream struct {
	*bufio.Reader
	Compression []string // the layers taken off, outermost first
	closers     []func()
}

// Close frees the decoders. It does not close the reader that they read from.
func (s *Stream) Close() {
	for _, free := range s.closers {
		free()
	}
}

// Decompress takes every layer of compression off r. Faults surface on reading.
func Decompress(r io.Reader, m *Meter) *Stream {
	s := &Stream{Reader: bufio.NewReaderSize(r, HeadSize)}
	for {
		head, _ := s.Peek(10)
		format := compression(head)
		if format == "" {
			return s
		}
		decoder, err := s.decoder(format)
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if len(s.Compression) == maxLayers {
			err = &Damage{fmt.Errorf("it is compressed more than the limit of %d times over", maxLayers)}
		}
		if err != nil {
			decoder = readerFunc(func([]byte) (int, error) { return 0, err })
		}
		s.Compression = append(s.Compression, format)
		s.Reader = bufio.NewReaderSize(m.Guard(format, decoder), HeadSize)
	}
}

func compression(head []byte) string {
	has := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	// A file cut off inside its magic number is still known by what is left.
	starts := func(magic string) bool {
		return has(magic) || len(head) > 0 && bytes.HasPrefix([]byte(magic), head)
	}
	switch {
	case starts("\x1f\x8b"):
		return "gzip"
	case starts("\x28\xb5\x2f\xfd"), len(head) > 3 && head[0]&0xf0 == 0x50 && string(head[1:4]) == "\x2a\x4d\x18":
		return "zstd"
	case starts("\xfd7zXZ\x00"):
		return "xz"
	case has("BZh") && (len(head) < 10 || string(head[4:]) == "1AY&SY" || string(head[4:]) == "\x17\x72\x45\x38\x50\x90"):
		return "bzip2"
	}
	return ""
}

func (s *Stream) decoder(format string) (io.Reader, error) {
	switch format {
	case "gzip":
		return gzip.NewReader(s.Reader)
	case "bzip2":
		return bzip2.NewReader(s.Reader), nil
	case "xz":
		return xz.NewReader(s.Reader)
	}
	d, err := zstd.NewReader(s.Reader, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	if err != nil {
		return nil, err
	}
	s.closers = append(s.closers, d.Close)
	return d, nil
}
