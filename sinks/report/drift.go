package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"paperpipe/internal/run/metrics"
	"paperpipe/internal/storage/table"
	"paperpipe/sinks/report/internal/chart"
)

const (
	maxRunsDrawn  = 60
	maxRunsListed = 14
)

// A measure is a column of the runs table that drift watches.
type measure struct {
	column, name string
	of           func(table.Run) *float64
}

var measures = []measure{
	{"phrases_per_paper", "Phrases a paper", func(r table.Run) *float64 { return r.PhrasesPerPaper }},
	{"mean_score", "Mean score", func(r table.Run) *float64 { return r.MeanScore }},
	{"empty_share", "Papers with no phrases", func(r table.Run) *float64 { return r.EmptyShare }},
	{"absent_share", "Absent phrases", func(r table.Run) *float64 { return r.AbsentShare }},
	{"truncated_share", "Papers cut off", func(r table.Run) *float64 { return r.TruncatedShare }},
}

func (m measure) isShare() bool { return strings.HasSuffix(m.column, "_share") }

// driftCells returns the measure's name, its value, and its usual value.
func driftCells(d metrics.Drift) []string {
	m := measure{column: d.Measure, name: d.Measure}
	if i := slices.IndexFunc(measures, func(m measure) bool { return m.column == d.Measure }); i >= 0 {
		m = measures[i]
	}
	write := func(value *float64) string {
		if value == nil {
			return "–"
		} else if m.isShare() {
			return percent(*value, 1)
		}
		return fmt.Sprintf("%.2f", *value)
	}
	return []string{m.name, write(&d.Value), write(d.Baseline)}
}

// Warnings are sentences on what an operator should look into, though the run may have succeeded.
func Warnings(n metrics.Nightly) (sentences []string) {
	if n.Backlog != nil && *n.Backlog > 0 {
		sentences = append(sentences, fmt.Sprintf("Papers left for the next run: %s.", humanize.Comma(*n.Backlog)))
	}
	for _, d := range n.Drift {
		if cells := driftCells(d); d.Unusual {
			sentences = append(sentences, fmt.Sprintf("%s: %s is unusual; the median of %d earlier runs is %s.", cells[0], cells[1], d.Runs, cells[2]))
		}
	}
	return sentences
}

// tableSection lists the stored papers, and whatever else the run did to them.
func tableSection(t *metrics.Table) section {
	s := section{"Stored papers", [][]string{nil, {"in all", humanize.Comma(t.Papers)}}}
	names := []string{"on another model", "withdrawn or deleted", "given new metadata", "moved to history/", "rolled back", "small files merged"}
	for i, n := range []int64{t.OnOtherModel, t.Withdrawn, t.Refreshed, t.Retired, t.RolledBack, t.FilesMerged} {
		if n > 0 {
			s.Rows = append(s.Rows, []string{names[i], humanize.Comma(n)})
		}
	}
	return s
}

// drift sets the run beside the earlier ones.
func (p *page) drift(c *chapter) error {
	if len(p.Drift) > 0 {
		rows, earlier := [][]string{{"measure", "this run", "usual", ""}}, 0
		for _, d := range p.Drift {
			verdict := ""
			if earlier = max(earlier, d.Runs); d.Unusual {
				verdict = "unusual"
			}
			rows = append(rows, append(driftCells(d), verdict))
		}
		note := "No earlier run has papers to compare with."
		if earlier > 0 {
			note = fmt.Sprintf("The usual value is the median of earlier runs, here of %d.", earlier)
		}
		c.add(panel{Title: "This run and the earlier ones", Note: note, Table: &grid{Rows: rows, Text: 1}})
	}
	files := p.under(table.RunsFile)
	if len(files) == 0 || files[0].Rows < 2 {
		return nil
	}
	n := min(files[0].Rows, maxRunsDrawn)
	runs, err := readSpans[table.Run](p, files[0], []span{{files[0].Rows - n, n}})
	if err != nil {
		return err
	}
	for _, m := range append([]measure{{"kept", "Papers done", func(r table.Run) *float64 { return new(float64(r.Kept)) }}}, measures...) {
		if err := p.drawMeasure(c, m, runs); err != nil {
			return err
		}
	}
	c.add(latestRuns(runs))
	return nil
}

// drawMeasure draws nothing for a measure that has always been 0, as absent phrases are for an extractor.
func (p *page) drawMeasure(c *chapter, m measure, runs []table.Run) error {
	axes, scale := chart.Axes{FromZero: true, Short: true}, 1.0
	if m.isShare() {
		axes.YUnit, scale = "%", 100
	}
	layout := "Jan 2"
	if took := runs[len(runs)-1].StartedAt.Sub(runs[0].StartedAt); took < 10*time.Minute {
		layout = time.TimeOnly
	} else if took < 48*time.Hour {
		layout = "15:04"
	}
	axes.XTick = func(i float64) string { return runs[int(i)].StartedAt.UTC().Format(layout) }
	line := chart.Series{Tone: chart.Blue, Line: true, Dots: true}
	for i, run := range runs {
		if value := m.of(run); value != nil {
			line.Points = append(line.Points, chart.Point{X: float64(i), Y: scale * *value})
		}
	}
	if len(line.Points) < 2 || !slices.ContainsFunc(line.Points, func(at chart.Point) bool { return at.Y != 0 }) {
		return nil
	}
	about, series := panel{Title: m.name + ", by run"}, []chart.Series{line}
	if slices.ContainsFunc(p.Drift, func(d metrics.Drift) bool { return d.Measure == m.column && d.Unusual }) {
		about.Note = "The ring marks this run's value as unusual."
		series = append(series, chart.Series{Points: line.Points[len(line.Points)-1:], Tone: chart.Orange})
	}
	return c.addLines(about, axes, series...)
}

func latestRuns(runs []table.Run) panel {
	rows := [][]string{{"started (UTC)", "outcome", "model", "papers done", "rejected", "took"}}
	for _, r := range slices.Backward(runs[max(0, len(runs)-maxRunsListed):]) {
		outcome := r.Status
		if r.Problem != "" {
			outcome += ": " + shorten(r.Problem, 200)
		}
		rows = append(rows, slices.Concat([]string{r.StartedAt.UTC().Format("2006-01-02 15:04"), outcome, r.Model},
			commas(r.Kept, r.Rejected), []string{duration(r.Seconds)}))
	}
	return panel{Title: "The latest runs", Table: &grid{Rows: rows, Text: 3}, Wide: true, Folded: true}
}
