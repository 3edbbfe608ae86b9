// Package gunzip reads gzip files. One core inflates each file and the rest of a
// scan waits for it, so this is written for speed: it takes 56 bits of input
// at a time, and copies matches in whole words.
package gunzip

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/gzip"
)

// Reader gives the content of all the members of a file. Before an error it gives all that could be decoded.
type Reader struct {
	inflater
	header gzip.Reader // reads headers, and nothing else
	given  int         // how much of the window has been read
	sum    uint32      // of the member so far
	size   uint32
	err    error
}

// NewReader reads the first header. The buffer of r must hold 64 bytes or more.
func NewReader(r *bufio.Reader) (*Reader, error) {
	z := &Reader{inflater: inflater{input: input{source: r}}}
	return z, z.header.Reset(r)
}

func (z *Reader) Read(p []byte) (int, error) {
	for z.given == z.end {
		if z.err != nil {
			return 0, z.err
		}
		z.err = z.advance()
	}
	n := copy(p, z.window[z.given:z.end])
	z.given += n
	return n, nil
}

func (z *Reader) advance() error {
	if z.state == ended {
		return z.nextMember()
	}
	z.slide()
	z.given = z.end
	err := z.inflate()
	made := z.window[z.given:z.end]
	z.sum, z.size = crc32.Update(z.sum, crc32.IEEETable, made), z.size+uint32(len(made))
	return err
}

func (z *Reader) nextMember() error {
	var trailer [8]byte
	if err := z.readBytes(trailer[:]); err != nil {
		return err
	}
	if binary.LittleEndian.Uint32(trailer[:]) != z.sum || binary.LittleEndian.Uint32(trailer[4:]) != z.size {
		return gzip.ErrChecksum
	}
	failure := z.release()
	z.state, z.end, z.given, z.sum, z.size = between, 0, 0, 0, 0
	err := z.header.Reset(z.source)
	if failure != nil && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)) {
		return failure
	}
	return err
}
