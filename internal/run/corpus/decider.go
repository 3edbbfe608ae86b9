package corpus

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"paperpipe/internal/run"
	"paperpipe/internal/storage/spill"
	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/store"
	"paperpipe/stages"
)

// decider gathers verdicts in any order and hands them back by segment. In memory
// it keeps three bits a paper; the rest spills to disk.
type decider struct {
	*run.Run
	segments []*run.Segment
	rules    Rules
	steps    []stages.Stage // the scan's
	result   decision

	dropped, retitled marks

	verdicts *spill.Sorter // position; an encoded verdict
	changes  *spill.Sorter // position; the fields of a change
	twinned  *spill.Sorter // the twin's position, position; reason, relation
	buffer   []byte
}

func newDecider(c *Corpus) *decider {
	r, segments := c.run, c.segments
	sorter := func() *spill.Sorter { return spill.New(r.TempDir(), r.SortMemory()/3) }
	return &decider{
		Run: r, segments: segments, rules: c.rules, steps: c.scanned.steps,
		result:  decision{Kept: run.Kept(segments), Rejected: map[string]int64{}, Erased: map[int]bool{}},
		dropped: newMarks(segments), retitled: newMarks(segments), verdicts: sorter(), changes: sorter(), twinned: sorter(),
	}
}

// marks is a bit for each paper, by segment.
type marks [][]uint64

func newMarks(segments []*run.Segment) (m marks) {
	for _, s := range segments {
		m = append(m, make([]uint64, (s.Kept+63)/64))
	}
	return m
}

func (m marks) has(at run.Position) bool {
	return m[at.Segment()][at.Row()/64]&(1<<(at.Row()%64)) != 0
}
func (m marks) set(at run.Position) { m[at.Segment()][at.Row()/64] |= 1 << (at.Row() % 64) }

func (m marks) clone() (copied marks) {
	for _, words := range m {
		copied = append(copied, slices.Clone(words))
	}
	return copied
}

func (d *decider) close() {
	d.verdicts.Close()
	d.changes.Close()
	d.twinned.Close()
}

// isUpdate tells a record without an abstract, which the scan has counted as a reject, from a paper.
func (d *decider) isUpdate(at run.Position) bool { return at.Row() >= d.segments[at.Segment()].Kept }

func (d *decider) drop(at run.Position, reason string) {
	d.dropped.set(at)
	d.result.Kept--
	d.result.Rejected[reason]++
}

// eachKept visits the keys of the papers that no check has dropped yet, with their final ids.
func (d *decider) eachKept(ctx context.Context, visit func(run.Position, *staged.Key) error) error {
	changeAt := d.changesInOrder()
	return d.EachKey(ctx, d.segments, func(at run.Position, k *staged.Key) error {
		c, err := changeAt(at)
		if err != nil || d.dropped.has(at) {
			return err
		}
		k.ID = cmp.Or(c.id, k.ID)
		return visit(at, k)
	})
}

func (d *decider) decide(at run.Position, v staged.Verdict) error {
	d.buffer = staged.Verdicts.Append(at.Append(d.buffer[:0]), &v)
	return d.verdicts.Add(d.buffer)
}

func (d *decider) reject(at run.Position, reason, detail string) error {
	d.drop(at, reason)
	return d.decide(at, staged.Verdict{Reason: reason, Detail: detail})
}

// rejectTwin rejects a paper with a detail that ends by naming its twin.
func (d *decider) rejectTwin(at, twin run.Position, reason, relation string) error {
	d.drop(at, reason)
	d.buffer = spill.AppendFields(at.Append(twin.Append(d.buffer[:0])), reason, relation)
	return d.twinned.Add(d.buffer)
}

// nameTwins looks the twins up in order, so that each segment's keys load once.
func (d *decider) nameTwins(ctx context.Context) error {
	var keys []staged.Key
	loaded, changeAt := -1, d.changesInOrder()
	return d.twinned.Each(func(record []byte) (err error) {
		twin, at, fields := run.PositionIn(record), run.PositionIn(record[8:]), spill.Fields(record[16:])
		if twin.Segment() != loaded {
			loaded = twin.Segment()
			if keys, err = d.Keys(ctx, d.segments[loaded]); err != nil {
				return err
			}
		}
		k := keys[twin.Row()]
		c, err := changeAt(twin)
		if err != nil {
			return err
		}
		detail := fmt.Sprintf("%s %s (%s)", fields[1], cmp.Or(c.id, k.ID), run.Place(k.SourceFile, k.SourceLine))
		return d.decide(at, staged.Verdict{Reason: fields[0], Detail: detail})
	})
}

// record writes a block of verdicts for each segment, merging those on one paper.
func (d *decider) record(ctx context.Context, t *store.Task) error {
	if err := d.nameTwins(ctx); err != nil {
		return err
	}
	file, err := t.Create("")
	if err != nil {
		return err
	}
	var offset int64
	var verdicts []staged.Verdict
	writeUpTo := func(segment int) (err error) {
		for len(d.result.Blocks) < segment && err == nil {
			block := staged.Verdicts.Encode(verdicts)
			papers, rejects := digests(verdicts)
			d.result.Blocks = append(d.result.Blocks, verdictBlock{offset, len(block), papers, rejects})
			offset, verdicts = offset+int64(len(block)), nil
			_, err = file.Write(block)
		}
		return err
	}
	err = d.verdicts.EachUntil(ctx, func(record []byte) error {
		at := run.PositionIn(record)
		v, err := staged.Verdicts.One(record[8:])
		if err := cmp.Or(err, writeUpTo(at.Segment())); err != nil {
			return err
		}
		if len(verdicts) == 0 || verdicts[len(verdicts)-1].Row != at.Row() {
			verdicts = append(verdicts, staged.Verdict{Row: at.Row()})
		}
		all := &verdicts[len(verdicts)-1] // no field is set twice
		all.Reason, all.Detail, all.NewID, all.Split = all.Reason+v.Reason, all.Detail+v.Detail, all.NewID+v.NewID, all.Split+v.Split
		all.Merged = cmp.Or(all.Merged, v.Merged)
		return nil
	})
	if err != nil {
		return err
	}
	return writeUpTo(len(d.segments))
}

func digests(verdicts []staged.Verdict) (papers, rejects string) {
	var forPapers, forRejects []byte
	for _, v := range verdicts {
		if v.Reason != "" {
			forRejects = spill.AppendFields(binary.AppendUvarint(forRejects, uint64(v.Row)), v.Reason, v.Detail)
		}
		v.Detail = ""
		forPapers = staged.Verdicts.Append(forPapers, &v)
	}
	return store.Fingerprint(forPapers), store.Fingerprint(forRejects)
}
