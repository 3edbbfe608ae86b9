package sources

import (
	"cmp"
	"context"
	"errors"
	"io"

	"paperpipe/internal/storage/decompress"
	"paperpipe/internal/storage/vfs"
	"paperpipe/sources/internal/layout"
)

// A file's layout is voted on by its first records, up to either size. The
// first gives way while none of them has a known layout.
const (
	sampleRecords = 256
	sampleBytes   = 1 << 20
)

// scanner is one pass over an Input. Each format is a method that pushes
// frames into emit, so that archives and joins nest as plain calls.
type scanner struct {
	*settings
	ctx      context.Context
	meter    *decompress.Meter
	emit     func(frame) error
	location string // the path of the file that is being read
	probing  bool   // only the first frame is wanted, so nothing may be held back
}

// to returns a scanner like s whose frames go to emit.
func (s *scanner) to(emit func(frame) error) *scanner {
	next := *s
	next.emit = emit
	return &next
}

// content is an open file or archive member, decompressed.
type content struct {
	*decompress.Stream
	name  string
	file  vfs.File // when the content is just this file's bytes
	again members  // a second pass, should it be a tar; nil inside an archive
	depth int      // how many archives it is inside
}

// open passes a file's content to use.
func (s *scanner) open(f file, use func(content) error) error {
	handle, err := f.Open()
	if err != nil {
		return err
	}
	defer handle.Close()
	s.meter.Size += f.Size
	s.location, _ = vfs.Abs(f.Path)
	c := content{Stream: decompress.Decompress(s.meter.Count(handle), s.meter), name: f.name}
	defer c.Close()
	if len(c.Compression) == 0 {
		c.file = handle
	}
	c.again = func(visit func(string, io.Reader) error) error {
		second := s.to(s.emit)
		second.meter = new(decompress.Meter) // so that progress counts the file once
		return second.open(f, func(c content) error { return second.tarMembers(c)(visit) })
	}
	err = use(c)
	return cmp.Or(handle.Err(), err) // a server's failure is not the file's damage
}

// frames emits all that next gives, having first settled the layout if the records have keys.
func (s *scanner) frames(from *origin, next framer) (err error) {
	if from.parse != nil {
		if next, err = s.detect(from, next); err != nil {
			return notUnderstood(from.name, err)
		}
	}
	for last := int64(0); ; {
		f, err := next()
		if err != nil {
			return ended(from.name, last, err)
		}
		f.from, last = from, f.line
		if err := s.emit(f); err != nil {
			return err
		}
	}
}

// ended turns the error that ended a file into the one that its reader returns.
func ended(name string, lastGood int64, err error) error {
	var named *DamageError
	var damage *decompress.Damage
	switch {
	case err == nil, errors.Is(err, io.EOF):
		return nil
	case errors.As(err, &named):
		return err
	case errors.As(err, &damage):
		return &DamageError{File: name, LastGoodLine: lastGood, Cause: damage.Cause}
	}
	return err
}

// detect sets from.layout, and returns a framer that starts again with the records it looked at.
func (s *scanner) detect(from *origin, next framer) (framer, error) {
	var held []frame
	var sample []layout.Record
	var end error
	recognised := false
	for size := 0; (len(held) < sampleRecords || !recognised) && (size < sampleBytes || len(held) < 3); {
		var f frame
		if f, end = next(); end != nil {
			break
		}
		held, size = append(held, f), size+max(f.size(), 64)
		if r, err := from.parse(f, nil); err == nil && f.fault == nil {
			sample = append(sample, r)
			recognised = recognised || layout.Recognised(r, s.fields)
		}
	}
	var err error
	if from.layout, err = layout.Detect(sample, s.fields); err == nil {
		from.kind, from.labelled, from.mapped = kind(from.layout.Name), from.layout.Labelled, &from.layout.Mapped
		from.fullText = from.layout.FullText
	}
	if from.joinRole() == layout.Deletions && !namesDeletions(from.name, vfs.Display(s.location)) {
		err = errors.New("it lists corpus ids and no papers; if they are deletions, put the file in a folder named deletes, or give it to --withdraw")
	}
	return func() (frame, error) {
		switch {
		case len(held) > 0:
			f := held[0]
			held[0], held = frame{}, held[1:]
			return f, nil
		case end != nil:
			return frame{}, end
		}
		return next()
	}, err
}
