package sources

import (
	"cmp"
	"encoding/binary"
	"errors"
	"os"

	"paperpipe/internal/storage/spill"
	"paperpipe/internal/storage/staged"
	"paperpipe/paper"
	"paperpipe/sources/internal/layout"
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
	if err := j.sorter.Each(j.merge); err != nil {
		return err
	}
	return cmp.Or(j.release(), scanned)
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
	if f.from.half() == layout.NoJoin || j.probing {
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
	b := append(binary.AppendUvarint(j.buffer[:0], uint64(len(p.ID))), p.ID...)
	b = binary.BigEndian.AppendUint64(append(b, byte(f.from.half())), j.added)
	j.buffer = append(b, staged.Papers.Encode([]paper.Paper{p})...)
	return cmp.Or(j.sorter.Add(j.buffer), j.ctx.Err())
}

func (j *join) merge(record []byte) error {
	idSize, n := binary.Uvarint(record)
	record = record[n+int(idSize):]
	half := layout.Half(record[0])
	row, err := staged.Papers.Decode(record[1+8:])
	if err != nil {
		return err
	}
	p := &row[0]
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
