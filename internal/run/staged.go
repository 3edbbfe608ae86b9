package run

import (
	"context"

	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/store"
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
	blocks := r.blocks(segments, want, func(s *Segment) store.File { return s.Papers })
	return pipeline.Map(blocks, workers, func(_ context.Context, b block) (Rows, error) {
		papers, err := staged.Papers.Decode(b.data)
		return Rows{b.first, papers}, err
	})
}

type block struct {
	first Position
	data  staged.Block
}

// blocks streams one file of each wanted segment.
func (r *Run) blocks(segments []*Segment, want func(segment int) bool, file func(*Segment) store.File) pipeline.Stream[block] {
	return pipeline.From(func(ctx context.Context, emit func(block) error) error {
		for i, s := range segments {
			if want != nil && !want(i) {
				continue
			}
			next := At(i, 0)
			err := staged.Blocks(ctx, r.Store.Path(file(s)), func(b staged.Block) error {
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
}

// Keys returns the keys of a segment's papers.
func (r *Run) Keys(ctx context.Context, s *Segment) ([]staged.Key, error) {
	return staged.Keys.ReadAll(ctx, r.Store.Path(s.Keys))
}

// EachKey calls visit on the key of every staged paper, in order. Another core reads ahead.
func (r *Run) EachKey(ctx context.Context, segments []*Segment, visit func(Position, *staged.Key) error) error {
	type keys struct {
		first Position
		keys  []staged.Key
	}
	blocks := r.blocks(segments, nil, func(s *Segment) store.File { return s.Keys })
	return pipeline.Map(blocks, 2, func(_ context.Context, b block) (keys, error) {
		decoded, err := staged.Keys.Decode(b.data)
		return keys{b.first, decoded}, err
	}).Each(ctx, func(b keys) (err error) {
		for i := 0; i < len(b.keys) && err == nil; i++ {
			err = visit(b.first+Position(i), &b.keys[i])
		}
		return err
	})
}
