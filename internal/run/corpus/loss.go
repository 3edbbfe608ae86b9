package corpus

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"math/bits"
	"path"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"paperpipe/internal/identity"
	"paperpipe/internal/run"
	"paperpipe/internal/storage/spill"
	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/paper"
)

// loss is the stored documents that no record of the input stands for.
type loss struct {
	count   int64
	example string
}

// storedDocument has the columns that tell which paper a document is.
type storedDocument struct {
	ID         string `parquet:"id"`
	Title      string `parquet:"title"`
	Abstract   string `parquet:"abstract"`
	DOI        string `parquet:"doi,optional"`
	SourceFile string `parquet:"source_file"`
}

// comparison looks for the stored documents among the scanned records. It holds
// a bit for each document, and joins the two sides by sorting.
type comparison struct {
	*run.Run
	segments []*run.Segment
	files    []store.File
	intact   map[string]bool // the inputs whose documents need no search
	found    marks           // by file and row
}

// findLoss first matches equal values, which settles nearly all. Then it compares
// the texts of the documents that are left with those of the records that have their ids.
func findLoss(ctx context.Context, r *run.Run, segments []*run.Segment, intact []string, blocked run.BlockList) (l loss, err error) {
	c := comparison{Run: r, segments: segments, intact: map[string]bool{}}
	stems := map[string]bool{}
	for _, name := range intact {
		c.intact[name], stems[run.FileStem(name)] = true, true
	}
	for _, f := range r.Store.Manifest().Files {
		name := path.Base(f.Path)
		// A file that is missing or damaged has nothing left to lose.
		if isDocuments(f) && !stems[name[:max(0, strings.LastIndexByte(name, '-'))]] && r.Store.Check(f) == nil {
			c.files, c.found = append(c.files, f), append(c.found, make([]uint64, (f.Rows+63)/64))
		}
	}
	if err := c.matchValues(ctx); err != nil {
		return l, err
	}
	if err := c.matchIDs(ctx); err != nil {
		return l, err
	}
	err = c.eachMissing(ctx, func(_ run.Position, p *paper.Paper) error {
		if !blocked.Has(new(staged.KeyOf(p))) {
			if l.count++; l.example == "" {
				l.example = fmt.Sprintf("%s of %s", p.ID, p.SourceFile)
			}
		}
		return nil
	})
	return l, err
}

