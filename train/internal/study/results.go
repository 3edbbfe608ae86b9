package study

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"paperpipe/internal/run/eval"
	"paperpipe/internal/run/metrics"
	"paperpipe/internal/score"
	"paperpipe/internal/score/published"
	"paperpipe/internal/storage/table"
	"paperpipe/train/internal/study/design"
)

// result is a row of a table on one test set, by one measure. Scores are from 0 to 1.
type result struct {
	seeds        []float64 // of the cells that are done
	wanted       int       // how many it has in all
	failed       bool      // whether any of the others failed
	mean, spread float64
	bootstrap    score.Bootstrap
}

func (r *result) known() bool { return len(r.seeds) > 0 }

// results reads the cells' scores, and remembers what it has worked out of them.
type results struct {
	*job
	metrics map[string]metrics.Metrics // by step
	known   map[string]*result
}

func (r *results) metricsOf(s *step) (m metrics.Metrics, err error) {
	m, found := r.metrics[s.name]
	if !found {
		if m, err = s.metrics(); err == nil {
			r.metrics[s.name] = m
		}
	}
	return m, err
}

func measures(v *design.View) (all []design.Measure) {
	for _, phrases := range v.Phrases {
		for _, at := range v.CutOffs {
			all = append(all, design.Measure{Phrases: phrases, At: at})
		}
	}
	return all
}

func resultKey(row *design.Row, test *design.TestSet, m design.Measure) string {
	return fmt.Sprintf("%q %v %q %v", row.System.Name, row.Size, test.Name, m)
}

// of returns a result that gather has worked out.
func (r *results) of(row *design.Row, test *design.TestSet, m design.Measure) *result {
	return r.known[resultKey(row, test, m)]
}

// gather works out a row's results on a test set.
func (r *results) gather(row *design.Row, test *design.TestSet, wanted []design.Measure) error {
	wanted = slices.DeleteFunc(slices.Clone(wanted), func(m design.Measure) bool { return r.of(row, test, m) != nil })
	for _, m := range wanted {
		r.known[resultKey(row, test, m)] = &result{wanted: len(row.Cells[test])}
	}
	runs := make([][][]score.Pair, len(wanted))
	for _, c := range row.Cells[test] {
		s := r.job.of[c].scores[test]
		if s == nil || len(wanted) == 0 {
			for _, m := range wanted {
				r.of(row, test, m).failed = r.of(row, test, m).failed || r.job.of[c].status == metrics.CellFailed
			}
			continue
		}
		metrics, err := r.metricsOf(s)
		if err != nil {
			return err
		}
		pairs := make([][]score.Pair, len(wanted))
		err = table.Read(filepath.Join(s.dir, eval.ScoresFile), func(rows []score.Row) error {
			for i, m := range wanted {
				for d := range rows {
					pairs[i] = append(pairs[i], rows[d].Pair(m.Phrases, m.At))
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		for i, m := range wanted {
			runs[i] = append(runs[i], pairs[i])
			r.of(row, test, m).seeds = append(r.of(row, test, m).seeds, metrics.Scores[m.Phrases][m.At].F1)
		}
	}
	for i, m := range wanted {
		if result := r.of(row, test, m); result.known() {
			result.mean, result.spread = meanAndSpread(result.seeds)
			result.bootstrap = score.NewBootstrap(runs[i], r.Seed)
		}
	}
	return nil
}

// meanAndSpread returns the mean, and the sample standard deviation, which is 0 for one value.
func meanAndSpread(values []float64) (mean, spread float64) {
	for _, v := range values {
		mean += v
	}
	mean /= float64(len(values))
	for _, v := range values {
		spread += (v - mean) * (v - mean)
	}
	return mean, math.Sqrt(spread / float64(max(1, len(values)-1)))
}

// match finds a test set among the paper's: by its name, or else by its size and statistics.
// Until a cell has been scored on it, no difference is known.
func (r *results) match(test *design.TestSet) (m published.Match, found bool) {
	for _, c := range r.cells {
		s := c.scores[test]
		if s == nil {
			continue
		}
		if metrics, err := r.metricsOf(s); err == nil && metrics.Statistics != nil {
			gold := published.Gold{Statistics: *metrics.Statistics, Files: test.Paths, Protocol: metrics.Protocol, Normaliser: metrics.Normaliser}
			if m, found = gold.As(test.Name); !found {
				m, found = published.Recognise(gold)
				found = found && m.Documents == gold.Documents // a user's own papers may have like statistics
			}
			return m, found
		}
	}
	m, found = published.Gold{}.As(test.Name)
	m.Differences = nil
	return m, found
}

// publishedF1 returns the paper's figure for a row, times 100.
func publishedF1(v *design.View, row *design.Row, set published.Match, m design.Measure) (float64, bool) {
	if row.System.Paper == nil || set.Name == "" {
		return 0, false
	}
	return row.System.Paper.F1(v.PaperTable, set.TestSet, m.Phrases, m.At)
}
