package run

import (
	"context"
	"io"
	"slices"

	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/store"
	"paperpipe/paper"
)

// IsErased reports whether Erase has taken a record's text.
func (s *Segment) IsErased(row int) bool {
	_, found := slices.BinarySearch(s.Erased, row)
	return found
}

// Erase takes the text of some records out of a segment's files. To have it back, forget the segment's task and scan again.
func (r *Run) Erase(ctx context.Context, s *Segment, rows []int) error {
	rows = slices.DeleteFunc(slices.Clone(rows), s.IsErased)
	if len(rows) == 0 {
		return nil
	}
	slices.Sort(rows)
	task, err := r.Store.Reopen(s.Task)
	if err != nil {
		return err
	}
	defer task.Discard()
	erase := func(p *paper.Paper) { p.Title, p.Abstract, p.Gold, p.Extra = "", "", nil, "" }
	old := []store.File{s.Papers, s.Keys, s.Rejects, s.Updates}
	for i, file := range old {
		w, err := task.Create("")
		switch path := r.Store.Path(file); {
		case err != nil:
		case i == 0:
			err = copyBlocks(ctx, w, path, staged.Papers, 0, rows, erase)
		case i == 3:
			err = copyBlocks(ctx, w, path, staged.Records, s.Kept, rows, func(r *staged.Record) { erase(&r.Paper) })
		default:
			err = copyBlocks(ctx, w, path, staged.Papers, 0, nil, nil)
		}
		if err != nil {
			return err
		}
	}
	erased := *s
	erased.Erased = slices.Sorted(slices.Values(slices.Concat(s.Erased, rows)))
	erased.attach(make([]store.File, len(old)))
	r.Store.Release(old...)
	if err := task.Commit(erased); err != nil {
		return err
	}
	*s = erased
	s.attach(task.Files())
	return nil
}

// copyBlocks decodes only the blocks that hold one of some rows, and changes those. The file's rows count from first.
func copyBlocks[T any](ctx context.Context, w io.Writer, path string, codec staged.Codec[T], first int, rows []int, change func(*T)) error {
	return staged.Blocks(ctx, path, func(b staged.Block) error {
		start, _ := slices.BinarySearch(rows, first)
		if end, _ := slices.BinarySearch(rows, first+b.Len()); end > start {
			records, err := codec.Decode(b)
			if err != nil {
				return err
			}
			for _, row := range rows[start:end] {
				change(&records[row-first])
			}
			b = codec.Encode(records)
		}
		first += b.Len()
		_, err := w.Write(b)
		return err
	})
}
