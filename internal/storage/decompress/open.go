package decompress

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"unicode/utf8"

	"paperpipe/internal/storage/vfs"
)

const maxLine = 64 << 20

// OpenText opens a list, a config or another file that is of use only as a whole. It gives
// the lines decompressed, in UTF-8 and ending in line feeds. The file must be in UTF-8 or
// have a byte-order mark. An error in reading names the line, and leaves the file to the caller.
func OpenText(path string) (io.ReadCloser, error) {
	f, err := vfs.Open(path)
	if err != nil {
		return nil, err
	}
	meter := Meter{Size: math.MaxInt64} // a pipe has no size
	t := &textFile{stream: Decompress(meter.Count(f), &meter), file: f}
	t.lines = bufio.NewScanner(Encoding{}.Text(t.stream.Reader))
	t.lines.Buffer(nil, maxLine)
	return t, nil
}

type textFile struct {
	stream *Stream
	file   vfs.File
	lines  *bufio.Scanner
	number int
	unread bytes.Buffer
	err    error
}

func (t *textFile) Read(p []byte) (int, error) {
	if t.unread.Len() == 0 && t.err == nil {
		t.err = t.nextLine()
	}
	if t.err != nil {
		return 0, t.err
	}
	return t.unread.Read(p)
}

func (t *textFile) nextLine() error {
	t.number++
	more := t.lines.Scan()
	switch line, err := t.lines.Bytes(), t.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d is past the limit of %d MiB", t.number, maxLine>>20)
	case !more && err == nil:
		return io.EOF
	case !more:
		return err
	case !utf8.Valid(line), bytes.IndexByte(line, 0) >= 0:
		return fmt.Errorf("line %d is not UTF-8 text; save the file as UTF-8 (--encoding is only for files of papers)", t.number)
	default:
		t.unread.Write(line)
		return t.unread.WriteByte('\n')
	}
}

func (t *textFile) Close() error {
	t.stream.Close()
	return t.file.Close()
}
