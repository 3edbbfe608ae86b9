package nightly

import (
	"context"
	"encoding/binary"
	"slices"

	"paperpipe/internal/run"
	"paperpipe/internal/storage/spill"
	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/table"
)

// loadTexts fills the second sort.
func (j *join) loadTexts(ctx context.Context) error {
	err := j.EachRecord(ctx, j.in.staged, j.records, func(at run.Position, r *staged.Record, _ []byte) error {
		j.buffer = staged.Records.Append(mention{settledRecord, uint64(at)}.append(j.buffer[:0], r.ID), r)
		return j.texts.Add(j.buffer)
	})
	if err != nil {
		return err
	}
	return eachPlace(ctx, j.rows, func(n int, numbers []int64) error {
		p, i := j.parts[n], uint64(n)<<32
		add := func(kind mentionKind, row staged.Row) error {
			i++
			j.buffer = staged.Rows.Append(mention{kind, i}.append(j.buffer[:0], row.ID), &row)
			return j.texts.Add(j.buffer)
		}
		if p.kind() == deletions {
			return table.Pick(j.path(p.papers()), numbers, func(d *table.Deletion) error { return add(storedDeletion, deletionOf(d)) })
		}
		return table.Pick(j.path(p.papers()), numbers, func(row *table.Paper) error {
			if p.kind() == current {
				return add(currentRow, stagedOf(row, p))
			}
			return add(pastRow, stagedOf(row, p))
		})
	})
}

// eachPlace groups the places of some rows by part.
func eachPlace(ctx context.Context, places *spill.Sorter, visit func(part int, numbers []int64) error) error {
	var numbers []int64
	n := 0
	err := places.EachUntil(ctx, func(place []byte) error {
		next := int(binary.BigEndian.Uint32(place))
		if next != n && len(numbers) > 0 {
			if err := visit(n, numbers); err != nil {
				return err
			}
			numbers = nil
		}
		n, numbers = next, append(numbers, int64(binary.BigEndian.Uint32(place[4:])))
		return nil
	})
	if err != nil || len(numbers) == 0 {
		return err
	}
	return visit(n, numbers)
}

func (j *join) decode(entries [][]byte) (*group, error) {
	g := &group{}
	for _, entry := range entries {
		m := mentionIn(entry)
		if m.isRecord() {
			record, err := staged.Records.One(entry[mentionEnd:])
			if err != nil {
				return nil, err
			}
			at := run.Position(m.place)
			s := j.in.segments[at.Segment()]
			g.records = append(g.records, arrived{
				Record: record, at: at, arrival: s.arrival, update: at.Row() >= s.Kept && !record.Deletion, damaged: s.damaged, erased: s.IsErased(at.Row()),
			})
			continue
		}
		row, err := staged.Rows.One(entry[mentionEnd:])
		if err != nil {
			return nil, err
		}
		switch m.kind {
		case currentRow:
			g.rows = append(g.rows, row)
		case pastRow:
			g.past = append(g.past, row)
		default:
			g.deletions = append(g.deletions, row)
		}
	}
	// A deletion in a damaged file may be garbled, and cannot be undone.
	g.records = slices.DeleteFunc(g.records, func(r arrived) bool { return r.Deletion && r.damaged })
	return g, nil
}
