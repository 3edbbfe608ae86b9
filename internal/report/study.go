package report

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"paperpipe/internal/report/chart"
)

// Study is what a study's page, tables and plots are drawn from.
type Study struct {
	Title      string  `json:"title"`
	CPUSeconds float64 `json:"cpu_seconds"` // of all its cells, in this run and earlier ones
	Cells      []Cell  `json:"cells"`
	Sheets     []Sheet `json:"tables"`
	Plots      []Plot  `json:"plots"`
}

// What has become of a cell.
const (
	CellDone    = "done"
	CellFailed  = "failed"
	CellPending = "pending"
)

// Cell is one model of a study, and a row of its table of cells. What does not apply is null.
type Cell struct {
	Name       string  `json:"name" parquet:"cell"`
	System     string  `json:"system" parquet:"system"`
	Data       string  `json:"data,omitempty" parquet:"data,optional"`
	Size       int64   `json:"size,omitempty" parquet:"size,optional"`
	Seed       *int64  `json:"seed,omitempty" parquet:"seed"`
	Trial      bool    `json:"trial,omitempty" parquet:"trial"`
	Values     string  `json:"searched,omitempty" parquet:"searched,optional"`
	Status     string  `json:"status" parquet:"status"`
	Problem    string  `json:"problem,omitempty" parquet:"problem,optional"`
	Parameters int64   `json:"parameters,omitempty" parquet:"parameters,optional"`
	Model      string  `json:"model,omitempty" parquet:"model,optional"` // its folder, under the cells'
	TrainCPU   float64 `json:"train_cpu_seconds" parquet:"train_cpu_seconds"`
	PredictCPU float64 `json:"predict_cpu_seconds" parquet:"predict_cpu_seconds"`
	Seconds    float64 `json:"seconds" parquet:"seconds"`

	Validation *float64 `json:"validation,omitempty" parquet:"validation"` // of a trial: what it is chosen by
}

// Sheet is a table as it is shown.
type Sheet struct {
	Name    string   `json:"name"`
	Title   string   `json:"title"`
	Notes   []string `json:"notes,omitempty"`
	Columns []Column `json:"columns"`
	Text    int      `json:"text_columns"` // how many, from the left, hold text and not figures
	Blocks  []Block  `json:"blocks"`
	Prose   bool     `json:"prose,omitempty"`  // its last column has long text
	Detail  bool     `json:"detail,omitempty"` // the summary leaves it out, and the page folds it
}

// Column is a heading, under one that it may share with its neighbours.
type Column struct {
	Group string `json:"group,omitempty"`
	Name  string `json:"name"`
}

// Block is some rows of a Sheet, with or without a title.
type Block struct {
	Title string    `json:"title,omitempty"`
	Rows  [][]Entry `json:"rows"`
}

// Entry is what stands in one row and column.
type Entry []Span

// Span is plain text.
type Span struct {
	Text string `json:"text"`
	Bold bool   `json:"bold,omitempty"`
}

// Plain returns an Entry of some text.
func Plain(text string) Entry { return Entry{{Text: text}} }

func (e Entry) String() string { return e.format(func(s string) string { return s }, "%s") }

func (e Entry) format(escape func(string) string, bold string) string {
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

// Plot is a chart of Curves or of Bars.
type Plot struct {
	Name   string        `json:"name"`
	Sheet  string        `json:"table"` // the name of the one that has its figures
	Title  string        `json:"title"`
	Note   string        `json:"note,omitempty"`
	Curves []chart.Curve `json:"curves,omitempty"`
	Bars   []Bar         `json:"bars,omitempty"`
}

// Bar is a row of a Plot.
type Bar struct {
	Label     string  `json:"label"`
	Figure    string  `json:"figure"`
	Value     float64 `json:"value"`
	Published float64 `json:"published,omitempty"`
}

func (p Plot) draw(title string) (template.HTML, error) {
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
func (p Plot) SVG() ([]byte, error) {
	drawn, err := p.draw(p.Title)
	if err != nil {
		return nil, err
	}
	return chart.Alone(drawn, p.Title), nil
}

func (s *Study) count(status string) (n int64) {
	for _, c := range s.Cells {
		if c.Status == status {
			n++
		}
	}
	return n
}

func (s *Study) tiles() []tile {
	tiles := []tile{{fmt.Sprintf("%d of %d", s.count(CellDone), len(s.Cells)), "cells done"}}
	if failed := s.count(CellFailed); failed > 0 {
		tiles = append(tiles, tile{compact(failed), "failed"})
	}
	return append(tiles, tile{duration(s.CPUSeconds), "of CPU time, over all runs"})
}

// sections are the summary's: the tables of scores, and how far the study has come.
func (s *Study) sections() (sections []section) {
	for _, sheet := range s.Sheets {
		if sheet.Detail || sheet.Prose {
			continue
		}
		for _, b := range sheet.Blocks {
			next := section{strings.TrimSuffix(sheet.Title+": "+b.Title, ": "), [][]string{sheet.headings()}}
			for _, row := range b.Rows {
				next.Rows = append(next.Rows, each(row, Entry.String))
			}
			sections = append(sections, next)
		}
	}
	return append(sections, section{"Cells", [][]string{
		{CellDone, CellFailed, CellPending, "CPU time"},
		append(commas(s.count(CellDone), s.count(CellFailed), s.count(CellPending)), duration(s.CPUSeconds)),
	}})
}

func (s Sheet) headings() []string {
	return each(s.Columns, func(c Column) string { return strings.TrimSpace(c.Group + " " + c.Name) })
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
		if err := c.addChart(panel{Title: sheet.Title, Points: sheet.Notes, Wide: true, Folded: sheet.Detail}, sheet.html); err != nil {
			return err
		}
		for _, plot := range p.Study.Plots {
			if plot.Sheet != sheet.Name {
				continue
			}
			if err := c.addChart(panel{Title: plot.Title, Note: plot.Note}, plot.draw); err != nil {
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
