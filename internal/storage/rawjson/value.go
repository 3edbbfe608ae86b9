package rawjson

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Value is the text of one JSON value that has passed the check. The empty
// Value stands for a missing one. Asking a value for what its kind does not
// have gives nothing.
type Value string

// Kind is a JSON type.
type Kind int

// The kinds. A missing value is Null.
const (
	Null Kind = iota
	Bool
	Number
	String
	List
	Map
)

// Kind returns the value's type.
func (v Value) Kind() Kind {
	if v == "" || v == "-Infinity" {
		return Null
	}
	switch v[0] {
	case '"':
		return String
	case '[':
		return List
	case '{':
		return Map
	case 't', 'f':
		return Bool
	case 'n', 'N', 'I':
		return Null
	}
	return Number
}

// Text returns a string's content or a number's digits as written. The result
// shares no memory with the record, so keeping an id does not keep a full text.
func (v Value) Text() string {
	switch v.Kind() {
	case String:
		inner := string(v[1 : len(v)-1])
		if text := unescape(inner); len(text) < len(inner) {
			return text
		}
		return strings.Clone(inner)
	case Number:
		return strings.Clone(string(v))
	default:
		return ""
	}
}

// Int returns a whole number, whether or not it is written in quotes or as 12.0.
func (v Value) Int() (int, bool) {
	n, err := strconv.Atoi(strings.TrimSuffix(strings.Trim(string(v), `"`), ".0"))
	return n, err == nil
}

// Elements visits a list's values.
func (v Value) Elements(visit func(Value)) {
	if v.Kind() == List {
		_, _ = list(string(v), 0, 0, visit)
	}
}

// Members visits an object's keys and values.
func (v Value) Members(visit func(key string, v Value)) {
	if v.Kind() == Map {
		_, _ = object(string(v), 0, 0, visit)
	}
}

// Get returns an object's member of that name, in any letter case.
func (v Value) Get(name string) (found Value) {
	v.Members(func(key string, member Value) {
		if strings.EqualFold(key, name) {
			found = member
		}
	})
	return found
}

var quoter = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// Quote returns the Value whose Text is s.
func Quote(s string) Value {
	if strings.Contains(s, `"`) || strings.Contains(s, `\`) {
		s = quoter.Replace(s)
	}
	return Value(`"` + s + `"`)
}

var escapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unescape turns half a surrogate pair into U+FFFD. It returns s itself when there is no escape.
func unescape(s string) string {
	i := strings.IndexByte(s, '\\')
	if i < 0 {
		return s
	}
	var b strings.Builder
	b.Grow(len(s))
	for ; i >= 0; i = strings.IndexByte(s, '\\') {
		b.WriteString(s[:i])
		r, ok := hex4(s[i:])
		if !ok {
			b.WriteByte(escapes[s[i+1]])
			s = s[i+2:]
			continue
		}
		s = s[i+6:]
		if low, ok := hex4(s); ok && utf16.DecodeRune(r, low) != utf8.RuneError {
			r, s = utf16.DecodeRune(r, low), s[6:]
		}
		b.WriteRune(r)
	}
	b.WriteString(s)
	return b.String()
}

// hex4 reads a \uXXXX escape at the start of s.
func hex4(s string) (rune, bool) {
	if len(s) < 6 || s[0] != '\\' || s[1] != 'u' {
		return 0, false
	}
	n, err := strconv.ParseUint(s[2:6], 16, 16)
	return rune(n), err == nil
}
