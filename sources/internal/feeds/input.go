package feeds

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"paperpipe/internal/storage/decompress"
	"paperpipe/sources/internal/layout"
)

// input collects the text of one record at a time, in bounded memory.
type input struct {
	r     *bufio.Reader
	limit int
	line  int64 // on which text starts
	text  []byte
	lost  int64 // line breaks of the text that did not fit
	full  bool
}

func (in *input) add(part []byte) {
	if in.full = in.full || len(in.text)+len(part) > in.limit; in.full {
		in.lost += int64(bytes.Count(part, []byte("\n")))
	} else {
		in.text = append(in.text, part...)
	}
}

// through collects up to and including the next delimiter, and returns the last piece that it read.
func (in *input) through(delimiter byte) ([]byte, error) {
	for {
		part, err := in.r.ReadSlice(delimiter)
		in.add(part)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return part, err
		}
	}
}

// peek returns the next n bytes, or fewer at the end of the file.
func (in *input) peek(n int) ([]byte, error) {
	ahead, err := in.r.Peek(n)
	if err != nil && len(ahead) > 0 && (errors.Is(err, io.EOF) || isDamage(err)) {
		return ahead, nil // the next read meets the error again
	}
	return ahead, err
}

func isDamage(err error) bool {
	var damage *decompress.Damage
	return errors.As(err, &damage)
}

// drop forgets the text collected so far.
func (in *input) drop() {
	in.line += in.lost + int64(bytes.Count(in.text, []byte("\n")))
	in.text, in.lost, in.full = in.text[:0], 0, false
}

// take returns the text collected so far as a record.
func (in *input) take() Record {
	defer in.drop()
	if in.full {
		return Record{Line: in.line, Fault: fmt.Errorf("the record is %w of %d MiB", layout.ErrTooLarge, in.limit>>20)}
	}
	return Record{Line: in.line, Text: string(in.text)}
}

// reject returns the text collected so far as a record that cannot be read.
func (in *input) reject(why string) Record {
	defer in.drop()
	return Record{Line: in.line, Fault: errors.New(why)}
}

// cutOff turns the end of the file into damage. Any other error stays as it is.
func cutOff(err error, missing string) error {
	if errors.Is(err, io.EOF) {
		return &decompress.Damage{Cause: fmt.Errorf("the file is cut off: %s is missing", missing)}
	}
	return err
}
