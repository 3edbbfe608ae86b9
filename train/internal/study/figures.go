package study

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"paperpipe/internal/run/metrics"
	"paperpipe/internal/score"
	"paperpipe/internal/storage/table"
	"paperpipe/paper"
	"paperpipe/sources"
	"paperpipe/train/internal/study/design"
)

// plotName tells a view's plots apart, and leaves the first with the view's own.
func plotName(v *design.View, before []metrics.Plot) string {
	if len(before) == 0 {
		return v.Name
	}
	return fmt.Sprintf("%s.%d", v.Name, len(before)+1)
}

// curves draws F1 against the number of training papers. A system that does not learn is a level.
func (t *scoreTable) curves(ctx context.Context) (plots []metrics.Plot) {
	for _, test := range t.Tests {
		for _, m := range measures(t.View) {
			p := metrics.Plot{Name: plotName(t.View, plots), Sheet: t.Name, Title: fmt.Sprintf("%s, %s", test.Name, m)}
			var last *design.System
			for _, row := range t.Rows {
				r := t.of(row, test, m)
				if !r.known() {
					continue
				}
				if row.System != last {
					last, p.Curves = row.System, append(p.Curves, metrics.Curve{Name: row.System.Name})
				}
				curve := &p.Curves[len(p.Curves)-1]
				x := row.Size.Papers
				if x == 0 {
					x = t.learnedFrom(ctx, row.Cells[test])
				}
				if x <= 0 {
					curve.Level = 100 * r.mean
				} else if curve.Points = append(curve.Points, metrics.Mean{X: float64(x), Y: 100 * r.mean, Spread: 100 * r.spread}); len(r.seeds) > 1 {
					p.Note = "Whiskers are one standard deviation over seeds."
				}
			}
			if slices.ContainsFunc(p.Curves, func(c metrics.Curve) bool { return len(c.Points) > 0 }) {
				plots = append(plots, p)
			}
		}
	}
	return plots
}

// learnedFrom returns how many of its training papers the first of some cells to be trained kept, or 0.
func (r *results) learnedFrom(ctx context.Context, cells []*design.Cell) (papers int64) {
	for _, c := range cells {
		c = origin(c)
		s := r.job.of[c].model.step
		if s == nil {
			continue
		}
		m, _ := r.metricsOf(s)                                                 // a finished step has them
		if papers = m.Records.Kept; m.Learning != nil && c.Data.Valid != nil { // which count those given to validate on
			_ = sources.ReadInputs(r.papersOf(c.Data.Valid).found, 0, 1).Each(ctx, func(b paper.Batch) error {
				papers -= int64(len(b.Papers))
				return nil
			})
		}
		return papers
	}
	return 0
}

// speeds is a speed figure's table, its plots and its rows of Parquet.
func (r *results) speeds(v *design.View) (s metrics.Sheet, plots []metrics.Plot, rows []speedRow, err error) {
	s = metrics.Sheet{Name: v.Name, Title: v.Title, Text: 1, Columns: []metrics.Column{{Name: "System"}}, Blocks: []metrics.Block{{}}}
	s.Notes = slices.DeleteFunc([]string{v.Note, fmt.Sprintf("Papers a second of wall time, without loading the model: the mean of %d runs and their standard deviation, "+
		"each with --workers %d and no other cell of this study running.", v.Repeats, r.Workers)}, func(note string) bool { return note == "" })
	for _, row := range v.Rows {
		s.Blocks[0].Rows = append(s.Blocks[0].Rows, []metrics.Entry{metrics.Plain(row.Label)})
	}
	for _, test := range v.Tests {
		for i := range v.Runs {
			run := &v.Runs[i]
			s.Columns = append(s.Columns, metrics.Column{Group: test.Name, Name: run.Name})
			p := metrics.Plot{Name: plotName(v, plots), Sheet: v.Name, Title: fmt.Sprintf("%s, %s: papers a second", test.Name, run.Name)}
			for n, row := range v.Rows {
				c, figure := r.job.of[row.Cells[test][0]], "–"
				var rates []float64
				for repeat := 1; repeat <= v.Repeats; repeat++ {
					step := c.timings[design.Timing{View: v, Test: test, Run: run, Repeat: repeat}]
					if step == nil {
						continue
					}
					m, err := r.metricsOf(step)
					if err != nil {
						return s, nil, nil, err
					}
					rates = append(rates, m.PapersPerSecond)
					rows = append(rows, speedRow{v.Name, c.Name, row.System.Name, test.Name, run.Name, int32(repeat), int32(r.Workers), m.Records.Kept, m.PapersPerSecond, step.CPUSeconds})
				}
				if len(rates) > 0 {
					mean, spread := meanAndSpread(rates)
					figure = meanFigure(mean, spread, len(rates), 2)
					if len(rates) < v.Repeats {
						figure += fmt.Sprintf(" (%d of %d runs)", len(rates), v.Repeats)
					}
					p.Bars = append(p.Bars, metrics.Bar{Label: row.Label, Figure: figure, Value: mean})
				} else if c.status == metrics.CellFailed {
					figure = "failed"
				}
				s.Blocks[0].Rows[n] = append(s.Blocks[0].Rows[n], metrics.Plain(figure))
			}
			if len(p.Bars) > 0 {
				plots = append(plots, p)
			}
		}
	}
	return s, plots, rows, nil
}

