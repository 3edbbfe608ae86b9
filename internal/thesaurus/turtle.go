package thesaurus

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// turtle reads triples by the grammar of https://www.w3.org/TR/turtle/, which covers N-Triples.
// After an error every token is empty, so that each loop ends.
type turtle struct {
	*graph
	tokens   *bufio.Scanner
	token    string
	line     int
	base     string
	prefixes map[string]string
	err      error
}

func (cs *concepts) readTurtle(r io.Reader) error {
	t := &turtle{graph: newGraph(), tokens: bufio.NewScanner(r), line: 1, prefixes: map[string]string{}}
	t.tokens.Buffer(nil, maxLineBytes)
	t.tokens.Split(t.split)
	for t.next(); t.token != ""; {
		t.statement()
	}
	if t.err != nil {
		return t.err
	}
	return t.collect(cs)
}

func (t *turtle) fail(err error) {
	if err != nil && t.err == nil {
		t.err, t.token = lineError{t.line, err}, ""
	}
}

func (t *turtle) unexpected(wanted string) {
	if t.token == "" {
		t.fail(fmt.Errorf("the file ends where %s should be", wanted))
	}
	t.fail(fmt.Errorf("found %.40q where %s should be", t.token, wanted))
}

// next moves on, and returns the token that was current.
func (t *turtle) next() string {
	current, line := t.token, t.line
	switch t.token = ""; {
	case t.err != nil:
	case t.tokens.Scan():
		t.token = t.tokens.Text()
	case errors.Is(t.tokens.Err(), bufio.ErrTooLong):
		t.fail(fmt.Errorf("a string or a name is longer than the limit of %d MiB", maxLineBytes>>20))
	case t.tokens.Err() != nil:
		t.fail(t.tokens.Err())
	default:
		t.line = line // of the last token
	}
	return current
}

func (t *turtle) accept(token string) bool { return t.token == token && t.next() != "" }

func (t *turtle) expect(token string) {
	if !t.accept(token) {
		t.unexpected(strconv.Quote(token))
	}
}

func (t *turtle) statement() {
	switch keyword := strings.ToLower(t.token); keyword {
	case "@prefix", "prefix", "@base", "base":
		if t.next(); strings.HasSuffix(keyword, "base") {
			t.base = t.iri()
		} else {
			name := t.next()
			t.prefixes[strings.TrimSuffix(name, ":")] = t.iri()
		}
		if keyword[0] != '@' {
			return
		}
	default:
		t.properties(t.object(0).value, 0)
	}
	t.expect(".")
}

func (t *turtle) properties(subject string, depth int) {
	for t.token != "." && t.token != "]" && t.token != "" {
		predicate := rdfNS + "type"
		if !t.accept("a") {
			predicate = t.iri()
		}
		for more := true; more; more = t.accept(",") {
			t.fail(t.add(subject, predicate, t.object(depth)))
		}
		if t.token != ";" {
			return
		}
		for t.accept(";") {
		}
	}
}

var bareLiteral = regexp.MustCompile(`^(true|false|[-+]?\d*\.?\d+([eE][-+]?\d+)?)$`)

func (t *turtle) object(depth int) object {
	switch {
	case depth > maxDepth:
		t.fail(errTooDeep)
		return object{}
	case t.accept("["):
		node := t.blank()
		t.properties(node, depth+1)
		t.expect("]")
		return object{value: node}
	case t.accept("("):
		for t.token != ")" && t.token != "" {
			t.object(depth + 1)
		}
		t.expect(")")
		return object{value: t.blank()}
	case strings.HasPrefix(t.token, "_:"):
		return object{value: t.next()}
	case strings.HasPrefix(t.token, `"`), strings.HasPrefix(t.token, "'"):
		quote := len(quoteOf(t.token))
		o := object{value: t.unescape(t.token[quote : len(t.token)-quote]), literal: true}
		if t.next(); strings.HasPrefix(t.token, "@") {
			o.lang = t.next()[1:]
		} else if t.accept("^^") {
			t.iri()
		}
		return o
	case !strings.Contains(t.token, ":") && bareLiteral.MatchString(t.token):
		return object{value: t.next(), literal: true}
	}
	return object{value: t.iri()}
}

