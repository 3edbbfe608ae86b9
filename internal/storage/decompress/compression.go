// Package decompress takes the compression off a file, recognising it from the content, and decodes its text.
package decompress

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

const (
	// HeadSize is how much of a stream can be looked at without consuming it.
	HeadSize = 128 << 10

	maxLayers = 3         // of compression, one inside another
	maxWindow = 128 << 20 // the most that zstd or xz may ask for; as the zstd tool allows
)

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
		if len(s.Compression) == maxLayers {
			err = &Damage{fmt.Errorf("it is compressed more than the limit of %d times over", maxLayers)}
		}
		if err != nil {
			decoder = readerFunc(func([]byte) (int, error) { return 0, NoEOF(err) })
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
		return newXZ(s.Reader)
	}
	d, err := zstd.NewReader(s.Reader, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	if err != nil {
		return nil, err
	}
	s.closers = append(s.closers, d.Close)
	return d, nil
}
