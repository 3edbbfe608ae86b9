package feeds

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// bibSplitter ends an entry at its closing bracket or, if its braces do not balance, at a line that starts another.
type bibSplitter struct {
	*input
	macros *macros
}

var entryStart = regexp.MustCompile(`^@ ?([A-Za-z][\w-]*)(?:(?: [A-Za-z]+)*\s*\{|\s*\()`)

func (s *bibSplitter) next() (Record, error) {
	for {
		kind, opener, err := s.toEntry()
		if err != nil {
			return Record{}, err
		}
		if opener == 0 {
			if _, err := s.through('\n'); err != nil {
				return Record{}, cutOff(err, "the end of the last entry")
			}
			return s.reject(`the entry has no "{" after its type`), nil
		}
		r, err := s.entry(opener)
		switch {
		case err != nil:
			return Record{}, cutOff(err, "the end of the last entry")
		case kind == "comment", kind == "preamble":
		case kind == "string" && r.Fault == nil && utf8.ValidString(r.Text): // else it is rejected like an entry
			if r.Fault = s.macros.define(r); r.Fault != nil {
				return r, nil //nolint:nilerr // the fault is the record's alone
			}
		default:
			return r, nil
		}
	}
}

// atEntry says whether an entry starts here.
func (s *bibSplitter) atEntry() (kind string, opener byte, err error) {
	ahead, err := s.peek(48)
	if m := entryStart.FindSubmatch(ahead); m != nil {
		return strings.ToLower(string(m[1])), m[0][len(m[0])-1], nil
	}
	return "", 0, err
}

// toEntry passes over the text between entries, all of which is comment.
// It returns no opener for a line that starts like an entry and is none.
func (s *bibSplitter) toEntry() (kind string, opener byte, err error) {
	comment := false
	for previous := byte('\n'); ; {
		s.drop()
		ahead, err := s.r.Peek(1)
		if err != nil {
			return "", 0, err
		}
		c := ahead[0]
		if c == '@' && !comment && !isLetter(previous) {
			if kind, opener, err = s.atEntry(); kind != "" || err != nil {
				return kind, opener, err
			}
			if ahead, _ = s.peek(len("@comment")); previous == '\n' && !strings.EqualFold(string(ahead), "@comment") {
				return "", 0, nil
			}
		}
		comment, previous = c == '%' || comment && c != '\n', c
		s.add([]byte{c})
		_, _ = s.r.Discard(1)
	}
}

func (s *bibSplitter) entry(opener byte) (Record, error) {
	if _, err := s.through(opener); err != nil {
		return Record{}, err
	}
	depth, quoted, lineStart := 0, false, false
	for previous := opener; ; {
		if _, err := s.r.Peek(1); err != nil {
			return Record{}, err
		}
		window, _ := s.r.Peek(s.r.Buffered())
		n, closed := 0, false
		for ; n < len(window) && !closed && (window[n] != '@' || !lineStart); n++ {
			switch c := window[n]; {
			case previous == '\\':
			case c == '{':
				depth++
			case c == '}' && depth > 0:
				depth--
			case c == '"' && depth == 0:
				quoted = !quoted
			case depth == 0:
				closed = opener == '{' && c == '}' || opener == '(' && c == ')' && !quoted
			}
			lineStart = window[n] == '\n' || lineStart && (isSpace(window[n]) || strings.IndexByte(bom, window[n]) >= 0)
			if previous == '\\' {
				previous = 0
			} else {
				previous = window[n]
			}
		}
		s.add(window[:n])
		_, _ = s.r.Discard(n)
		if closed {
			return s.take(), nil
		}
		if n < len(window) {
			if kind, _, err := s.atEntry(); err != nil {
				return Record{}, err
			} else if kind != "" {
				return s.reject("the entry's braces do not balance"), nil
			}
			lineStart = false
		}
	}
}
