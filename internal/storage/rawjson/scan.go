// Package rawjson checks JSON in one pass and decodes only the values asked for.
//
// It accepts two things beyond the standard, because real dumps hold them:
// NaN and Infinity, which Python writes for a missing number and which read as
// null, and bare control characters inside strings. Errors never quote the input.
package rawjson

import (
	"errors"
	"fmt"
	"strings"
)

// MaxDepth is how deeply lists and objects may nest.
const MaxDepth = 128

var (
	// ErrCutOff means that the text ends inside a value.
	ErrCutOff = errors.New("the JSON ends before it is complete")
	// ErrTooDeep means that nesting passes MaxDepth.
	ErrTooDeep = fmt.Errorf("the JSON nests more than %d levels deep", MaxDepth)
	// ErrNotObject means that a record is something other than an object.
	ErrNotObject = errors.New("not a JSON object")
)

// Prefix checks the value that s starts with, and returns where it ends.
func Prefix(s string) (int, error) {
	return skip(s, space(s, 0), 0)
}

// Object checks that s is one object, and passes each member to visit as it
// goes, so visit also sees the members that come before a fault.
func Object(s string, visit func(key string, v Value)) error {
	i := space(s, 0)
	if i == len(s) || s[i] != '{' {
		return ErrNotObject
	}
	i, err := object(s, i, 0, visit)
	if err != nil {
		return err
	}
	if i = space(s, i); i < len(s) {
		return expected(s, i, "the end of the record")
	}
	return nil
}

func expected(s string, i int, what string) error {
	if i >= len(s) {
		return ErrCutOff
	}
	return fmt.Errorf("invalid JSON at byte %d: expected %s", i+1, what)
}

func space(s string, i int) int {
	for i < len(s) && s[i] <= ' ' && (s[i] == ' ' || s[i] == '\n' || s[i] == '\t' || s[i] == '\r') {
		i++
	}
	return i
}

// skip, like the functions below it, takes the index at which a value starts
// and returns the index just after it.
func skip(s string, i, depth int) (int, error) {
	if i >= len(s) {
		return i, ErrCutOff
	}
	switch c := s[i]; {
	case c == '"':
		return quoted(s, i)
	case c == '{':
		return object(s, i, depth, nil)
	case c == '[':
		return list(s, i, depth, nil)
	case isDigit(c), c == '-' && !strings.HasPrefix(s[i:], "-I"):
		return number(s, i)
	}
	for _, word := range [...]string{"null", "true", "false", "NaN", "Infinity", "-Infinity"} {
		if strings.HasPrefix(s[i:], word) {
			return i + len(word), nil
		}
		if strings.HasPrefix(word, s[i:]) {
			return i, ErrCutOff
		}
	}
	return i, expected(s, i, "a value")
}

func object(s string, i, depth int, visit func(string, Value)) (int, error) {
	if depth >= MaxDepth {
		return i, ErrTooDeep
	}
	if i = space(s, i+1); i < len(s) && s[i] == '}' {
		return i + 1, nil
	}
	for {
		if i >= len(s) || s[i] != '"' {
			return i, expected(s, i, "a key in double quotes")
		}
		keyEnd, err := quoted(s, i)
		if err != nil {
			return i, err
		}
		colon := space(s, keyEnd)
		if colon >= len(s) || s[colon] != ':' {
			return i, expected(s, colon, "a colon")
		}
		start := space(s, colon+1)
		end, err := skip(s, start, depth+1)
		if err != nil {
			return i, err
		}
		if visit != nil {
			visit(unescape(s[i+1:keyEnd-1]), Value(s[start:end]))
		}
		if i = space(s, end); i < len(s) && s[i] == '}' {
			return i + 1, nil
		}
		if i >= len(s) || s[i] != ',' {
			return i, expected(s, i, "a comma or a closing brace")
		}
		i = space(s, i+1)
	}
}

func list(s string, i, depth int, visit func(Value)) (int, error) {
	if depth >= MaxDepth {
		return i, ErrTooDeep
	}
	if i = space(s, i+1); i < len(s) && s[i] == ']' {
		return i + 1, nil
	}
	for {
		end, err := skip(s, i, depth+1)
		if err != nil {
			return i, err
		}
		if visit != nil {
			visit(Value(s[i:end]))
		}
		if i = space(s, end); i < len(s) && s[i] == ']' {
			return i + 1, nil
		}
		if i >= len(s) || s[i] != ',' {
			return i, expected(s, i, "a comma or a closing bracket")
		}
		i = space(s, i+1)
	}
}

// quoted remembers the next quote while it steps over escapes, which keeps it linear.
func quoted(s string, i int) (int, error) {
	quote := i
	for i++; ; {
		if quote < i {
			n := strings.IndexByte(s[i:], '"')
			if n < 0 {
				return i, ErrCutOff
			}
			quote = i + n
		}
		n := strings.IndexByte(s[i:quote], '\\')
		if n < 0 {
			return quote + 1, nil
		}
		i += n
		if _, ok := hex4(s[i:]); ok {
			i += len(`\u0000`)
		} else if escapes[s[i+1]] != 0 {
			i += 2
		} else {
			return i, expected(s, i, "a valid escape after the backslash")
		}
	}
}

func number(s string, i int) (int, error) {
	if s[i] == '-' {
		i++
	}
	var err error
	if i < len(s) && s[i] == '0' {
		i++
	} else {
		i, err = digits(s, i)
	}
	if err == nil && i < len(s) && s[i] == '.' {
		i, err = digits(s, i+1)
	}
	if err == nil && i < len(s) && s[i]|0x20 == 'e' {
		if i++; i < len(s) && (s[i] == '+' || s[i] == '-') {
			i++
		}
		i, err = digits(s, i)
	}
	return i, err
}

func digits(s string, start int) (int, error) {
	i := start
	for i < len(s) && isDigit(s[i]) {
		i++
	}
	if i == start {
		return i, expected(s, i, "a digit")
	}
	return i, nil
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
