package study

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"paperpipe/internal/run/metrics"
	"paperpipe/train/internal/study/design"
)

// The rows of a study's Parquet tables; that of cells.parquet is metrics.Cell. Scores are from 0 to 1.
type (
	scoreRow struct {
		Cell        string  `parquet:"cell"`
		System      string  `parquet:"system"`
		Size        int64   `parquet:"size,optional"`
		Seed        *int64  `parquet:"seed"`
		Test        string  `parquet:"test"`
		Documents   int64   `parquet:"documents"`
		Phrases     string  `parquet:"phrases"`
		CutOff      string  `parquet:"cutoff"`
		Precision   float64 `parquet:"precision"`
		Recall      float64 `parquet:"recall"`
		F1          float64 `parquet:"f1"`
		Predictions string  `parquet:"predictions"` // keyphrase's folder, under the cells'
	}

	// Place is a row and a column of a table. It is exported because only so do its fields become columns.
	Place struct {
		Table   string `parquet:"table_name"`
		System  string `parquet:"system"`
		Size    int64  `parquet:"size,optional"`
		Test    string `parquet:"test"`
		Phrases string `parquet:"phrases"`
		CutOff  string `parquet:"cutoff"`
	}

	summaryRow struct {
		Place
		Seeds       int32    `parquet:"seeds"`
		F1          *float64 `parquet:"f1"`
		Spread      *float64 `parquet:"f1_stddev"`
		Low         *float64 `parquet:"f1_low"`
		High        *float64 `parquet:"f1_high"`
		PaperMethod string   `parquet:"paper_method,optional"`
		PaperF1     *float64 `parquet:"paper_f1"`
		SameTest    *bool    `parquet:"same_test_as_paper"`
	}

	comparisonRow struct {
		Place
		Other      string  `parquet:"other_system"`
		OtherSize  int64   `parquet:"other_size,optional"`
		Difference float64 `parquet:"difference"`
		Low        float64 `parquet:"difference_low"`
		High       float64 `parquet:"difference_high"`
		P          float64 `parquet:"p_value"`
	}

	speedRow struct {
		Figure          string  `parquet:"figure"`
		Cell            string  `parquet:"cell"`
		System          string  `parquet:"system"`
		Test            string  `parquet:"test"`
		Run             string  `parquet:"run"`
		Repeat          int32   `parquet:"repeat"`
		Workers         int32   `parquet:"workers"`
		Papers          int64   `parquet:"papers"`
		PapersPerSecond float64 `parquet:"papers_per_second"`
		CPUSeconds      float64 `parquet:"cpu_seconds"`
	}
)

func (c *cell) seed() *int64 {
	if !c.Seeded() {
		return nil
	}
	return new(int64(c.Seed))
}

func (r *results) cellRow(c *cell) metrics.Cell {
	row := metrics.Cell{
		Name: c.Name, System: c.System.Name, Size: c.Size.Papers, Seed: c.seed(), Trial: c.Values != nil,
		Status: c.status, Problem: c.problem, Validation: c.validation,
	}
	row.TrainCPU, row.PredictCPU, row.Seconds = c.cost()
	for _, s := range c.values {
		row.Values = strings.TrimSpace(row.Values + " " + s.String())
	}
	if c.Data != nil {
		row.Data = c.Data.Name
	}
	if s := c.model.step; s != nil {
		row.Model = s.name
		if m, err := r.metricsOf(s); err == nil && m.Learning != nil {
			row.Parameters = m.Learning.Parameters
		}
	}
	return row
}

func (r *results) scoreRows(c *cell) (rows []scoreRow, err error) {
	for _, test := range c.Tests {
		s := c.scores[test]
		if s == nil {
			continue
		}
		m, err := r.metricsOf(s)
		if err != nil {
			return nil, err
		}
		for _, phrases := range slices.Sorted(maps.Keys(m.Scores)) {
			for _, at := range slices.Sorted(maps.Keys(m.Scores[phrases])) {
				f := m.Scores[phrases][at]
				rows = append(rows, scoreRow{
					c.Name, c.System.Name, c.Size.Papers, c.seed(), test.Name, int64(m.Statistics.Documents), phrases, at, f.Precision, f.Recall, f.F1, s.name,
				})
			}
		}
	}
	return rows, nil
}

// rows returns every entry of the table, and a test of every two in one column.
func (t *scoreTable) rows() (summary []summaryRow, comparisons []comparisonRow) {
	for _, test := range t.Tests {
		for _, m := range measures(t.View) {
			for i, row := range t.Rows {
				r := t.of(row, test, m)
				at := Place{t.Name, row.System.Name, row.Size.Papers, test.Name, m.Phrases, m.At}
				summary = append(summary, t.summaryRow(at, row, test, m))
				for _, other := range t.Rows[:i] {
					if r.known() && t.of(other, test, m).known() {
						d := t.difference(row, other, test, m)
						low, high := d.Interval()
						turned := at
						turned.System, turned.Size = other.System.Name, other.Size.Papers
						comparisons = append(comparisons,
							comparisonRow{at, other.System.Name, other.Size.Papers, d.F1, low, high, d.P()},
							comparisonRow{turned, at.System, at.Size, cmp.Or(-d.F1, 0), -high, -low, d.P()})
					}
				}
			}
		}
	}
	return summary, comparisons
}

func (t *scoreTable) summaryRow(at Place, row *design.Row, test *design.TestSet, m design.Measure) summaryRow {
	r := t.of(row, test, m)
	s := summaryRow{Place: at, Seeds: int32(len(r.seeds))}
	if r.known() {
		low, high := r.bootstrap.Interval()
		s.F1, s.Low, s.High = &r.mean, &low, &high
	}
	if len(r.seeds) > 1 {
		s.Spread = &r.spread
	}
	if f1, found := publishedF1(t.View, row, t.sets[test], m); found {
		if s.PaperMethod, s.PaperF1 = row.System.Paper.Name, new(f1/100); r.known() {
			s.SameTest = new(len(t.sets[test].Differences) == 0)
		}
	}
	return s
}
