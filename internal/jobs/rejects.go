package jobs

import (
	"cmp"
	"context"
	"slices"

	"paperpipe/internal/staged"
	"paperpipe/internal/store"
	"paperpipe/internal/table"
	"paperpipe/paper"
)

// WriteRejects writes one file with the rejects of some segments: those of the
// scan, and those among the verdicts on each segment, by file and line.
func (r *Run) WriteRejects(ctx context.Context, t *store.Task, path string, segments []*Segment,
	verdicts func(segment int) ([]staged.Verdict, error),
) error {
	file, err := t.Create(path)
	if err != nil {
		return err
	}
	w := table.NewWriter[table.Reject](file)
	for i, s := range segments {
		decided, err := verdicts(i)
		if err != nil {
			return err
		}
		rejects, err := r.rejects(ctx, s, decided)
		if err != nil {
			return err
		}
		if err := w.Write(table.Rejects(rejects)); err != nil {
			return err
		}
	}
	file.Rows = w.Rows()
	return w.Close()
}

func (r *Run) rejects(ctx context.Context, s *Segment, verdicts []staged.Verdict) ([]paper.Reject, error) {
	rejects, err := staged.Rejects.ReadAll(ctx, r.Store.Path(s.Rejects))
	if err != nil {
		return nil, err
	}
	var keys []staged.Key
	for _, v := range verdicts {
		if v.Reason == "" {
			continue
		}
		if keys == nil {
			if keys, err = r.Keys(ctx, s); err != nil {
				return nil, err
			}
		}
		k := keys[v.Row]
		rejects = append(rejects, paper.Reject{
			ID: k.ID, Reason: v.Reason, Detail: v.Detail, SourceFile: k.SourceFile, SourceLine: k.SourceLine,
		})
	}
	slices.SortStableFunc(rejects, func(a, b paper.Reject) int {
		return cmp.Or(cmp.Compare(a.SourceFile, b.SourceFile), cmp.Compare(a.SourceLine, b.SourceLine))
	})
	return rejects, nil
}