func (t *turtle) iri() string {
	if strings.HasPrefix(t.token, "<") {
		iri := resolve(t.base, t.unescape(t.token[1:len(t.token)-1]))
		t.next()
		return iri
	}
	prefix, local, ok := strings.Cut(t.token, ":")
	namespace, declared := t.prefixes[prefix]
	if !ok || strings.ContainsAny(prefix, `"'`) {
		t.unexpected("a name")
	} else if !declared {
		t.fail(fmt.Errorf("the prefix %.40q is not declared", prefix))
	}
	t.next()
	return namespace + strings.ReplaceAll(local, `\`, "")
}

func (t *turtle) unescape(s string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(s, `\`)
		if out.WriteString(before); !found {
			return out.String()
		}
		quote := byte('"')
		if strings.HasPrefix(after, "'") {
			quote = '\''
		}
		r, _, rest, err := strconv.UnquoteChar(`\`+after[:min(len(after), 9)], quote)
		if err != nil {
			t.fail(fmt.Errorf(`the escape \%.1s is not valid`, after))
			return ""
		}
		out.WriteRune(r)
		s = after[min(len(after), 9)-len(rest):]
	}
}

// quoteOf returns the quotes that open a string, which also close it.
func quoteOf[T string | []byte](s T) T {
	if len(s) >= 3 && s[0] == s[1] && s[1] == s[2] {
		return s[:3]
	}
	return s[:1]
}

// split is the bufio.SplitFunc of tokens. It skips space and comments, and counts lines.
func (t *turtle) split(data []byte, atEOF bool) (advance int, token []byte, err error) {
	defer func() { t.line += bytes.Count(data[:advance], []byte("\n")) }()
	for {
		rest := bytes.TrimLeft(data[advance:], " \t\r\n")
		if advance = len(data) - len(rest); len(rest) == 0 {
			return advance, nil, nil
		}
		size := tokenSize(rest)
		switch {
		case size >= len(rest)-1 && !atEOF: // it may go on
			return advance, nil, nil
		case size < 0 || size > len(rest):
			return advance, nil, fmt.Errorf("the %c here is never closed", rest[0])
		case rest[0] != '#':
			return advance + size, rest[:size], nil
		}
		advance += size
	}
}

// tokenSize measures the token or comment that s starts with. One that is still open
// at the end of s measures more than s, and one that cannot be closed -1.
func tokenSize(s []byte) int {
	// upTo returns where the first byte that passes the test is, escapes aside.
	upTo := func(from int, test func(i int) bool) int {
		for i := from; i < len(s); i++ {
			if s[i] == '\\' && s[0] != '#' {
				i++
			} else if test(i) {
				return i
			}
		}
		return len(s)
	}
	switch c := s[0]; {
	case c == '#':
		return upTo(1, func(i int) bool { return s[i] == '\n' || s[i] == '\r' })
	case c == '<' || c == '"' || c == '\'':
		closing := quoteOf(s)
		if c == '<' {
			closing = []byte(">")
		}
		end := upTo(len(closing), func(i int) bool { return bytes.HasPrefix(s[i:], closing) || s[i] == '\n' && len(closing) == 1 })
		if end < len(s) && s[end] == '\n' {
			return -1
		}
		return end + len(closing)
	case bytes.HasPrefix(s, []byte("^^")):
		return 2
	case strings.IndexByte(",;[]()", c) >= 0, c == '.' && (len(s) == 1 || s[1] < '0' || s[1] > '9'):
		return 1
	}
	end := upTo(1, func(i int) bool { return strings.IndexByte(" \t\r\n,;[]()<\"'#^", s[i]) >= 0 })
	for end > 1 && s[end-1] == '.' && s[end-2] != '\\' { // a name does not end in a full stop
		end--
	}
	return end
}
