package report

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"paperpipe/internal/run/progress"
	"paperpipe/internal/score"
)

const shownSubsets = 40

// subsetScores has a section for the gold files and one for the fields of study, where they say more than the overall scores.
func (r *Result) subsetScores() (sections []section) {
	add := func(kind string, all []score.Subset) {
		if r.Scores == nil || len(all) == 0 || len(all) == 1 && r.Statistics != nil && all[0].Documents == r.Statistics.Documents {
			return
		}
		s := section{"F1 times 100 by " + kind, [][]string{{kind, "documents", "present @5", "present @M", "absent @5", "absent @M", "all @M"}}}
		if len(all) > shownSubsets {
			s.Title += fmt.Sprintf(" (the largest %d; metrics.json has more)", shownSubsets)
		}
		for _, subset := range score.Largest(all, shownSubsets) {
			f1 := func(group, at string) string { return fmt.Sprintf("%.2f", 100*subset.Scores[group][at].F1) }
			s.Rows = append(s.Rows, []string{
				shorten(progress.Printable(subset.Name), 80), humanize.Comma(int64(subset.Documents)),
				f1("present", "@5"), f1("present", "@M"), f1("absent", "@5"), f1("absent", "@M"), f1("all", "@M"),
			})
		}
		sections = append(sections, s)
	}
	add("gold file", r.ScoresByFile)
	add("field of study", r.ScoresByField)
	return sections
}
