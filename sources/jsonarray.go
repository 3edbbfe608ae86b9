package sources

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"paperpipe/internal/storage/decompress"
	"paperpipe/sources/internal/layout"
)

// values frames the records of JSON that spans lines, numbered from 1. It only
// balances brackets and quotes; Decode checks the rest.
type values struct {
	r       *bufio.Reader
	wrapper []string // the keys that lead to the list of records, if objects wrap it
	depth   int      // how many of those objects are open
	inList  bool
	inPages bool // in a list of wrappers
	listed  bool // whether the current wrapper has had its list
	number  int64
}

func newValues(r *bufio.Reader, wrapper string) *values {
	return &values{r: r, wrapper: strings.FieldsFunc(layout.Key(wrapper), func(r rune) bool { return r == '.' })}
}

var errNotJSON = &decompress.Damage{Cause: errors.New("what follows is not a JSON record or a list of them")}

func (v *values) next() (frame, error) {
	for {
		c, err := v.token()
		switch {
		case errors.Is(err, io.EOF) && (v.inList || v.inPages || v.depth > 0):
			return frame{}, decompress.Damaged("JSON", io.ErrUnexpectedEOF)
		case err != nil:
			return frame{}, err
		case c == ']' && v.inList, c == '[' && !v.inList && len(v.wrapper) == 0:
			v.inList = !v.inList
		case v.inList && c != '}', c == '{' && len(v.wrapper) == 0:
			f, err := v.value()
			v.number++
			f.line = v.number
			return f, err
		case v.depth == 0 && (c == '[' && !v.inPages || c == ']' && v.inPages):
			v.inPages = !v.inPages
		case c == '{' && v.depth == 0:
			v.depth, v.listed = 1, false
		case c == '}' && v.depth > 0 && !v.inList:
			if v.depth--; v.depth == 0 && !v.listed {
				v.number++
				_, err := v.r.Discard(1)
				return frame{line: v.number, fault: fmt.Errorf("the object has no list of records under %q", strings.Join(v.wrapper, "."))}, err
			}
		case c == '"' && v.depth > 0:
			if err := v.member(); err != nil {
				return frame{}, err
			}
			continue
		default:
			return frame{}, errNotJSON
		}
		_, _ = v.r.Discard(1)
	}
}

// token skips space and punctuation, and returns the next byte without consuming it.
func (v *values) token() (byte, error) {
	for {
		c, err := v.r.ReadByte()
		if err != nil {
			return 0, err
		}
		if isRemark(c) {
			_, err = (&lines{r: v.r}).next()
			if err != nil {
				return 0, err
			}
		} else if strings.IndexByte(" \n\r\t,:\x1a", c) < 0 {
			return c, v.r.UnreadByte()
		}
	}
}

// member steps towards a wrapper's list of records, or over any other member.
func (v *values) member() error {
	key, err := v.value()
	if err != nil {
		return err
	}
	c, _ := v.token()
	switch wanted, last := layout.Key(strings.Trim(key.text, `"`)) == v.wrapper[v.depth-1], v.depth == len(v.wrapper); {
	case wanted && last && c == '[':
		v.inList, v.listed = true, true
	case wanted && !last && c == '{':
		v.depth++
	default:
		_, err = v.value()
		return err
	}
	_, err = v.r.Discard(1)
	return err
}

// value consumes one value.
func (v *values) value() (frame, error) {
	var text strings.Builder
	var b balance
	for size := 0; ; {
		if _, err := v.r.Peek(1); err != nil {
			if errors.Is(err, io.EOF) {
				err = decompress.Damaged("JSON", io.ErrUnexpectedEOF)
			}
			return frame{}, err
		}
		buffered, _ := v.r.Peek(v.r.Buffered())
		n, done := b.advance(buffered)
		if size += n; size <= maxRecord {
			text.Write(buffered[:n])
		}
		_, _ = v.r.Discard(n)
		if done && size > maxRecord {
			return frame{fault: errTooLarge}, nil
		} else if done {
			return frame{text: text.String()}, nil
		}
	}
}

// balance finds where a value ends, across reads.
type balance struct {
	depth           int
	quoted, escaped bool
}

// advance returns how many bytes of p belong to the value, and whether it ends there.
func (b *balance) advance(p []byte) (int, bool) {
	for i, c := range p {
		switch {
		case b.escaped:
			b.escaped = false
		case b.quoted:
			b.escaped = c == '\\'
			if b.quoted = c != '"'; !b.quoted && b.depth == 0 {
				return i + 1, true
			}
		case c == '"':
			b.quoted = true
		case c == '{', c == '[':
			b.depth++
		case b.depth == 0 && (c == ',' || c == '}' || c == ']'):
			return i, true
		case c == '}', c == ']':
			if b.depth--; b.depth == 0 {
				return i + 1, true
			}
		}
	}
	return len(p), false
}
