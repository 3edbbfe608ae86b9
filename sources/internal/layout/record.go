package layout

import (
	"fmt"
	"strconv"
	"strings"

	"paperpipe/internal/storage/rawjson"
)

// maxKeys bounds the memory that a record's index takes.
const maxKeys = 1 << 16

// Record is a JSON object or a table's row.
type Record []Member

// Member is one named value of a Record.
type Member struct {
	Key   string // as Key returns it
	Value rawjson.Value
}

// Key folds the spellings of a name together: "Publication Year" is publication_year.
func Key(name string) string {
	for i := range len(name) {
		if c := name[i]; (c < 'a' || c > 'z') && c != '_' && (c < '0' || c > '9') {
			return strings.Map(underscore, strings.ToLower(strings.TrimSpace(name)))
		}
	}
	return name
}

func underscore(r rune) rune {
	if r == ' ' || r == '-' || r == '\u00a0' || r == '\n' {
		return '_'
	}
	return r
}

// Parse appends the members of a JSON object to r.
func (r Record) Parse(text string) (Record, error) {
	err := rawjson.Object(text, func(key string, v rawjson.Value) {
		if len(r) <= maxKeys {
			r = append(r, Member{Key(key), v})
		}
	})
	if err == nil && len(r) > maxKeys {
		err = fmt.Errorf("the record has more than %d keys", maxKeys)
	}
	return r, err
}

// Get returns the last value under key, or the empty Value.
func (r Record) Get(key string) rawjson.Value {
	for i := len(r) - 1; i >= 0; i-- {
		if r[i].Key == key {
			return r[i].Value
		}
	}
	return ""
}

// has says whether the record holds all the keys, even as null.
func (r Record) has(keys ...string) bool {
	for _, key := range keys {
		if r.Get(key) == "" {
			return false
		}
	}
	return true
}

func (r Record) hasAny(keys ...string) bool {
	for _, key := range keys {
		if r.Get(key) != "" {
			return true
		}
	}
	return false
}

// at follows a dotted path, in which a number picks from a list. A key that
// itself holds dots, as in a flattened table, is tried first.
func (r Record) at(path string) rawjson.Value {
	if v := r.Get(path); v != "" {
		return v
	}
	first, rest, nested := strings.Cut(path, ".")
	if !nested {
		return ""
	}
	v := r.Get(first)
	for step := range strings.SplitSeq(rest, ".") {
		v = child(v, step)
	}
	return v
}

func child(v rawjson.Value, step string) (found rawjson.Value) {
	v.Members(func(key string, member rawjson.Value) {
		if Key(key) == step {
			found = member
		}
	})
	if v.Kind() != rawjson.List {
		return found
	}
	if index, err := strconv.Atoi(step); err == nil {
		v.Elements(func(element rawjson.Value) {
			if index == 0 {
				found = element
			}
			index--
		})
	}
	return found
}
