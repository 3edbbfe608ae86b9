package run

import (
	"cmp"
	"context"
	"slices"

	"paperpipe/internal/storage/staged"
	"paperpipe/paper"
)

// Rejects returns those of a segment, from its scan and from the verdicts on it, by file and line.
func (r *Run) Rejects(ctx context.Context, s *Segment, verdicts []staged.Verdict) ([]paper.Reject, error) {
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
