package source

import (
	"cmp"
	"encoding/binary"
	"errors"
	"os"

	"paperpipe/internal/source/layout"
	"paperpipe/internal/spill"
	"paperpipe/paper"
)

// joined runs scan, holding back the rows of Semantic Scholar's papers and
// abstracts. It then emits those in order of corpusid, each abstract with its
// paper's title and metadata. A paper that no abstract claims is emitted
// without one, so records = papers + abstracts - ids that are in both.
func (s *scanner) joined(scan func(*scanner) error) error {
	j := &join{scanner: s, sorter: spill.New(s.TempDir, s.Memory)}
	defer j.sorter.Close()
	scanned := scan(s.to(j.add))
	var damage *DamageError
	if scanned != nil && !errors.As(scanned, &damage) {
		return scanned
	}
	return cmp.Or(j.sorter.Each(j.merge), j.release(), scanned)
}

type join struct {
	*scanner
	sorter  *spill.Sorter
	added   uint64
	scratch layout.Record
	buffer  []byte

	held    *paper.Paper // the last paper row
	claimed bool         // whether an abstract has taken it
}

// add sorts a row by id, then papers before abstracts, then in the order read.
func (j *join) add(f frame) error {
	if f.from.half() == layout.Whole || j.probing {
		return j.emit(f)
	}
	p, err := f.decode(&j.scratch)
	if err != nil || p.ID == "" {
		return j.emit(f)
	}
	if j.added++; j.added == 1 && j.TempDir != "" {
		if err := os.MkdirAll(j.TempDir, 0o777); err != nil {
			return err
		}
	}
	b := append(appendString(j.buffer[:0], p.ID), byte(f.from.half()))
	j.buffer = appendPaper(binary.BigEndian.AppendUint64(b, j.added), &p)
	return cmp.Or(j.sorter.Add(j.buffer), j.ctx.Err())
}

func (j *join) merge(record []byte) error {
	r := rowReader(record)
	p := &paper.Paper{ID: r.string()}
	half := layout.Half(r[0])
	r = r[1+8:]
	r.paper(p)
	if half == layout.Papers || j.held != nil && j.held.ID != p.ID {
		if err := j.release(); err != nil {
			return err
		}
	}
	if half == layout.Papers {
		j.held, j.claimed = p, false
		return nil
	}
	if j.held != nil {
		abstract := *p
		*p, j.claimed = *j.held, true
		p.Abstract, p.SourceFile, p.SourceLine = abstract.Abstract, abstract.SourceFile, abstract.SourceLine
		p.Updated = max(p.Updated, abstract.Updated)
		p.DOI, p.ArxivID = cmp.Or(p.DOI, abstract.DOI), cmp.Or(p.ArxivID, abstract.ArxivID)
	}
	return j.send(p)
}

// release emits the held paper if no abstract took it.
func (j *join) release() error {
	p := j.held
	if j.held = nil; p == nil || j.claimed {
		return nil
	}
	return j.send(p)
}

var joinedRows = &origin{name: "joined rows"}

func (j *join) send(p *paper.Paper) error {
	return j.emit(frame{from: joinedRows, ready: p})
}

// The spilled form of a row lives only as long as the join, so it has no version.

func texts(p *paper.Paper) []*string {
	return []*string{&p.Title, &p.Abstract, &p.Date, &p.Updated, &p.Venue, &p.DOI, &p.ArxivID, &p.SourceFile}
}

func appendString(b []byte, s string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(s))), s...)
}

func appendPaper(b []byte, p *paper.Paper) []byte {
	for _, text := range texts(p) {
		b = appendString(b, *text)
	}
	for _, list := range [][]string{p.Fields, p.Gold} {
		b = binary.AppendUvarint(b, uint64(len(list)))
		for _, s := range list {
			b = appendString(b, s)
		}
	}
	return binary.AppendUvarint(binary.AppendUvarint(b, uint64(p.Year)), uint64(p.SourceLine))
}

type rowReader []byte

func (r *rowReader) number() uint64 {
	n, size := binary.Uvarint(*r)
	*r = (*r)[size:]
	return n
}

func (r *rowReader) string() string {
	n := r.number()
	s := string((*r)[:n])
	*r = (*r)[n:]
	return s
}

func (r *rowReader) paper(p *paper.Paper) {
	for _, text := range texts(p) {
		*text = r.string()
	}
	for _, list := range []*[]string{&p.Fields, &p.Gold} {
		for range r.number() {
			*list = append(*list, r.string())
		}
	}
	p.Year, p.SourceLine, p.Labelled = int(r.number()), int64(r.number()), len(p.Gold) > 0
}
