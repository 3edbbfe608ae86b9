package sources

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"paperpipe/internal/storage/vfs"
	"paperpipe/pipeline"
	"paperpipe/sources/internal/layout"
)

// Discover expands each input, which is a file, a folder, a glob, a link or "-", and
// works out what every file holds. The result is sorted by Name, with numbers by their value. If it may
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
				_ = os.Remove(f.Path)
			}
		}
	}()
	for _, input := range inputs {
		if err := w.input(input); err != nil {
			return nil, err
		}
	}
	units, err := w.pairUp()
	if err != nil {
		return nil, err
	}
	if err := s.probe(ctx, units); err != nil {
		return nil, err
	}
	if err := cmp.Or(checkUnderstood(units), s.checkFieldMap(units)); err != nil {
		return nil, err
	}
	found = s.gather(units)
	slices.SortFunc(found, func(a, b *Input) int { return compareNames(a.Name, b.Name) })
	return found, nil
}

// probe looks at the start of each unit: at several at once if they are far away.
func (s *settings) probe(ctx context.Context, units []*unit) error {
	workers := 1
	if slices.ContainsFunc(units, func(u *unit) bool { return vfs.IsURL(u.Path) }) {
		workers = 8
	}
	all := pipeline.From(func(_ context.Context, emit func(*unit) error) (err error) {
		for i := 0; i < len(units) && err == nil; i++ {
			err = emit(units[i])
		}
		return err
	})
	return all.Then(workers, func(ctx context.Context, u *unit) (*unit, error) { return u, u.probe(ctx, s) }).
		Each(ctx, func(*unit) error { return nil })
}

// checkUnderstood fails for a file that is not understood if it was named
// itself, or if there is nothing else. Any other fails only when it is read.
func checkUnderstood(units []*unit) error {
	none := !slices.ContainsFunc(units, func(u *unit) bool { return !u.unknown() })
	for _, u := range units {
		if u.unknown() && (none || !u.listed) {
			return fmt.Errorf("%s: %w", u.damage.File, u.damage.Cause)
		}
	}
	return nil
}

// checkFieldMap catches a misspelt path. Metadata may be sparse, so there it only warns.
func (s *settings) checkFieldMap(units []*unit) error {
	var seen layout.FieldMap
	keyed := false
	for _, u := range units {
		if u.first != nil && u.first.mapped != nil {
			keyed = true
			seen = seen.With(*u.first.mapped)
		}
	}
	for name, path := range s.fields.Without(seen) {
		switch {
		case !keyed:
		case name == "id", name == "title", name == "abstract":
			return usagef("--field %s=%s: none of the first records of any input has that path; check its spelling against the file's keys", name, path)
		default:
			s.Log.Warn("none of the first records of any input has this path", "field", name, "path", path)
		}
	}
	return nil
}

// gather makes one Input of all the files of a join, one of the documents
// under each input, and one of every other unit.
func (s *settings) gather(units []*unit) (found []*Input) {
	roles := map[layout.JoinRole]bool{}
	for _, u := range units {
		roles[u.first.joinRole()] = true
	}
	var shards []*unit
	texts := map[int][]*unit{}
	for _, u := range units {
		switch {
		case u.first.joinRole() != layout.NoJoin && !u.isArchive && roles[layout.Papers] && roles[layout.Abstracts]:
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
		name := s.input(shards...).Name
		slices.SortStableFunc(shards, func(a, b *unit) int { return a.group - b.group }) // a later argument is a later arrival
		in := s.input(shards...)
		in.Name, in.joined = name, true
		in.Layout, in.Records = "Semantic Scholar papers and abstracts, joined on corpusid", 0
		for _, u := range shards {
			if u.first.joinRole() == layout.Abstracts {
				in.Abstracts = append(in.Abstracts, s.input(u))
			}
		}
		found = append(found, in)
	}
	return found
}

func (s *settings) input(units ...*unit) *Input {
	in := &Input{Name: units[0].name, settings: s, units: units}
	if len(units) > 1 {
		in.Name += fmt.Sprintf(" and %d more", len(units)-1)
	}
	units[0].describe(in)
	for _, u := range units {
		in.Records += u.records
		in.FullText = in.FullText || u.first != nil && u.first.fullText
		for _, f := range u.files() {
			in.include(f)
		}
	}
	return in
}

func (in *Input) scan(s *scanner) error {
	if in.joined {
		return s.joined(in.scanUnits)
	}
	return in.scanUnits(s)
}

// scanUnits reads them one after another. Damage to one does not keep the rest from being read.
func (in *Input) scanUnits(s *scanner) error {
	var damaged damages
	for _, u := range in.units {
		if err := damaged.keep(s.settings, u.scan(s)); err != nil {
			return err
		}
	}
	return damaged.first
}

func (in *Input) include(f file) {
	shown := f.Path
	if vfs.IsURL(shown) {
		shown = realPath(shown)
	}
	in.Files, in.Paths, in.Names = append(in.Files, f.Info), append(in.Paths, shown), append(in.Names, f.name)
	in.Argument = max(in.Argument, f.group)
	in.Size += f.Size
	if f.spooled {
		in.spooled = append(in.spooled, f.Path)
	}
}
