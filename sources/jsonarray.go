package sources

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"paperpipe/internal/storage/decompress"
	"paperpipe/internal/storage/rawjson"
	"paperpipe/sources/internal/layout"
)

// wrapped finds the list in which an API's reply holds its records.
var wrapped = regexp.MustCompile(`(?i)"(data|results|papers|items|records|documents|articles|works)"\s*:\s*\[\s*[{\]]`)

// spansLines says whether head starts JSON that cannot be read line by line:
// a list of records, indented objects, or an object that wraps such a list
// under the key that it returns.
func (s *scanner) spansLines(head string) (wrapper string, ok bool) {
	for head = strings.TrimSpace(head); head != "" && isRemark(head[0]); head = strings.TrimSpace(head) {
		_, head, _ = strings.Cut(head, "\n")
	}
	if head == "" || head[0] != '[' && head[0] != '{' {
		return "", false
	}
	end, err := rawjson.Prefix(head)
	after := ""
	if err == nil {
		after = strings.TrimSpace(head[end:])
	}
	if head[0] == '[' {
		inside := strings.TrimSpace(head[1:])
		opens := inside == "" || inside[0] == '{' || inside[0] == ']'
		// Objects with no comma between them are lines, of which the first is odd.
		areLines := strings.HasPrefix(after, "{") || strings.Contains(head, "}\n{") || strings.Contains(head, "}\r\n{")
		return "", !areLines && (opens || err == nil && (after == "" || after[0] == '['))
	}
	if err == nil {
		head = head[:end]
	}
	if record, _ := layout.Record(nil).Parse(head); !layout.Recognised(record, s.fields) {
		if at := wrapped.FindStringSubmatchIndex(head); at != nil && rawjson.Object(head[:at[0]]+`"":0}`, nil) == nil {
			return head[at[2]:at[3]], true
		}
	}
	_, rest, multiline := strings.Cut(head, "\n")
	// A first line that is cut short must not make one record of a whole file of lines.
	indented := multiline && !strings.HasPrefix(rest, "{") && (err == nil || errors.Is(err, rawjson.ErrCutOff))
	return "", indented || err == nil && multiline
}

// isRemark says whether c starts a comment or a Markdown fence, which may stand round the JSON.
func isRemark(c byte) bool { return c == '#' || c == '/' || c == '`' }

// values frames the records of JSON that spans lines, numbered from 1. It only
// balances brackets and quotes; Decode checks the rest.
type values struct {
	r                 *bufio.Reader
	wrapper           string
	inList, inWrapper bool
	listed            bool // whether the current wrapper has had its list
	number            int64
}

var errNotJSON = &decompress.Damage{Cause: errors.New("what follows is not a JSON record or a list of them")}

func (v *values) next() (frame, error) {
	for {
		c, err := v.token()
		switch {
		case errors.Is(err, io.EOF) && (v.inList || v.inWrapper):
			return frame{}, decompress.Damaged("JSON", io.ErrUnexpectedEOF)
		case err != nil:
			return frame{}, err
		case c == ']' && v.inList, c == '[' && !v.inList && !v.inWrapper:
			v.inList = !v.inList
		case v.inList && c != '}', c == '{' && v.wrapper == "":
			f, err := v.value()
			v.number++
			f.line = v.number
			return f, err
		case c == '{' && !v.inWrapper:
			v.inWrapper, v.listed = true, false
		case c == '}' && v.inWrapper && !v.inList:
			if v.inWrapper = false; !v.listed {
				v.number++
				_, err := v.r.Discard(1)
				return frame{line: v.number, fault: fmt.Errorf("the object has no list of records under %q", v.wrapper)}, err
			}
		case c == '"' && v.inWrapper:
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

// member steps into a wrapper's list of records, or over any other member.
func (v *values) member() error {
	key, err := v.value()
	if err != nil {
		return err
	}
	if c, _ := v.token(); c == '[' && key.text == `"`+v.wrapper+`"` {
		v.inList, v.listed = true, true
		_, err = v.r.Discard(1)
		return err
	}
	_, err = v.value()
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