// examples sets the systems' phrases for a few papers side by side.
func (r *results) examples(v *design.View) (metrics.Sheet, error) {
	s := metrics.Sheet{Name: v.Name, Title: v.Title, Text: 2, Prose: true, Columns: []metrics.Column{{Name: "From"}, {Name: "Text"}}}
	s.Notes = slices.DeleteFunc([]string{v.Note, "Phrases that match a gold one are bold."}, func(note string) bool { return note == "" })
	for _, test := range v.Tests {
		first := len(s.Blocks)
		var shown []table.Paper
		for _, row := range v.Rows {
			step := r.job.of[row.Cells[test][0]].scores[test]
			if step == nil {
				continue
			}
			papers, err := papersIn(step)
			if err != nil {
				return s, err
			}
			if shown == nil {
				shown = pick(v, papers)
				for _, p := range shown {
					s.Blocks = append(s.Blocks, metrics.Block{Title: p.Title, Rows: [][]metrics.Entry{
						{metrics.Plain("Abstract"), metrics.Plain(p.Abstract)}, {metrics.Plain("Gold"), metrics.Plain(strings.Join(p.Gold, "; "))},
					}})
				}
				for _, title := range v.Titles {
					if !slices.ContainsFunc(papers, titled(title)) {
						s.Notes = append(s.Notes, fmt.Sprintf("%s has no title that starts with: %s", test.Name, title))
					}
				}
			}
			for i, wanted := range shown {
				if at := slices.IndexFunc(papers, func(p table.Paper) bool { return p.TextHash == wanted.TextHash }); at >= 0 {
					s.Blocks[first+i].Rows = append(s.Blocks[first+i].Rows, []metrics.Entry{metrics.Plain(row.Label), r.marked(&papers[at])})
				}
			}
		}
	}
	return s, nil
}

// papersIn returns those that a step keyphrased, in the input's order.
func papersIn(s *step) (papers []table.Paper, err error) {
	for _, f := range s.Files {
		if strings.HasPrefix(f.Path, "papers/") {
			err = cmp.Or(err, table.Read(f.In(s.dir), func(rows []table.Paper) error { papers = append(papers, rows...); return nil }))
		}
	}
	slices.SortFunc(papers, func(a, b table.Paper) int {
		return cmp.Or(cmp.Compare(a.SourceFile, b.SourceFile), cmp.Compare(a.SourceLine, b.SourceLine))
	})
	return papers, err
}

func titled(start string) func(table.Paper) bool {
	return func(p table.Paper) bool { return strings.HasPrefix(strings.ToLower(p.Title), strings.ToLower(start)) }
}

// pick returns the papers that a figure names, and then the first of the others, up to its number. It is never nil.
func pick(v *design.View, papers []table.Paper) []table.Paper {
	picked := []table.Paper{}
	add := func(p table.Paper) {
		if !slices.ContainsFunc(picked, func(other table.Paper) bool { return other.TextHash == p.TextHash }) {
			picked = append(picked, p)
		}
	}
	for _, title := range v.Titles {
		if i := slices.IndexFunc(papers, titled(title)); i >= 0 {
			add(papers[i])
		}
	}
	for i := 0; i < len(papers) && int64(len(picked)) < v.Papers; i++ {
		add(papers[i])
	}
	return picked
}

func (r *results) marked(p *table.Paper) (entry metrics.Entry) {
	gold := p.Paper()
	for i, hit := range score.Hits(r.Protocol, &gold, p.Keyphrases) {
		if i > 0 {
			entry = append(entry, metrics.Span{Text: "; "})
		}
		entry = append(entry, metrics.Span{Text: p.Keyphrases[i], Bold: hit})
	}
	return entry
}
