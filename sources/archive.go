package sources

import (
	"archive/tar"
	"cmp"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"

	"paperpipe/internal/storage/decompress"
)

const (
	maxArchiveDepth = 3         // archives inside archives
	maxHeld         = 128 << 20 // bytes of a Parquet or zip file that must be read into memory
)

// members visits an archive's regular files in their stored order. Nothing is
// written to disk, so a member's path is only ever a label.
type members func(visit func(name string, r io.Reader) error) error

// archive frames every member. The files of a pair are read in step, which
// takes a second pass beside the first; again gives one, where that is possible.
func (s *scanner) archive(c content, each, again members) error {
	if c.depth == maxArchiveDepth {
		return &DamageError{File: c.name, Cause: fmt.Errorf("archives nest past the limit of %d; unpack the outer ones first", maxArchiveDepth)}
	}
	last := frame{from: &origin{name: c.name}}
	a := &archive{content: c, again: again}
	return s.joined(func(s *scanner) error {
		a.scanner = s.to(func(f frame) error {
			last = f
			return s.emit(f)
		})
		var damaged damages
		err := each(func(name string, r io.Reader) error { return damaged.keep(s.settings, a.member(name, r)) })
		err = damaged.keep(s.settings, ended(last.from.name, last.line, err))
		return cmp.Or(err, damaged.first)
	})
}

type archive struct {
	scanner *scanner
	content content
	again   members
	names   map[string]string // from each member's bare name to its name, once needed
}

func (a *archive) open(name string, r io.Reader, use func(content) error) error {
	c := content{Stream: decompress.Decompress(r, a.scanner.meter), name: a.content.name + "/" + name, depth: a.content.depth + 1}
	defer c.Close()
	return use(c)
}

func (a *archive) member(name string, r io.Reader) error {
	s := a.scanner
	if why := notData(name); why != "" || slices.ContainsFunc(strings.Split(name, "/"), hidden) {
		s.passOver(a.content.name+"/"+name, cmp.Or(why, "hidden"))
		return s.ctx.Err()
	}
	if source, err := a.partner(name, targetSide); err != nil || source != "" {
		return err // it is read with its source
	}
	target, err := a.partner(name, sourceSide)
	if err != nil {
		return err
	}
	if target == "" {
		return a.open(name, r, s.content)
	}
	found := errors.New("found")
	err = a.again(func(other string, tr io.Reader) error {
		if other != target {
			return s.ctx.Err()
		}
		return cmp.Or(a.open(name, r, func(src content) error {
			return a.open(target, tr, func(trg content) error { return s.pair(src, trg) })
		}), found)
	})
	if errors.Is(err, found) {
		return nil
	}
	return err
}

// partner returns the member that pairs with name, if name is that side of a pair.
func (a *archive) partner(name string, side int) (string, error) {
	wanted := partners(name, side)
	if len(wanted) == 0 {
		return "", nil
	}
	if a.again == nil {
		return "", fmt.Errorf("%s/%s: a pair of files cannot be read from a tar inside another archive; unpack the outer one first", a.content.name, name)
	}
	if a.names == nil {
		a.names = map[string]string{}
		err := a.again(func(name string, _ io.Reader) error {
			if len(partners(name, sourceSide))+len(partners(name, targetSide)) > 0 {
				a.names[bare(name)] = name
			}
			return a.scanner.ctx.Err()
		})
		if err != nil {
			return "", err
		}
	}
	for _, other := range wanted {
		if a.names[other] != "" {
			return a.names[other], nil
		}
	}
	return "", nil
}

func memberName(stored string) string {
	return path.Clean("/" + strings.ReplaceAll(validName(stored), `\`, "/"))[1:]
}

func (s *scanner) zip(c content) error {
	data, err := s.seekable(c)
	if err != nil {
		return err
	}
	z, err := zip.NewReader(data, data.Size())
	if errors.Is(err, zip.ErrFormat) { // the list of members comes last
		err = io.ErrUnexpectedEOF
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return ended(c.name, 0, decompress.Damaged("zip", decompress.NoEOF(err)))
	}
	const bzip2Method = 12
	z.RegisterDecompressor(bzip2Method, func(r io.Reader) io.ReadCloser { return io.NopCloser(bzip2.NewReader(r)) })
	if slices.ContainsFunc(z.File, func(f *zip.File) bool { return f.Name == "[Content_Types].xml" || f.Name == "mimetype" }) {
		return notUnderstood(c.name, errors.New("this is an Office file; save it as CSV"))
	}
	each := func(visit func(string, io.Reader) error) error {
		for _, f := range z.File {
			if err := s.zipMember(c.name, f, visit); err != nil {
				return err
			}
		}
		return nil
	}
	return s.archive(c, each, each)
}

func (s *scanner) zipMember(archive string, f *zip.File, visit func(string, io.Reader) error) error {
	if !f.Mode().IsRegular() {
		return nil
	}
	const encrypted = 1
	r, err := f.Open()
	if f.Flags&encrypted != 0 || errors.Is(err, zip.ErrAlgorithm) {
		return notUnderstood(archive+"/"+memberName(f.Name), errors.New("it is encrypted, or compressed by a method other than deflate or bzip2; unpack the archive first"))
	}
	if err != nil {
		return decompress.Damaged("zip", decompress.NoEOF(err))
	}
	defer r.Close()
	return visit(memberName(f.Name), s.meter.Guard("zip", r))
}

// tarMembers reads on past an end mark, so that archives joined with cat lose
// nothing and the compression's checksum is reached.
func (s *scanner) tarMembers(c content) members {
	return func(visit func(string, io.Reader) error) error {
		for {
			b, err := c.ReadByte()
			for err == nil && b == 0 {
				b, err = c.ReadByte()
			}
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			_ = c.UnreadByte()
			if err := s.oneTar(c, visit); err != nil {
				return err
			}
		}
	}
}

func (s *scanner) oneTar(r io.Reader, visit func(string, io.Reader) error) error {
	const blockSize = 512
	var position decompress.Meter
	archive := tar.NewReader(position.Count(r))
	for {
		before := position.Stored
		h, err := archive.Next()
		if errors.Is(err, io.EOF) {
			if position.Stored-before >= blockSize {
				return nil
			}
			err = io.ErrUnexpectedEOF // cut between two members: there is no end mark
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return decompress.Damaged("tar", err)
		}
		member := s.meter.Guard("tar", archive)
		if h.Typeflag == tar.TypeReg || h.Typeflag == tar.TypeGNUSparse {
			if err := visit(memberName(h.Name), member); err != nil {
				return err
			}
		}
		if _, err := io.Copy(io.Discard, member); err != nil {
			return err
		}
	}
}
