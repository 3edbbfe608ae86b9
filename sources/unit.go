package sources

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path"
	"slices"
	"strings"

	"paperpipe/internal/storage/decompress"
	"paperpipe/internal/storage/vfs"
)

// unit is a file, or a pair of files, and what a look at its start showed.
type unit struct {
	file
	target *file

	first       *origin // of its first record; nil if it has none
	compression []string
	records     int64 // 0 if unknown
	isArchive   bool
	damage      *DamageError // if there was any before the first record
}

func (u *unit) unknown() bool { return u.first == nil && u.damage != nil && u.damage.unknown }

func (u *unit) files() []file {
	if u.target == nil {
		return []file{u.file}
	}
	return []file{u.file, *u.target}
}

func (u *unit) scan(s *scanner) error {
	return s.open(u.file, func(c content) error { return u.read(s, c) })
}

func (u *unit) read(s *scanner, c content) error {
	if u.target == nil {
		return s.content(c)
	}
	return s.open(*u.target, func(target content) error { return s.pair(c, target) })
}

// probe reads up to the first record. It reads a pair to the end, so that
// unequal lengths stop a job before it has stored shifted keyphrases.
func (u *unit) probe(ctx context.Context, o *settings) error {
	quiet := *o
	quiet.Log = slog.New(slog.DiscardHandler) // the real pass says what it passes over
	s := &scanner{settings: &quiet, ctx: ctx, meter: new(decompress.Meter), probing: true, emit: func(f frame) error {
		if u.first = f.from; u.target == nil {
			if !u.isArchive {
				u.records = f.from.records
			}
			return errStop
		}
		u.records++
		return ctx.Err()
	}}
	err := s.open(u.file, func(c content) error {
		u.compression = slices.Clone(c.Compression)
		if format := container(c); format == "zip" || format == "tar" {
			u.compression, u.isArchive = append(u.compression, format), true
		}
		return u.read(s, c)
	})
	if u.first != nil && u.first.layout != nil {
		for _, warning := range u.first.layout.Warnings() {
			o.Log.Warn(warning, "file", u.first.name)
		}
	}
	if errors.As(err, &u.damage) || errors.Is(err, errStop) {
		err = nil
	}
	return cmp.Or(err, ctx.Err())
}

func (u *unit) describe(in *Input) {
	in.Compression = cmp.Or(strings.Join(u.compression, "+"), "none")
	switch {
	case u.unknown():
		in.Layout = "not understood"
	case u.first == nil && u.damage != nil:
		in.Layout = "damaged"
	case u.first == nil:
		in.Layout = "empty"
	default:
		in.Layout, in.Format, in.Labelled = string(u.first.kind), u.first.format, u.first.labelled
	}
}

// pairUp gives each source file its target, whichever of the two was named.
// The units have unique names and are sorted by them.
func (w *walker) pairUp() ([]*unit, error) {
	var units []*unit
	var named []*file
	listings, listed := listings{w.tree, w.files, map[string]map[string]vfs.Info{}}, map[string]bool{}
	for _, f := range w.files {
		source, err := listings.beside(f, targetSide)
		if err != nil {
			return nil, err
		}
		u := &unit{file: *cmp.Or(source, &f)}
		if u.target, err = listings.beside(u.file, sourceSide); err != nil {
			return nil, err
		}
		if u.target != nil {
			resolved := realPath(u.Path)
			if listed[resolved] {
				continue
			}
			listed[resolved] = true
		}
		units, named = append(units, u), append(named, &u.file)
	}
	distinguish(named)
	for _, u := range units {
		if u.target != nil {
			u.target.name = path.Join(path.Dir(u.name), path.Base(u.target.name))
		}
	}
	slices.SortFunc(units, func(a, b *unit) int { return compareNames(a.name, b.name) })
	return units, nil
}

// listings finds the files of a folder by their bare names.
type listings struct {
	*tree
	given   []file
	folders map[string]map[string]vfs.Info
}

// of returns the files beside f. Those beside a link are the other links that were given.
func (l listings) of(f file) (map[string]vfs.Info, error) {
	dir := vfs.Display(vfs.Dir(f.Path))
	if l.folders[dir] != nil {
		return l.folders[dir], nil
	}
	var entries []vfs.Info
	var err error
	if !vfs.IsLink(dir) {
		entries, err = l.readDir(vfs.Dir(f.Path))
	}
	for _, other := range l.given {
		if vfs.IsLink(other.Path) && vfs.Display(vfs.Dir(other.Path)) == dir {
			entries = append(entries, other.Info)
		}
	}
	l.folders[dir] = map[string]vfs.Info{}
	for _, e := range entries {
		l.folders[dir][bare(vfs.Base(e.Path))] = e
	}
	return l.folders[dir], err
}

// beside finds the other file of a pair, if f is named as that side of one.
func (l listings) beside(f file, side int) (*file, error) {
	for _, wanted := range partners(vfs.Base(f.Path), side) {
		files, err := l.of(f)
		if err != nil {
			return nil, fmt.Errorf("look for the other half of %s: %w", f.name, err)
		}
		if entry, ok := files[wanted]; ok {
			info, err := l.stat(entry.Path)
			if err != nil {
				return nil, err
			}
			return &file{Info: info, name: path.Join(path.Dir(f.name), vfs.Base(info.Path)), group: f.group}, nil
		}
	}
	return nil, nil
}