// eachMissing visits the documents that are not found yet, under the ids that their input gave them.
func (c *comparison) eachMissing(ctx context.Context, visit func(run.Position, *paper.Paper) error) error {
	for n, f := range c.files {
		at, left := run.At(n, 0), f.Rows
		for _, word := range c.found[n] {
			left -= int64(bits.OnesCount64(word))
		}
		if left == 0 {
			continue
		}
		err := table.Read(c.Store.Path(f), func(rows []storedDocument) (err error) {
			for i := 0; i < len(rows) && err == nil; i, at = i+1, at+1 {
				if d := &rows[i]; c.intact[d.SourceFile] {
					c.found.set(at)
				} else if !c.found.has(at) {
					id := strings.TrimPrefix(d.ID, identity.Qualified(d.SourceFile, ""))
					err = visit(at, &paper.Paper{ID: id, Title: d.Title, Abstract: d.Abstract, DOI: d.DOI, SourceFile: d.SourceFile})
				}
			}
			return cmp.Or(err, context.Cause(ctx))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// After its hash, a sort record says which side it is from. The input sorts first.
const (
	fromInput byte = iota
	fromCorpus
)

// matchValues finds the documents that have a record's text or DOI, the id of a reject, or
// as their id the hash of a record as read. So neither another cleaner nor another kind of id hides one.
func (c *comparison) matchValues(ctx context.Context) error {
	sorter := spill.New(c.TempDir(), c.SortMemory())
	defer sorter.Close()
	var record []byte
	add := func(side byte, at run.Position, text []byte, doi, id string) (err error) {
		for kind, value := range [...]string{string(text), identity.DOI(doi), identity.Key(id)} {
			if value != "" && err == nil {
				hash := xxh3.HashString128Seed(value, uint64(kind)).Bytes()
				record = at.Append(append(append(record[:0], hash[:]...), side))
				err = sorter.Add(record)
			}
		}
		return err
	}
	err := c.eachMissing(ctx, func(at run.Position, p *paper.Paper) error {
		k := staged.KeyOf(p)
		return add(fromCorpus, at, k.Hash[:], p.DOI, p.ID)
	})
	if err == nil {
		err = c.EachKey(ctx, c.segments, func(_ run.Position, k *staged.Key) error {
			return add(fromInput, 0, k.Hash[:], k.DOI, identity.TextID(k.Raw))
		})
	}
	for i := 0; i < len(c.segments) && err == nil; i++ {
		err = c.eachReject(ctx, c.segments[i], func(r *paper.Reject) error { return add(fromInput, 0, nil, r.DOI, r.ID) })
	}
	if err != nil {
		return err
	}
	var inInput [hashBytes]byte
	return sorter.EachUntil(ctx, func(record []byte) error {
		if record[hashBytes] == fromInput {
			inInput = [hashBytes]byte(record)
		} else if inInput == [hashBytes]byte(record) {
			c.found.set(run.PositionIn(record[hashBytes+1:]))
		}
		return nil
	})
}

// eachReject visits the records that a filter rejected or a provider deleted. It leaves out those that
// are unreadable or have no abstract, which is what remains of a paper when part of its input is missing.
func (c *comparison) eachReject(ctx context.Context, s *run.Segment, visit func(*paper.Reject) error) error {
	updates, err := c.Updates(ctx, s)
	if err != nil {
		return err
	}
	bare := map[string]bool{}
	for i := range updates {
		bare[updates[i].ID] = !updates[i].Deletion
	}
	rejects, err := c.Rejects(ctx, s, nil)
	for i := 0; i < len(rejects) && err == nil; i++ {
		if r := &rejects[i]; r.Reason != "malformed" && !bare[r.ID] {
			err = visit(r)
		}
	}
	return err
}

// matchIDs finds the documents of which the input has a revision.
func (c *comparison) matchIDs(ctx context.Context) error {
	sorter := spill.New(c.TempDir(), c.SortMemory())
	defer sorter.Close()
	var record []byte
	var wanted []bool // by the start of an id's hash, so that few other records are sorted
	add := func(side byte, at run.Position, p *paper.Paper) error {
		record = run.AppendGroup(record[:0], p.ID)
		if side == fromCorpus && wanted == nil {
			wanted = make([]bool, 1<<24)
		}
		if slot := binary.BigEndian.Uint32(record) >> 8; side == fromCorpus || wanted[slot] {
			wanted[slot], record = true, staged.Papers.Append(at.Append(append(record, side)), p)
			return sorter.Add(record)
		}
		return nil
	}
	err := c.eachMissing(ctx, func(at run.Position, p *paper.Paper) error {
		identity.Assign(p)
		return add(fromCorpus, at, p)
	})
	if err != nil || wanted == nil {
		return err
	}
	err = c.Staged(c.segments, 2, nil).Each(ctx, func(rows run.Rows) (err error) {
		for i := 0; i < len(rows.Papers) && err == nil; i++ {
			err = add(fromInput, 0, &rows.Papers[i])
		}
		return err
	})
	if err != nil {
		return err
	}
	return run.EachGroup(ctx, sorter, func(group [][]byte) (err error) {
		records := make([]identity.Record, len(group))
		for i := 0; i < len(group) && err == nil; i++ {
			records[i].Paper, err = staged.Papers.One(group[i][hashBytes+1+8:])
		}
		for _, p := range identity.Resolve(records, c.Metrics.StartedAt) {
			read := group[slices.Min(p.Standing)][hashBytes] == fromInput
			for _, i := range p.Standing {
				if read && group[i][hashBytes] == fromCorpus {
					c.found.set(run.PositionIn(group[i][hashBytes+1:]))
				}
			}
		}
		return err
	})
}
