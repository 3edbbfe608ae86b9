package report

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"html/template"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"

	"paperpipe/internal/store"
)

//go:embed report.html
var pageSource string

var page = template.Must(template.New("report").Parse(pageSource))

// The page lists this many inputs; the manifest has them all.
const maxInputs = 200

// HTML returns report.html: one page that needs no network and runs no script.
func (r *Result) HTML(settings map[string]any, inputs []store.Input) ([]byte, error) {
	phases := section{"Time", [][]string{{"phase", "seconds"}}}
	for _, p := range r.Phases {
		phases.Rows = append(phases.Rows, []string{p.Name, fmt.Sprintf("%.2f", p.Seconds)})
	}
	read := section{"Inputs", [][]string{{"name", "layout", "size"}}}
	if len(inputs) > maxInputs {
		read.Title = fmt.Sprintf("Inputs (the first %d of %d)", maxInputs, len(inputs))
	}
	for _, in := range inputs[:min(len(inputs), maxInputs)] {
		read.Rows = append(read.Rows, []string{in.Name, in.Layout, humanize.Bytes(uint64(in.Bytes))})
	}
	set := section{"Settings", [][]string{{"name", "value"}}}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		value, err := json.Marshal(settings[name])
		if err != nil {
			return nil, err
		}
		set.Rows = append(set.Rows, []string{name, string(value)})
	}
	var out bytes.Buffer
	err := page.Execute(&out, struct {
		*Result
		Sections []section
	}{r, append(r.sections(), phases, read, set)})
	return out.Bytes(), err
}
