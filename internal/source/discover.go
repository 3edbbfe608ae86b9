package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"paperpipe/internal/source/stream"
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
	units, err := w.pairUp()
	if err != nil {
		return nil, err
	}
	for _, u := range units {
		if err := u.probe(ctx, s); err != nil {
			return nil, err
		}
		found = append(found, u.input(s))
	}
	slices.SortFunc(found, func(a, b *Input) int { return strings.Compare(a.Name, b.Name) })
	return found, nil
}

// unit is a file, or a pair of files, and what a look at its start showed.
type unit struct {
	file
	target *file

	first       *origin // of its first record; nil if it has none
	compression []string
	damaged     bool
}

func (u *unit) scan(s *scanner) error {
	if u.target != nil {
		return s.pairFiles(u.file, *u.target)
	}
	return s.file(u.file)
}

// probe reads up to the first record. It reads a pair to the end, so that
// unequal lengths stop a job before it has stored shifted keyphrases.
func (u *unit) probe(ctx context.Context, o *settings) error {
	s := &scanner{o, ctx, new(stream.Meter), func(f frame) error {
		if u.first = f.from; u.target == nil {
			return errStop
		}
		return ctx.Err()
	}}
	err := s.open(u.file, func(c content) error {
		u.compression = c.Compression
		return ctx.Err()
	})
	if err == nil {
		err = u.scan(s)
	}
	var damage *DamageError
	if u.damaged = errors.As(err, &damage); u.damaged || errors.Is(err, errStop) {
		return nil
	}
	return err
}

func (u *unit) input(s *settings) *Input {
	in := &Input{Name: u.name, Compression: cmp.Or(strings.Join(u.compression, "+"), "none"), settings: s, scan: u.scan}
	in.include(u.file)
	if u.target != nil {
		in.include(*u.target)
	}
	switch {
	case u.first == nil && u.damaged:
		in.Layout = "damaged"
	case u.first == nil:
		in.Layout = "empty"
	case u.first.layout != nil:
		in.Layout, in.Format, in.Labelled = u.first.layout.Name, u.first.format, u.first.layout.Labelled
	default:
		in.Layout, in.Format, in.Labelled = "tokenised text", u.first.format, u.target != nil
	}
	return in
}

func (in *Input) include(f file) {
	in.Paths = append(in.Paths, f.path)
	in.Size += f.size
	if f.spooled {
		in.spooled = append(in.spooled, f.path)
	}
}

// pairUp gives each source file its target, whichever of the two was named, and makes names unique.
func (w *walker) pairUp() ([]*unit, error) {
	var files []file
	targets := map[string]file{}
	listed := map[string]bool{}
	for _, f := range w.files {
		source, ok, err := beside(f, targetSide)
		if err != nil {
			return nil, err
		}
		if ok {
			f = source
		}
		if resolved := realPath(f.path); listed[resolved] {
			continue
		} else {
			listed[resolved] = true
		}
		files = append(files, f)
		target, ok, err := beside(f, sourceSide)
		if err != nil {
			return nil, err
		}
		if ok {
			targets[f.path] = target
		}
	}
	distinguish(files)
	units := make([]*unit, len(files))
	for i, f := range files {
		units[i] = &unit{file: f}
		if target, ok := targets[f.path]; ok {
			target.name = path.Join(path.Dir(f.name), path.Base(target.name))
			units[i].target = &target
		}
	}
	slices.SortFunc(units, func(a, b *unit) int { return strings.Compare(a.name, b.name) })
	return units, nil
}

// beside finds the other file of a pair, if f is named as that side of one.
func beside(f file, side int) (other file, ok bool, err error) {
	wanted := partners(filepath.Base(f.path), side)
	if len(wanted) == 0 {
		return other, false, nil
	}
	dir := filepath.Dir(f.path)
	entries, err := os.ReadDir(dir)
	if err != nil {
		return other, false, fmt.Errorf("look for the other half of %s: %w", f.name, err)
	}
	for _, e := range entries {
		if !slices.Contains(wanted, bare(e.Name())) {
			continue
		}
		p := filepath.Join(dir, e.Name())
		info, err := os.Stat(p)
		if err != nil {
			return other, false, err
		}
		return file{name: path.Join(path.Dir(f.name), e.Name()), path: p, size: info.Size(), group: f.group}, true, nil
	}
	return other, false, nil
}
