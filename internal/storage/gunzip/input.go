package gunzip

import (
	"bufio"
	"errors"
	"io"
)

// input reads bits straight from the buffer of its source.
type input struct {
	source *bufio.Reader
	data   []byte // what source has buffered
	next   int    // the first bit of data that has not been taken
	stop   error  // why source has no more than data
}

// margin is how many bytes are loaded at once.
const margin = 8

// want buffers n bytes from the next bit on, unless the source ends first.
func (in *input) want(n int) {
	if len(in.data)-in.next/8 >= n || in.stop != nil {
		return
	}
	_, _ = in.source.Discard(in.next / 8) // they are buffered
	in.next %= 8
	_, in.stop = in.source.Peek(n)
	in.data, _ = in.source.Peek(in.source.Buffered())
}

// cutOff is the error for wanting more than there is.
func (in *input) cutOff() error {
	if errors.Is(in.stop, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return in.stop
}

// peek returns the next 56 bits or more, with zeros past the end.
func (in *input) peek() (bits uint64) {
	in.want(margin)
	rest := in.data[in.next/8:]
	for i, b := range rest[:min(len(rest), margin)] {
		bits |= uint64(b) << (8 * i)
	}
	return bits >> (in.next % 8)
}

// skip passes over bits that peek gave.
func (in *input) skip(n uint32) error {
	if in.next+int(n) > 8*len(in.data) {
		return in.cutOff()
	}
	in.next += int(n)
	return nil
}

func (in *input) take(n uint32) (int, error) {
	value := int(in.peek() & (1<<n - 1))
	return value, in.skip(n)
}

// someBytes returns from one to most bytes, from the next whole one on.
func (in *input) someBytes(most int) ([]byte, error) {
	in.next = (in.next + 7) &^ 7
	in.want(1)
	rest := in.data[in.next/8:]
	if len(rest) == 0 {
		return nil, in.cutOff()
	}
	rest = rest[:min(len(rest), most)]
	in.next += 8 * len(rest)
	return rest, nil
}

func (in *input) readBytes(p []byte) error {
	for len(p) > 0 {
		some, err := in.someBytes(len(p))
		if err != nil {
			return err
		}
		p = p[copy(p, some):]
	}
	return nil
}

// release leaves source at the next byte. It returns any failure that source has reported, and may not report again.
func (in *input) release() error {
	_, _ = in.source.Discard(in.next / 8)
	failure := in.stop
	if *in = (input{source: in.source}); errors.Is(failure, io.EOF) {
		return nil
	}
	return failure
}
