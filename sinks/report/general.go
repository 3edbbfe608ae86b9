package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"paperpipe/sinks/report/internal/chart"
)

// tiles returns the few figures that say how the run went.
func (p *page) tiles() (tiles []tile) {
	add := func(figure, label string) { tiles = append(tiles, tile{figure, label}) }
	n := p.Records
	switch {
	case p.Study != nil:
		tiles = studyTiles(p.Study)
	case p.Learning != nil:
		tiles = learningTiles(p.Learning)
	case p.Training != nil:
		add(compact(int64(p.Training.Papers)), "papers")
		add(fmt.Sprintf("%.1f", 100*p.Training.F1At5), "validation F1@5")
		add(fmt.Sprintf("%.1f", 100*p.Training.F1AtM), "validation F1@M")
	case p.Job == "eval":
		add(compact(n.Kept), "documents")
	case p.Phrases != nil:
		add(compact(n.Kept), "papers done in this run")
		if n.Kept > 0 {
			add(fmt.Sprintf("%.1f", float64(p.Phrases.Present+p.Phrases.Absent)/float64(n.Kept)), "phrases a paper")
		}
		add(compact(n.TotalRejected()), "rejected")
		add(compact(totalRows(p.under("papers/"))), "papers in the folder")
	default:
		add(compact(n.Read), "records read")
		add(compact(n.Kept), "kept")
		add(compact(n.TotalRejected()), "rejected")
	}
	var tokens int64
	for _, split := range p.Splits {
		tokens += split.Tokens
	}
	if tokens > 0 {
		add(compact(tokens), "tokens")
	}
	if p.VocabSize > 0 {
		add(compact(int64(p.VocabSize)), "token ids")
	}
	if p.Scores != nil {
		add(fmt.Sprintf("%.1f", 100*p.Scores["present"]["@5"].F1), "present F1@5")
		add(fmt.Sprintf("%.1f", 100*p.Scores["present"]["@M"].F1), "present F1@M")
		if p.Job == "eval" {
			add(fmt.Sprintf("%.1f", 100*p.Scores["absent"]["@5"].F1), "absent F1@5")
			add(fmt.Sprintf("%.1f", 100*p.Scores["absent"]["@M"].F1), "absent F1@M")
		}
	}
	return tiles
}

// The page lists this many inputs; the manifest has them all.
const maxInputs = 200

// run is the chapter that every job has: its times, files and settings.
func (p *page) run(c *chapter) error {
	var bars []chart.Bar
	for _, phase := range p.Phases {
		bars = append(bars, chart.Bar{Label: phase.Name, Figure: duration(phase.Seconds), Value: phase.Seconds, Tone: chart.Blue})
	}
	note := fmt.Sprintf("Tasks: %d run, %d reused from earlier runs.", p.Tasks.Run, p.Tasks.Reused)
	if p.PapersPerSecond > 0 {
		note += fmt.Sprintf(" The model did %s papers a second.", humanize.CommafWithDigits(p.PapersPerSecond, 1))
	}
	if err := c.addBars(panel{Title: "Time by phase", Note: note}, bars); err != nil {
		return err
	}
	p.stages(c)
	c.add(p.folders().panel())

	inputs := section{fmt.Sprintf("Inputs (%s)", humanize.Comma(int64(len(p.inputs)))), [][]string{{"name", "layout", "size"}}}
	if len(p.inputs) > maxInputs {
		inputs.Title = fmt.Sprintf("Inputs (the last %d of %s)", maxInputs, humanize.Comma(int64(len(p.inputs))))
	}
	for _, in := range p.inputs[max(0, len(p.inputs)-maxInputs):] {
		inputs.Rows = append(inputs.Rows, []string{in.Name, in.Layout, humanize.Bytes(uint64(in.Bytes))})
	}
	if len(p.inputs) > 0 {
		c.add(panel{Title: inputs.Title, Table: &grid{Rows: inputs.Rows, Text: 2}, Folded: len(p.inputs) > 12})
	}
	settings := [][]string{{"name", "value"}}
	for _, name := range slices.Sorted(maps.Keys(p.settings)) {
		value, err := settingText(p.settings[name])
		if err != nil {
			return err
		}
		if !slices.Contains([]string{"null", `""`, "{}", "[]"}, value) {
			settings = append(settings, []string{name, shorten(value, 1000)})
		}
	}
	if len(settings) > 1 {
		c.add(panel{Title: "Settings", Table: &grid{Rows: settings, Text: 2}})
	}
	return nil
}

// settingText gives a value the same JSON whether it comes from a job or from a manifest.
func settingText(value any) (string, error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	var plain any
	if err := decoder.Decode(&plain); err != nil {
		return "", err
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(plain)
	return strings.TrimSpace(text.String()), err
}

// panel shows a table of the closing summary.
func (s section) panel() panel { return panel{Title: s.Title, Table: &grid{Rows: s.Rows, Text: 1}} }
