package run

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/zeebo/xxh3"

	"paperpipe/internal/identity"
	"paperpipe/internal/storage/spill"
	"paperpipe/internal/storage/staged"
	"paperpipe/paper"

	"paperpipe/stages"
)

// A segment's records are its papers and then its updates: the deletions, and the
// records without an abstract that may still say something of a paper. So an
// update's row is Kept or more. The scan has counted each update as a reject.

// Updates returns a segment's updates.
func (r *Run) Updates(ctx context.Context, s *Segment) ([]staged.Record, error) {
	if s.Updates.Bytes == 0 {
		return nil, nil
	}
	return staged.Records.ReadAll(ctx, r.Store.Path(s.Updates))
}

// RecordKeys returns the keys of a segment's papers and updates, by row.
func (r *Run) RecordKeys(ctx context.Context, s *Segment) ([]staged.Key, error) {
	keys, err := r.Keys(ctx, s)
	if err != nil {
		return nil, err
	}
	updates, err := r.Updates(ctx, s)
	for i := range updates {
		keys = append(keys, updates[i].Key())
	}
	return keys, err
}

// EachRecord takes sort records that start with a position, and calls visit with
// the rest of each and the staged record there, in order. It decodes only the blocks that it needs.
func (r *Run) EachRecord(ctx context.Context, segments []*Segment, wanted *spill.Sorter,
	visit func(at Position, record *staged.Record, payload []byte) error,
) error {
	next, err := wanted.Cursor()
	if err != nil {
		return err
	}
	want, err := next()
	// take passes on the wanted records before a position.
	take := func(end Position, get func(row int) staged.Record) error {
		for err == nil && PositionIn(want) < end {
			record := get(PositionIn(want).Row())
			if err := visit(PositionIn(want), &record, want[8:]); err != nil {
				return err
			}
			want, err = next()
		}
		return nil
	}
	for err == nil {
		n := PositionIn(want).Segment()
		s, first := segments[n], 0
		keys, failed := r.Keys(ctx, s)
		if failed != nil {
			return failed
		}
		failed = staged.Blocks(ctx, r.Store.Path(s.Papers), func(b staged.Block) error {
			start := first
			if first += b.Len(); err != nil || PositionIn(want) >= At(n, first) {
				return nil //nolint:nilerr // err is the earlier one of reading the positions
			}
			papers, err := staged.Papers.Decode(b)
			if err != nil {
				return err
			}
			return take(At(n, first), func(row int) staged.Record { return staged.Record{Paper: papers[row-start], Raw: keys[row].Raw} })
		})
		if failed != nil {
			return failed
		}
		updates, failed := r.Updates(ctx, s)
		if failed == nil {
			failed = take(At(n+1, 0), func(row int) staged.Record { return updates[row-s.Kept] })
		}
		if failed != nil {
			return failed
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// GroupBytes is the length of the hash that starts a sort record for EachGroup.
const GroupBytes = 16

// AppendGroup starts a sort record with the hash of an id's identity.Key.
func AppendGroup(record []byte, id string) []byte {
	hash := xxh3.HashString128(identity.Key(id)).Bytes()
	return append(record, hash[:]...)
}

// The records of one id are held in memory together.
const mostOfOneID = 50_000

// crowdedID is EachGroup's error for an id that has more.
type crowdedID struct{ first []byte }

func (crowdedID) Error() string {
	return fmt.Sprintf("over %d records have the same id, so it names no paper; say where the ids are with --field id=KEY", mostOfOneID)
}

// NameCrowdedID adds the id and a file to that error, if the sort records end in positions.
func (r *Run) NameCrowdedID(ctx context.Context, segments []*Segment, err error) error {
	crowded, ok := errors.AsType[crowdedID](err)
	if !ok {
		return err
	}
	if at := PositionIn(crowded.first[len(crowded.first)-8:]); at.Segment() < len(segments) {
		if keys, _ := r.RecordKeys(ctx, segments[at.Segment()]); at.Row() < len(keys) {
			k := &keys[at.Row()]
			err = fmt.Errorf("%s has the id %q: %w", Place(k.SourceFile, k.SourceLine), k.ID, err)
		}
	}
	return UsageError{err}
}

// EachGroup calls visit with each run of sort records that start with the same
// hash. They are valid until it returns.
func EachGroup(ctx context.Context, sorter *spill.Sorter, visit func(records [][]byte) error) error {
	var data []byte
	var group [][]byte
	err := sorter.EachUntil(ctx, func(record []byte) error {
		if len(group) > 0 && !bytes.Equal(group[0][:GroupBytes], record[:GroupBytes]) {
			if err := visit(group); err != nil {
				return err
			}
			data, group = data[:0], group[:0]
		}
		if len(group) == mostOfOneID {
			return crowdedID{group[0]}
		}
		data = append(data, record...)
		group = append(group, data[len(data)-len(record):])
		return nil
	})
	if err != nil || len(group) == 0 {
		return err
	}
	return visit(group)
}

// EachRepeat calls visit for every id that a paper shares with other records,
// with those records in order of arrival and their positions. steps are the
// scan's, which clean the updates. Only these records' texts are read.
func (r *Run) EachRepeat(ctx context.Context, segments []*Segment, steps []stages.Stage,
	visit func(records []identity.Record, at []Position) error,
) error {
	wanted, byID := spill.New(r.TempDir(), r.SortMemory()/2), spill.New(r.TempDir(), r.SortMemory()/2)
	defer wanted.Close()
	defer byID.Close()
	if err := r.findRepeats(ctx, segments, wanted); err != nil {
		return r.NameCrowdedID(ctx, segments, err)
	}
	var buffer []byte
	err := r.EachRecord(ctx, segments, wanted, func(at Position, record *staged.Record, _ []byte) error {
		buffer = staged.Records.Append(at.Append(AppendGroup(buffer[:0], record.ID)), record)
		return byID.Add(buffer)
	})
	if err != nil {
		return err
	}
	type placed struct {
		staged.Record
		at Position
	}
	return EachGroup(ctx, byID, func(group [][]byte) (err error) {
		all, abstract := make([]placed, len(group)), ""
		for i, encoded := range group {
			all[i].at = PositionIn(encoded[GroupBytes:])
			if all[i].Record, err = staged.Records.One(encoded[GroupBytes+8:]); err != nil {
				return err
			}
			abstract = cmp.Or(abstract, all[i].Abstract)
		}
		isUpdate := func(p placed) bool { return p.at.Row() >= segments[p.at.Segment()].Kept }
		if slices.ContainsFunc(all, isUpdate) {
			slices.SortStableFunc(all, func(a, b placed) int {
				return cmp.Or(a.at.Segment()-b.at.Segment(), cmp.Compare(a.SourceFile, b.SourceFile), cmp.Compare(a.SourceLine, b.SourceLine))
			})
		}
		records, positions := make([]identity.Record, 0, len(all)), make([]Position, 0, len(all))
		for _, p := range all {
			if isUpdate(p) && !p.Deletion {
				if usable, err := CleanUpdate(ctx, steps, &p.Paper, abstract); err != nil {
					return err
				} else if !usable {
					continue
				}
			}
			records, positions = append(records, identity.Record{Paper: p.Paper, Deletion: p.Deletion}), append(positions, p.at)
		}
		return visit(records, positions)
	})
}

// findRepeats adds to wanted the position of every record whose id another has, if one of them is a paper.
func (r *Run) findRepeats(ctx context.Context, segments []*Segment, wanted *spill.Sorter) error {
	byID := spill.New(r.TempDir(), r.SortMemory())
	defer byID.Close()
	var record []byte
	add := func(at Position, id string) error {
		record = at.Append(AppendGroup(record[:0], id))
		return byID.Add(record)
	}
	if err := r.EachKey(ctx, segments, func(at Position, k *staged.Key) error { return add(at, k.ID) }); err != nil {
		return err
	}
	for n, s := range segments {
		updates, err := r.Updates(ctx, s)
		for i := 0; i < len(updates) && err == nil; i++ {
			err = add(At(n, s.Kept+i), updates[i].ID)
		}
		if err != nil {
			return err
		}
	}
	isPaper := func(record []byte) bool {
		at := PositionIn(record[GroupBytes:])
		return at.Row() < segments[at.Segment()].Kept
	}
	return EachGroup(ctx, byID, func(group [][]byte) (err error) {
		if len(group) > 1 && slices.ContainsFunc(group, isPaper) {
			for i := 0; i < len(group) && err == nil; i++ {
				err = wanted.Add(group[i][GroupBytes:])
			}
		}
		return err
	})
}

// CleanUpdate takes an update through a scan's steps, which need an abstract, so
// it borrows one that has passed them. It reports whether they keep the update.
func CleanUpdate(ctx context.Context, steps []stages.Stage, update *paper.Paper, abstract string) (kept bool, err error) {
	batch := paper.Batch{Papers: []paper.Paper{*update}}
	batch.Papers[0].Abstract = abstract
	for _, step := range steps {
		if batch, err = step(ctx, batch); err != nil || len(batch.Papers) == 0 {
			return false, err
		}
	}
	*update = batch.Papers[0]
	update.Abstract = ""
	return true, nil
}
