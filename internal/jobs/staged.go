package jobs

import (
	"context"

	"paperpipe/internal/staged"
	"paperpipe/paper"
	"paperpipe/pipeline"
)

// Rows is some consecutive papers of one segment.
type Rows struct {
	First  Position
	Papers []paper.Paper
}

// Staged streams the papers of the segments for which want is true; nil wants all.
func (r *Run) Staged(segments []*Segment, workers int, want func(segment int) bool) pipeline.Stream[Rows] {
	type block struct {
		first Position
		data  staged.Block
	}
	blocks := pipeline.From(func(ctx context.Context, emit func(block) error) error {
		for i, s := range segments {
			if want != nil && !want(i) {
				continue
			}
			next := At(i, 0)
			err := staged.Blocks(ctx, r.Store.Path(s.Papers), func(b staged.Block) error {
				first := next
				next += Position(b.Len())
				return emit(block{first, b})
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	return pipeline.Map(blocks, workers, func(_ context.Context, b block) (Rows, error) {
		papers, err := staged.Papers.Decode(b.data)
		return Rows{b.first, papers}, err
	})
}

// Keys returns the keys of a segment's papers.
func (r *Run) Keys(ctx context.Context, s *Segment) ([]staged.Key, error) {
	return staged.Keys.ReadAll(ctx, r.Store.Path(s.Keys))
}

// EachKey calls visit on the key of every staged paper, in order.
func (r *Run) EachKey(ctx context.Context, segments []*Segment, visit func(Position, *staged.Key) error) error {
	for i, s := range segments {
		next := At(i, 0)
		err := staged.Blocks(ctx, r.Store.Path(s.Keys), func(b staged.Block) error {
			keys, err := staged.Keys.Decode(b)
			for j := 0; j < len(keys) && err == nil; j++ {
				err = visit(next, &keys[j])
				next++
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
