package run

import (
	"cmp"
	"context"
	"slices"

	"paperpipe/internal/storage/staged"
	"paperpipe/paper"
)

// NoAbstract is the reason under which the scan counts an update that is no deletion.
const NoAbstract = "no_abstract"

// place tells a record from the others of its input.
type place struct {
	id, file string
	line     int64
}

// Rejects returns those of a segment, from its scan and from the verdicts on it, by
// file and line. A verdict on an update takes the place of the scan's reject, and
// one without a reason only removes it.
func (r *Run) Rejects(ctx context.Context, s *Segment, verdicts []staged.Verdict) ([]paper.Reject, error) {
	rejects, err := staged.Rejects.ReadAll(ctx, r.Store.Path(s.Rejects))
	if err != nil {
		return nil, err
	}
	var keys []staged.Key
	var judged []paper.Reject
	replaced := map[place]int{}
	for _, v := range verdicts {
		if v.Reason == "" && v.Row < s.Kept {
			continue
		}
		if keys == nil {
			if keys, err = r.RecordKeys(ctx, s); err != nil {
				return nil, err
			}
		}
		k := &keys[v.Row]
		if v.Row >= s.Kept {
			replaced[place{k.ID, k.SourceFile, k.SourceLine}]++
		}
		if v.Reason != "" {
			judged = append(judged, paper.Reject{
				ID: k.ID, Reason: v.Reason, Detail: v.Detail, SourceFile: k.SourceFile, SourceLine: k.SourceLine,
				DOI: k.DOI, Year: k.Year, FieldOfStudy: k.FieldOfStudy,
			})
		}
	}
	rejects = slices.DeleteFunc(rejects, func(r paper.Reject) bool {
		at := place{r.ID, r.SourceFile, r.SourceLine}
		if replaced[at] == 0 || r.Reason != NoAbstract && r.Reason != paper.Deleted {
			return false
		}
		replaced[at]--
		return true
	})
	rejects = append(rejects, judged...)
	slices.SortStableFunc(rejects, func(a, b paper.Reject) int {
		return cmp.Or(cmp.Compare(a.SourceFile, b.SourceFile), cmp.Compare(a.SourceLine, b.SourceLine))
	})
	return rejects, nil
}
