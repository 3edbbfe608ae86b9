package layout

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
)

// FieldMap holds the user's dotted path for each field, or "".
type FieldMap [fieldCount]string

// NewFieldMap checks a map from field names to paths.
func NewFieldMap(paths map[string]string) (FieldMap, error) {
	var m FieldMap
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		a, ok := aliases[Key(name)]
		if !ok {
			var known []string
			for _, keys := range names {
				known = append(known, keys[0])
			}
			return m, fmt.Errorf("--field %s: no such field; choose from %s", name, strings.Join(known, ", "))
		}
		if m[a.field] != "" {
			return m, fmt.Errorf("--field %s: %s is mapped twice", name, names[a.field][0])
		}
		if m[a.field] = Key(paths[name]); m[a.field] == "" {
			return m, fmt.Errorf("--field %s: give a key or a dotted path, as in --field title=meta.name", name)
		}
	}
	return m, nil
}

// With returns the union of two maps.
func (m FieldMap) With(other FieldMap) FieldMap {
	for f := range m {
		m[f] = cmp.Or(m[f], other[f])
	}
	return m
}

// Without yields the name and path of each field that m maps and other does not.
func (m FieldMap) Without(other FieldMap) iter.Seq2[string, string] {
	return func(yield func(name, path string) bool) {
		for f, path := range m {
			if path != "" && other[f] == "" && !yield(names[f][0], path) {
				return
			}
		}
	}
}

func (m FieldMap) covers(r Record) bool {
	return m[abstractField] != "" && r.at(m[abstractField]) != ""
}

func (m FieldMap) seen(sample []Record) FieldMap {
	for f, path := range m {
		if path != "" && !slices.ContainsFunc(sample, func(r Record) bool { return r.at(path) != "" }) {
			m[f] = ""
		}
	}
	return m
}

func (m FieldMap) uses(key string) bool {
	return slices.ContainsFunc(m[:], func(path string) bool {
		return path != "" && (path == key || strings.HasPrefix(path, key+"."))
	})
}
