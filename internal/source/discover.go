package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"paperpipe/internal/source/layout"
)

// Discover expands each input, which is a file, a folder, a glob or "-", and
// works out what every file holds. The result is sorted by Name. If it may
// include a pipe, pass it to Cleanup afterwards.
func Discover(ctx context.Context, inputs []string, o Options) (found []*Input, err error) {
	s, err := newSettings(o)
	if err != nil {
		return nil, err
	}
	w := newWalker(ctx, s)
	defer func() {
		if err != nil {
			err = cmp.Or(context.Cause(ctx), err)
		}
		for _, f := range w.files {
			if err != nil && f.spooled {
				_ = os.Remove(f.path)
			}
		}
	}()
	for _, input := range inputs {
		if err := w.input(input); err != nil {
			return nil, err
		}
	}
	units, err := pairUp(w.files)
	if err != nil {
		return nil, err
	}
	for _, u := range units {
		if err := u.probe(ctx, s); err != nil {
			return nil, err
		}
	}
	if err := s.checkFieldMap(units); err != nil {
		return nil, err
	}
	found = s.gather(units)
	slices.SortFunc(found, func(a, b *Input) int { return strings.Compare(a.Name, b.Name) })
	return found, nil
}

// checkFieldMap catches a misspelt path. Metadata may be sparse, so there it only warns.
func (s *settings) checkFieldMap(units []*unit) error {
	var seen layout.FieldMap
	keyed := false
	for _, u := range units {
		if u.first != nil && u.first.layout != nil {
			keyed = true
			seen = seen.With(u.first.layout.Mapped)
		}
	}
	for name, path := range s.fields.Without(seen) {
		switch {
		case !keyed:
		case name == "id", name == "title", name == "abstract":
			return mistake("--field %s=%s: none of the first records of any input has that path; check its spelling against the file's keys", name, path)
		default:
			s.Log.Warn("none of the first records of any input has this path", "field", name, "path", path)
		}
	}
	return nil
}

// gather makes one Input of all the halves of a join, one of the documents
// under each input, and one of every other unit.
func (s *settings) gather(units []*unit) (found []*Input) {
	halves := map[layout.Half]bool{}
	for _, u := range units {
		halves[u.first.half()] = true
	}
	var shards []*unit
	texts := map[int][]*unit{}
	for _, u := range units {
		switch {
		case u.first.half() != layout.Whole && !u.isArchive && halves[layout.Papers] && halves[layout.Abstracts]:
			shards = append(shards, u)
		case u.first != nil && u.first.kind == documents && !u.isArchive:
			texts[u.group] = append(texts[u.group], u)
		default:
			found = append(found, s.input(u))
		}
	}
	for group := range maps.Values(texts) {
		found = append(found, s.input(group...))
	}
	if len(shards) > 0 {
		in := s.input(shards...)
		each := in.scan
		in.scan = func(s *scanner) error { return s.joined(each) }
		in.Layout, in.Records = "Semantic Scholar papers and abstracts, joined on corpusid", 0
		for _, u := range shards {
			if u.first.half() == layout.Abstracts {
				in.Abstracts = append(in.Abstracts, s.input(u))
			}
		}
		found = append(found, in)
	}
	return found
}

// input reads units one after another. Damage to one does not keep the rest from being read.
func (s *settings) input(units ...*unit) *Input {
	in := &Input{Name: units[0].name, settings: s}
	if len(units) > 1 {
		in.Name += fmt.Sprintf(" and %d more", len(units)-1)
	}
	units[0].describe(in)
	for _, u := range units {
		in.Records += u.records
		in.include(u.file)
		if u.target != nil {
			in.include(*u.target)
		}
	}
	in.scan = func(s *scanner) (damaged error) {
		for _, u := range units {
			var damage *DamageError
			switch err := u.scan(s); {
			case errors.As(err, &damage) && damaged == nil:
				damaged = err
			case damage != nil:
				s.Log.Warn("another file is damaged", "error", err)
			case err != nil:
				return err
			}
		}
		return damaged
	}
	return in
}

func (in *Input) include(f file) {
	in.Paths, in.Names = append(in.Paths, f.path), append(in.Names, f.name)
	in.Argument = max(in.Argument, f.group)
	in.Size += f.size
	if f.spooled {
		in.spooled = append(in.spooled, f.path)
	}
}
