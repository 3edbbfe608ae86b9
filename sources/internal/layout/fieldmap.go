package layout

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"paperpipe/paper"
)

// FieldMap holds the user's dotted path for each field, or "", and those of the extra values.
type FieldMap struct {
	paths [fieldCount]string
	extra []extra
}

// NewFieldMap checks a map from field names to paths.
func NewFieldMap(paths map[string]string) (FieldMap, error) {
	var m FieldMap
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		if rest, ok := strings.CutPrefix(name, ExtraPrefix); ok {
			m.extra = append(m.extra, extra{rest, Key(paths[name])})
			continue
		}
		fields := usual[Key(name)]
		if len(fields) == 0 {
			var known []string
			for _, keys := range names {
				known = append(known, keys[0])
			}
			return m, fmt.Errorf("--field %s: no such field; choose from %s", name, strings.Join(known, ", "))
		}
		a := fields[len(fields)-1] // pmid is also a name of the id
		if m.paths[a.field] != "" {
			return m, fmt.Errorf("--field %s: %s is mapped twice", name, names[a.field][0])
		}
		if m.paths[a.field] = Key(paths[name]); m.paths[a.field] == "" {
			return m, fmt.Errorf("--field %s: give a key or a dotted path, as in --field title=meta.name", name)
		}
	}
	return m, nil
}

// With returns the union of two maps.
func (m FieldMap) With(other FieldMap) FieldMap {
	for f := range m.paths {
		m.paths[f] = cmp.Or(m.paths[f], other.paths[f])
	}
	for _, e := range other.extra {
		if !slices.Contains(m.extra, e) {
			m.extra = append(slices.Clip(m.extra), e)
		}
	}
	return m
}

// Without yields the name and path of each field that m maps and other does not.
func (m FieldMap) Without(other FieldMap) iter.Seq2[string, string] {
	return func(yield func(name, path string) bool) {
		for f, path := range m.paths {
			if path != "" && other.paths[f] == "" && !yield(names[f][0], path) {
				return
			}
		}
		for _, e := range m.extra {
			if !slices.Contains(other.extra, e) && !yield(ExtraPrefix+e.name, e.path) {
				return
			}
		}
	}
}

func (m FieldMap) covers(r Record) bool {
	return m.paths[abstractField] != "" && r.at(m.paths[abstractField]) != ""
}

// Seen returns the paths that some record of a sample has.
func (m FieldMap) Seen(sample []Record) FieldMap {
	for f, path := range m.paths {
		if path != "" && !slices.ContainsFunc(sample, func(r Record) bool { return r.at(path) != "" }) {
			m.paths[f] = ""
		}
	}
	m.extra = slices.DeleteFunc(slices.Clone(m.extra), func(e extra) bool {
		return !slices.ContainsFunc(sample, func(r Record) bool { return r.at(e.path) != "" })
	})
	return m
}

func (m FieldMap) uses(key string) bool {
	under := func(path string) bool { return path != "" && (path == key || strings.HasPrefix(path, key+".")) }
	return slices.ContainsFunc(m.paths[:], under) || slices.ContainsFunc(m.extra, func(e extra) bool { return under(e.path) })
}

// Empty says whether the map has no paths.
func (m FieldMap) Empty() bool { return m.paths == [fieldCount]string{} && len(m.extra) == 0 }

// Apply sets the mapped fields and the extra values of a paper that no layout has read.
func (m FieldMap) Apply(r Record, p *paper.Paper) error {
	return (&Reader{fields: m, style: style{separator: ";"}}).readMapped(r, p)
}
