package report

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"strings"

	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/vfs"
	"paperpipe/sinks/report/internal/chart"
)

//go:embed assets
var assets embed.FS

// page is report.html in the making.
type page struct {
	*Result
	settings map[string]any
	inputs   []store.Input

	Tiles    []tile
	Chapters []chapter
}

// A tile is a headline figure.
type tile struct{ Figure, Label string }

type chapter struct {
	ID, Title string
	Panels    []panel
	Failure   string // why some of it is missing
}

// A panel is a card with a chart, a table or sample papers.
type panel struct {
	Title, Note string
	Points      []string // a list under the note
	Chart       template.HTML
	Legend      []legend
	Table       *grid
	Papers      []shownPaper
	Wide, Tall  bool
	Folded      bool
}

type legend struct {
	Tone chart.Tone
	Name string
}

// A grid is a table whose first row holds the headings.
type grid struct {
	Rows [][]string
	Text int // how many columns, from the left, hold text and not figures
	Ours int // the row to point out, if any
}

// HTML returns report.html, which needs nothing but itself. What cannot be drawn
// is logged and left out, because a job's work is worth more than its report.
func (r *Result) HTML(settings map[string]any, inputs []store.Input) ([]byte, error) {
	p := &page{Result: r, settings: settings, inputs: inputs}
	var out bytes.Buffer
	if r.attempt("the charts", func() error { p.compose(); return p.write(&out) }) == nil {
		return out.Bytes(), nil
	}
	var summary strings.Builder
	err := r.Summary(&summary)
	return fmt.Appendf(nil, "<!doctype html>\n<meta charset=\"utf-8\">\n<pre>%s</pre>\n", template.HTMLEscapeString(summary.String())), err
}

// attempt logs a failure to draw, and makes one of a panic: the libraries panic on some damaged tables.
func (r *Result) attempt(what string, draw func() error) (err error) {
	defer func() {
		if panicked := recover(); panicked != nil {
			err = fmt.Errorf("%v", panicked)
		}
		if r.incomplete = r.incomplete || err != nil; err != nil && r.Log != nil {
			r.Log.Warn(ErrIncomplete.Error(), "part", what, "error", err)
		}
	}()
	return draw()
}

// compose fills the page. A chapter with nothing to show for this job adds nothing.
// Warnings is for the template.
func (p *page) Warnings() []string { return Warnings(p.Nightly) }

func (p *page) compose() {
	p.Tiles = p.tiles()
	for _, c := range []struct {
		id, title string
		fill      func(*chapter) error
	}{
		{"study", "The study", p.study},
		{"cells", "Cells", p.studyCells},
		{"training", "Training", p.training},
		{"phrases", "Phrases", p.topPhrases},
		{"drift", "Drift", p.drift},
		{"papers", "Sample papers", p.samplePapers},
		{"scores", "Scores", p.scoring},
		{"documents", "Worst documents", p.worstDocuments},
		{"records", "Records", p.funnel},
		{"cleaning", "Cleaning", func(c *chapter) error { p.cleaning(c); return nil }},
		{"corpus", "Corpus", p.corpus},
		{"run", "The run", p.run},
	} {
		next := chapter{ID: c.id, Title: c.title}
		if err := p.attempt(c.title, func() error { return c.fill(&next) }); err != nil {
			next.Failure = vfs.Redact(err.Error())
		}
		if len(next.Panels) > 0 || next.Failure != "" {
			p.Chapters = append(p.Chapters, next)
		}
	}
}

func (c *chapter) add(p panel) { c.Panels = append(c.Panels, p) }

// addChart adds a panel with the chart that draw makes under the panel's title.
func (c *chapter) addChart(p panel, draw func(title string) (template.HTML, error)) (err error) {
	if p.Chart, err = draw(p.Title); err == nil {
		c.add(p)
	}
	return err
}

func (c *chapter) addBars(p panel, bars []chart.Bar) error {
	if len(bars) == 0 {
		c.add(p)
		return nil
	}
	return c.addChart(p, func(title string) (template.HTML, error) { return chart.Bars(title, bars) })
}

func (c *chapter) addLines(p panel, axes chart.Axes, series ...chart.Series) error {
	return c.addChart(p, func(title string) (template.HTML, error) {
		axes.Title = title
		return axes.Lines(series...)
	})
}

// addHistogram shows the share of the values in each of some bins from 0. The last takes all that are greater.
func (c *chapter) addHistogram(p panel, x string, values []float64, binWidth float64, bins int) error {
	shares := make([]float64, bins)
	for _, v := range values {
		shares[max(0, min(int(v/binWidth+1e-9), bins-1))] += 100 / float64(len(values))
	}
	return c.addChart(p, func(title string) (template.HTML, error) {
		return chart.Axes{Title: title, X: x, YUnit: "%"}.Histogram(0, binWidth, shares)
	})
}

func (p *page) write(out *bytes.Buffer) error {
	layout, err := template.ParseFS(assets, "assets/page.html")
	if err != nil {
		return err
	}
	// The policy admits these two by their hashes, and nothing else at all.
	style, styleHash := inline("assets/page.css")
	script, scriptHash := inline("assets/search.js")
	policy := fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; base-uri 'none'; form-action 'none'", styleHash, scriptHash)
	return layout.Execute(out, map[string]any{
		"Page": p, "Took": duration(p.Seconds), "Policy": policy, "Style": template.CSS(style), "Script": template.JS(script),
	})
}

func inline(name string) (content, hash string) {
	data, _ := assets.ReadFile(name)
	data = bytes.ReplaceAll(data, []byte("\r"), nil) // as a browser would, before it hashes
	sum := sha256.Sum256(data)
	return string(data), "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
