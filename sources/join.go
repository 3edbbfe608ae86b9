package sources

import (
	"cmp"
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"time"

	"paperpipe/internal/identity"
	"paperpipe/internal/storage/spill"
	"paperpipe/internal/storage/staged"
	"paperpipe/paper"
	"paperpipe/sources/internal/layout"
)

// joined runs scan, holding back the rows of Semantic Scholar's papers, abstracts and
// deletions. It then emits one record for each corpusid, in order: the paper
// as its rows leave it, or its deletion.
func (s *scanner) joined(scan func(*scanner) error) error {
	j := &join{scanner: s, sorter: spill.New(s.TempDir, s.Memory)}
	defer j.sorter.Close()
	scanned := scan(s.to(j.add))
	var damage *DamageError
	if scanned != nil && !errors.As(scanned, &damage) {
		return scanned
	}
	if err := j.sorter.Each(j.collect); err != nil {
		return err
	}
	return cmp.Or(j.flush(), scanned)
}

type join struct {
	*scanner
	sorter  *spill.Sorter
	added   uint64
	scratch layout.Record
	buffer  []byte
	rows    []identity.Record // of the id that is being collected
}

// add sorts a row by id, then in the order read.
func (j *join) add(f frame) error {
	if f.from.joinRole() == layout.NoJoin || j.probing {
		return j.emit(f)
	}
	p, err := f.decode(&j.scratch)
	if err != nil && !errors.Is(err, layout.ErrDeleted) || p.Scheme != paper.SchemeSemanticScholar {
		return j.emit(f)
	}
	if j.added++; j.added == 1 && j.TempDir != "" {
		if err := os.MkdirAll(j.TempDir, 0o777); err != nil {
			return err
		}
	}
	b := append(binary.AppendUvarint(j.buffer[:0], uint64(len(p.ID))), p.ID...)
	b = append(binary.BigEndian.AppendUint64(b, j.added), byte(f.from.joinRole()))
	j.buffer = append(b, staged.Papers.Encode([]paper.Paper{p})...)
	return cmp.Or(j.sorter.Add(j.buffer), j.ctx.Err())
}

func (j *join) collect(record []byte) error {
	idSize, n := binary.Uvarint(record)
	record = record[n+int(idSize)+8:]
	row, err := staged.Papers.Decode(record[1:])
	if err != nil {
		return err
	}
	if len(j.rows) > 0 && j.rows[0].ID != row[0].ID {
		if err := j.flush(); err != nil {
			return err
		}
	}
	row[0].Scheme = paper.SchemeSemanticScholar
	j.rows = append(j.rows, identity.Record{Paper: row[0], Deletion: layout.JoinRole(record[0]) == layout.Deletions})
	if len(j.rows) == maxJoinedRows {
		return j.flush()
	}
	return nil
}

// maxJoinedRows bounds the memory for one id. Past it, the id gives several records.
const maxJoinedRows = 1000

var joinedRows = &origin{name: "joined rows"}

// flush emits the collected rows as one record.
func (j *join) flush() error {
	rows := j.rows
	if j.rows = j.rows[:0]; len(rows) == 0 {
		return nil
	}
	p := rows[0].Paper
	if len(rows) > 1 {
		p = paper.Paper{}
		if papers := identity.Resolve(rows, time.Now()); len(papers) > 0 && papers[0].Text >= 0 {
			p = papers[0].Merge(rows)
		}
	}
	f := frame{from: joinedRows, ready: &p}
	// A later title does not bring back a deleted abstract.
	if i := slices.IndexFunc(rows, func(r identity.Record) bool { return r.Deletion }); i >= 0 && p.Abstract == "" {
		p, f.fault = rows[i].Paper, layout.ErrDeleted
	}
	return j.emit(f)
}
