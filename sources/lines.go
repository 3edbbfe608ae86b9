package sources

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"paperpipe/sources/internal/layout"
)

// lines reads lines of any length in bounded memory.
type lines struct {
	r      *bufio.Reader
	number int64 // of the last whole line
}

// next returns a line without its ending, then io.EOF. A line past maxRecord
// comes back as a fault. A line that an error cuts short is dropped.
func (l *lines) next() (frame, error) {
	parts := make([]string, 0, 1) // stays off the heap
	size := 0
	for {
		part, err := l.r.ReadSlice('\n')
		if size += len(part); size <= maxRecord {
			parts = append(parts, string(part))
		} else {
			parts = nil
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if err != nil && (size == 0 || !errors.Is(err, io.EOF)) {
			return frame{}, err
		}
		l.number++
		if size > maxRecord {
			return frame{line: l.number, fault: errTooLarge}, nil
		}
		// Files that were joined with cat have byte-order marks inside.
		text := strings.TrimPrefix(strings.Join(parts, ""), "\ufeff")
		return frame{line: l.number, text: strings.TrimRight(text, "\r\n")}, nil
	}
}

// blank also takes the Ctrl-Z with which DOS tools end a file.
func (f frame) blank() bool {
	return f.fault == nil && (strings.TrimSpace(f.text) == "" || f.text == "\x1a")
}

// framer gives a file's records one by one, then io.EOF.
type framer func() (frame, error)

// records frames each line that is not blank.
func (l *lines) records() (frame, error) {
	for {
		if f, err := l.next(); err != nil || !f.blank() {
			return f, err
		}
	}
}

func parseJSON(f frame, into layout.Record) (layout.Record, error) {
	r, err := into.Parse(f.text)
	if err != nil {
		return r, err
	}
	return r.Unwrap()
}
