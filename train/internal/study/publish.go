package study

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"paperpipe/internal/run"
	"paperpipe/internal/run/metrics"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/store"
	"paperpipe/sinks/report"
	"paperpipe/train/internal/study/design"
)

// output is all that a study publishes.
type output struct {
	metrics.Study
	scores      []scoreRow
	summary     []summaryRow
	comparisons []comparisonRow
	speeds      []speedRow
}

// publish makes the folder's content of the cells as they stand.
func (j *job) publish(ctx context.Context) (*report.Result, error) {
	task := j.run.Store.Task("the tables", nil)
	defer task.Discard()
	out := &output{Study: metrics.Study{Title: j.Study.Title}}
	r := &results{job: j, metrics: map[string]metrics.Metrics{}, known: map[string]*result{}}
	err := j.run.Phase("tables", 0, func(*progress.Meter) error {
		if err := r.addCells(out); err != nil {
			return err
		}
		for _, v := range j.Study.Views {
			if err := r.addView(ctx, out, v); err != nil {
				return fmt.Errorf("%s: %w", v.Name, err)
			}
		}
		out.Sheets = append(out.Sheets, r.searches()...)
		return cmp.Or(out.write(task), task.Seal())
	})
	if err != nil {
		return nil, err
	}
	failed := slices.DeleteFunc(slices.Clone(j.cells), func(c *cell) bool { return !c.wanted || c.status != metrics.CellFailed })
	for i, c := range failed {
		problem := fmt.Sprintf("cell %s failed: %s", c.Name, c.problem)
		if i == 0 && len(failed) > 1 {
			problem = fmt.Sprintf("%d cells failed, and the first is %s: %s", len(failed), c.Name, c.problem)
		}
		j.run.Metrics.Problems = append(j.run.Metrics.Problems, problem)
	}
	j.run.Metrics.Study = &out.Study
	change := j.run.Store.Replace(task.Files())
	change.Settings = map[string]any{"title": j.Study.Title, "protocol": j.Protocol, "seed": j.Seed, "limit": j.Limit}
	for _, p := range j.papers {
		for _, in := range p.found {
			entry := store.Input{Name: p.Role + ": " + in.Name, Layout: in.Layout, Bytes: in.Size}
			var sums []string
			for _, file := range in.Files {
				sum, err := j.digests.Digest(ctx, file)
				if sums = append(sums, sum); err != nil {
					return nil, err
				}
			}
			if entry.SHA256 = store.Fingerprint(sums); len(sums) == 1 {
				entry.SHA256 = sums[0]
			}
			change.Inputs = append(change.Inputs, entry)
		}
	}
	if err := j.saveDigests(); err != nil {
		return nil, err
	}
	return j.run.Finish(change)
}

func (r *results) addCells(out *output) error {
	cpu := map[string]float64{} // by step, since cells may share one
	for _, c := range r.cells {
		rows, err := r.scoreRows(c)
		if err != nil {
			return err
		}
		out.Cells, out.scores = append(out.Cells, r.cellRow(c)), append(out.scores, rows...)
		for _, s := range c.steps {
			if _, counted := cpu[s.name]; !counted {
				cpu[s.name], out.CPUSeconds = s.CPUSeconds, out.CPUSeconds+s.CPUSeconds
			}
		}
	}
	return nil
}

func (r *results) addView(ctx context.Context, out *output, v *design.View) error {
	switch v.Kind {
	case design.Speed:
		sheet, plots, rows, err := r.speeds(v)
		out.Sheets, out.Plots, out.speeds = append(out.Sheets, sheet), append(out.Plots, plots...), append(out.speeds, rows...)
		return err
	case design.Examples:
		sheet, err := r.examples(v)
		out.Sheets = append(out.Sheets, sheet)
		return err
	}
	for _, row := range v.Rows {
		for _, test := range v.Tests {
			if err := cmp.Or(r.gather(row, test, measures(v)), context.Cause(ctx)); err != nil {
				return err
			}
		}
	}
	t := r.newScoreTable(v)
	summary, comparisons := t.rows()
	out.Sheets, out.summary, out.comparisons = append(out.Sheets, t.scores()), append(out.summary, summary...), append(out.comparisons, comparisons...)
	if v.Kind == design.Curve {
		out.Plots = append(out.Plots, t.curves(ctx)...)
		return nil
	}
	if out.Plots = append(out.Plots, t.bars()...); len(v.Rows) > 1 {
		out.Sheets = append(out.Sheets, t.tests())
	}
	return nil
}

func (out *output) write(t *store.Task) error {
	err := cmp.Or(
		writeRows(t, "cells", out.Cells), writeRows(t, "scores", out.scores), writeRows(t, "summary", out.summary),
		writeRows(t, "comparisons", out.comparisons), writeRows(t, "speed", out.speeds))
	for _, s := range out.Sheets {
		err = cmp.Or(err, t.WriteFile("tables/"+s.Name+".md", report.Markdown(s)), t.WriteFile("tables/"+s.Name+".tex", report.LaTeX(s)))
	}
	for _, p := range out.Plots {
		svg, drawErr := report.SVG(p)
		err = cmp.Or(err, drawErr, t.WriteFile("figures/"+p.Name+".svg", svg))
	}
	return err
}

func writeRows[Row any](t *store.Task, name string, rows []Row) error {
	return run.WriteTable(t, "results/"+name+".parquet", func(write func([]Row) error) error { return write(rows) })
}
