package nightly

import (
	"math"
	"slices"

	"paperpipe/internal/run/metrics"
	"paperpipe/internal/storage/table"
)

// tally counts what the model wrote.
type tally struct {
	metrics.Phrases
	Papers int64
	Scores float64 // summed over the phrases
}

func (t *tally) count(a *answer, replaces bool) {
	one := func(is bool) int64 {
		if is {
			return 1
		}
		return 0
	}
	t.Papers++
	t.PapersWithNone += one(len(a.Phrases) == 0)
	t.PapersTruncated += one(a.Truncated)
	t.PapersReplaced += one(replaces)
	for _, k := range a.Phrases {
		t.Present += one(k.Present)
		t.Absent += one(!k.Present)
		t.Scores += k.Score
	}
}

func (t *tally) add(other tally) {
	t.Papers += other.Papers
	t.PapersWithNone += other.PapersWithNone
	t.PapersTruncated += other.PapersTruncated
	t.PapersReplaced += other.PapersReplaced
	t.Present += other.Present
	t.Absent += other.Absent
	t.Scores += other.Scores
}

// describe fills in a run's measures.
func (t tally) describe(run *table.Run) {
	per := func(sum float64, count int64) *float64 {
		if count == 0 {
			return nil
		}
		return new(sum / float64(count))
	}
	phrases := t.Present + t.Absent
	run.PhrasesPerPaper = per(float64(phrases), t.Papers)
	run.EmptyShare, run.TruncatedShare = per(float64(t.PapersWithNone), t.Papers), per(float64(t.PapersTruncated), t.Papers)
	run.AbsentShare, run.MeanScore = per(float64(t.Absent), phrases), per(t.Scores, phrases)
}

// A measure may move by this much, and by this share of its usual value, without remark.
var measures = []struct {
	name               string
	of                 func(table.Run) *float64
	absolute, relative float64
}{
	{"phrases_per_paper", func(r table.Run) *float64 { return r.PhrasesPerPaper }, 0, 0.15},
	{"empty_share", func(r table.Run) *float64 { return r.EmptyShare }, 0.05, 0},
	{"absent_share", func(r table.Run) *float64 { return r.AbsentShare }, 0.05, 0},
	{"mean_score", func(r table.Run) *float64 { return r.MeanScore }, 0, 0.15},
	{"truncated_share", func(r table.Run) *float64 { return r.TruncatedShare }, 0.05, 0},
}

const (
	driftRuns      = 14 // the baseline is of so many runs at most,
	driftLeastRuns = 3  // and nothing is unusual until it has so many
	driftPapers    = 50 // smaller runs are too noisy to judge, or to judge by
	// Six median deviations are four standard deviations of a normal distribution.
	driftDeviations = 6
)

// drift compares a run with the median of earlier ones, which one bad night does not move.
func drift(run table.Run, earlier []table.Run) (drifts []metrics.Drift) {
	large := slices.DeleteFunc(slices.Clone(earlier), func(r table.Run) bool { return r.Kept < driftPapers })
	if len(large) > 0 {
		earlier = large
	}
	for _, m := range measures {
		if m.of(run) == nil {
			continue
		}
		var values []float64
		for _, r := range slices.Backward(earlier) {
			if v := m.of(r); v != nil && len(values) < driftRuns {
				values = append(values, *v)
			}
		}
		d := metrics.Drift{Measure: m.name, Value: *m.of(run), Runs: len(values)}
		if len(values) > 0 {
			usual := median(values)
			for i, v := range values {
				values[i] = math.Abs(v - usual)
			}
			allowed := max(m.absolute, m.relative*usual, driftDeviations*median(values))
			d.Baseline = &usual
			d.Unusual = run.Kept >= driftPapers && len(large) >= driftLeastRuns && math.Abs(d.Value-usual) > allowed
		}
		drifts = append(drifts, d)
	}
	return drifts
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
