package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"paperpipe/sinks/report/internal/chart"
)

var (
	documentSample = budget{files: 12, rows: 3600, run: 150}
	rejectSample   = budget{files: 12, rows: 12_000, run: 500}
)

type documentRow struct {
	Title    string   `parquet:"title"`
	Abstract string   `parquet:"abstract"`
	Lang     string   `parquet:"lang"`
	Fields   []string `parquet:"fields_of_study,list"`
}

// corpus describes the documents that prep or examples kept.
func (p *page) corpus(c *chapter) error {
	documents, err := takeSample[documentRow](p, p.under("documents/"), documentSample)
	if err != nil {
		return err
	}
	if len(documents.rows) > 0 {
		if err := cmp.Or(lengths(c, documents), fields(c, documents)); err != nil {
			return err
		}
	}
	if p.Job != "prep" {
		return nil // no other job with documents detects their language
	}
	return p.languages(c, documents)
}

func lengths(c *chapter, documents sample[documentRow]) error {
	words := make([]float64, len(documents.rows))
	for i, d := range documents.rows {
		// Cleaning has left single spaces.
		words[i] = float64(strings.Count(d.Abstract, " ") + 1)
		if d.Title != "" {
			words[i] += float64(strings.Count(d.Title, " ") + 1)
		}
	}
	slices.Sort(words)
	quantile := func(q float64) float64 { return words[int(math.Ceil(q*float64(len(words))))-1] }
	binWidth := max(1, chart.Step(quantile(0.99), 40))
	bins := int(quantile(0.99)/binWidth) + 1
	note := fmt.Sprintf("The median is %.0f words, and nine in ten have %.0f to %.0f. ", quantile(0.5), quantile(0.05), quantile(0.95))
	if quantile(1) >= binWidth*float64(bins) {
		note += "The last column holds all that are longer. "
	}
	return c.addHistogram(panel{Title: "Lengths", Note: note + documents.describe("documents")}, "words of title and abstract", words, binWidth, bins)
}

const maxFields = 20

// fields is the paper's Figure 5.
func fields(c *chapter, documents sample[documentRow]) error {
	counts, spelt, without := map[string]int64{}, map[string]string{}, int64(0)
	for _, d := range documents.rows {
		for i, field := range d.Fields {
			d.Fields[i] = strings.ToLower(field) // sources differ in their capitals
			spelt[d.Fields[i]] = cmp.Or(spelt[d.Fields[i]], field)
		}
		slices.Sort(d.Fields)
		for _, field := range slices.Compact(d.Fields) {
			counts[field]++
		}
		if len(d.Fields) == 0 {
			without++
		}
	}
	about := panel{Title: "Fields of study", Note: documents.describe("documents"), Tall: len(counts) > maxFields/2}
	if len(counts) == 0 {
		about.Note = "No document names one. " + about.Note
		return c.addBars(about, nil)
	}
	var bars []chart.Bar
	add := func(label string, n int64, tone chart.Tone) {
		bars = append(bars, chart.Bar{Label: label, Figure: percent(float64(n), float64(len(documents.rows))), Value: float64(n), Tone: tone})
	}
	for _, field := range ranked(counts, maxFields) {
		add(spelt[field], counts[field], chart.Blue)
	}
	if without > 0 {
		add("none given", without, chart.Grey)
	}
	about.Note = "Shares of the documents, which may have several. " + about.Note
	if len(counts) > maxFields {
		about.Note = fmt.Sprintf("The commonest %d of %d. %s", maxFields, len(counts), about.Note)
	}
	return c.addBars(about, bars)
}

const maxLanguages = 10

// languages counts the documents kept, and the records rejected for their language.
func (p *page) languages(c *chapter, documents sample[documentRow]) error {
	about := panel{Title: "Languages"}
	var bars []chart.Bar
	add := func(counts map[string]int64, weight float64, exact bool, key legend, note string) {
		if len(counts) == 0 {
			return
		}
		others := int64(0)
		bar := func(label string, n int64) {
			bars = append(bars, chart.Bar{Label: label, Figure: estimate(float64(n)*weight, exact), Value: float64(n) * weight, Tone: key.Tone})
		}
		for i, code := range ranked(counts, len(counts)) {
			if i < maxLanguages || len(counts) == maxLanguages+1 {
				bar(code, counts[code])
			} else {
				others += counts[code]
			}
		}
		if others > 0 {
			bar(fmt.Sprintf("%d more", len(counts)-maxLanguages), others)
		}
		about.Legend, about.Note = append(about.Legend, key), strings.TrimSpace(about.Note+" "+note)
	}

	kept := map[string]int64{}
	for _, d := range documents.rows {
		kept[d.Lang]++
	}
	add(kept, documents.weight(), documents.whole(), legend{chart.Blue, "kept"}, documents.describe("documents"))

	if total := p.Records.Rejected["language"]; total > 0 {
		type rejectRow struct {
			Reason string `parquet:"reason"`
			Detail string `parquet:"detail"`
		}
		rejects, err := takeSample[rejectRow](p, p.under("rejects/"), rejectSample)
		if err != nil {
			return err
		}
		foreign := sample[rejectRow]{slices.DeleteFunc(rejects.rows, func(r rejectRow) bool { return r.Reason != "language" }), total}
		rejected := map[string]int64{}
		for _, r := range foreign.rows {
			code, _, _ := strings.Cut(strings.TrimPrefix(r.Detail, "detected "), ",")
			rejected[code]++
		}
		add(rejected, foreign.weight(), foreign.whole(), legend{chart.Orange, "rejected"}, foreign.describe("rejected for their language"))
	}
	if len(bars) == 0 {
		return nil
	}
	return c.addBars(about, bars)
}
