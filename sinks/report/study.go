package report

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"paperpipe/internal/run/metrics"
	"paperpipe/sinks/report/internal/chart"
)

func entryText(e metrics.Entry) string {
	return formatEntry(e, func(s string) string { return s }, "%s")
}

func formatEntry(e metrics.Entry, escape func(string) string, bold string) string {
	var out strings.Builder
	for _, s := range e {
		if s.Bold {
			fmt.Fprintf(&out, bold, escape(s.Text))
		} else {
			out.WriteString(escape(s.Text))
		}
	}
	return out.String()
}

func drawPlot(p metrics.Plot, title string) (template.HTML, error) {
	if len(p.Curves) > 0 {
		return chart.Axes{Title: title, X: "training papers", FromZero: true}.Curves(p.Curves)
	}
	bars := make([]chart.Bar, len(p.Bars))
	for i, b := range p.Bars {
		bars[i] = chart.Bar{Label: b.Label, Figure: b.Figure, Value: b.Value, Mark: b.Published, Tone: chart.Blue}
	}
	return chart.Bars(title, bars)
}

// SVG returns the plot as a file of its own.
func SVG(p metrics.Plot) ([]byte, error) {
	drawn, err := drawPlot(p, p.Title)
	if err != nil {
		return nil, err
	}
	return chart.Alone(drawn, p.Title), nil
}

func countCells(s *metrics.Study, status string) (n int64) {
	for _, c := range s.Cells {
		if c.Status == status {
			n++
		}
	}
	return n
}

func studyTiles(s *metrics.Study) []tile {
	tiles := []tile{{fmt.Sprintf("%d of %d", countCells(s, metrics.CellDone), len(s.Cells)), "cells done"}}
	if failed := countCells(s, metrics.CellFailed); failed > 0 {
		tiles = append(tiles, tile{compact(failed), "failed"})
	}
	return append(tiles, tile{duration(s.CPUSeconds), "of CPU time, over all runs"})
}

// studySections are the summary's: the tables of scores, and how far the study has come.
func studySections(s *metrics.Study) (sections []section) {
	for _, sheet := range s.Sheets {
		if sheet.Detail || sheet.Prose {
			continue
		}
		for _, b := range sheet.Blocks {
			next := section{strings.TrimSuffix(sheet.Title+": "+b.Title, ": "), [][]string{headings(sheet)}}
			for _, row := range b.Rows {
				next.Rows = append(next.Rows, each(row, entryText))
			}
			sections = append(sections, next)
		}
	}
	return append(sections, section{"Cells", [][]string{
		{metrics.CellDone, metrics.CellFailed, metrics.CellPending, "CPU time"},
		append(commas(countCells(s, metrics.CellDone), countCells(s, metrics.CellFailed), countCells(s, metrics.CellPending)), duration(s.CPUSeconds)),
	}})
}

func headings(s metrics.Sheet) []string {
	return each(s.Columns, func(c metrics.Column) string { return strings.TrimSpace(c.Group + " " + c.Name) })
}

func each[T any](all []T, word func(T) string) []string {
	words := make([]string, len(all))
	for i, one := range all {
		words[i] = word(one)
	}
	return words
}

// study is the chapter of a study's tables, each with its plots after it.
func (p *page) study(c *chapter) error {
	if p.Study == nil {
		return nil
	}
	c.Title = p.Study.Title
	for _, sheet := range p.Study.Sheets {
		if err := c.addChart(panel{Title: sheet.Title, Points: sheet.Notes, Wide: true, Folded: sheet.Detail}, func(string) (template.HTML, error) { return sheetHTML(sheet) }); err != nil {
			return err
		}
		for _, plot := range p.Study.Plots {
			if plot.Sheet != sheet.Name {
				continue
			}
			if err := c.addChart(panel{Title: plot.Title, Note: plot.Note}, func(title string) (template.HTML, error) { return drawPlot(plot, title) }); err != nil {
				return err
			}
		}
	}
	return nil
}

// studyCells is the chapter of what each cell cost, and why any failed.
func (p *page) studyCells(c *chapter) error {
	if p.Study == nil {
		return nil
	}
	rows := [][]string{{"cell", "status", "model", "CPU time to train", "to predict"}}
	seconds := map[string]float64{}
	counted := map[string]bool{"": true} // a search's best trial is also its cell's model
	for _, cell := range p.Study.Cells {
		status := strings.TrimSuffix(cell.Status+": "+shorten(cell.Problem, 500), ": ")
		rows = append(rows, []string{cell.Name, status, cmp.Or(cell.Model, "–"), duration(cell.TrainCPU), duration(cell.PredictCPU)})
		if seconds[cell.System] += cell.PredictCPU; !counted[cell.Model] {
			counted[cell.Model], seconds[cell.System] = true, seconds[cell.System]+cell.TrainCPU
		}
	}
	var bars []chart.Bar
	for _, system := range ranked(seconds, 20) {
		bars = append(bars, chart.Bar{Label: system, Figure: duration(seconds[system]), Value: seconds[system], Tone: chart.Blue})
	}
	if slices.ContainsFunc(bars, func(b chart.Bar) bool { return b.Value > 0 }) {
		if err := c.addBars(panel{Title: "CPU time by system"}, bars); err != nil {
			return err
		}
	}
	c.add(panel{Title: fmt.Sprintf("Cells (%d)", len(rows)-1), Table: &grid{Rows: rows, Text: 3}, Wide: true, Folded: len(rows) > 13})
	return nil
}
