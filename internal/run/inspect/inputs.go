// Package inspect explains inputs to a person before a job is run on them.
package inspect

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"

	"paperpipe/paper"
	"paperpipe/sources"
)

// Inputs says what each input is, prints up to show records of each kind as
// they are understood, and estimates what prep would make of it all. It reads
// a bounded sample, however large the inputs are.
func Inputs(ctx context.Context, w io.Writer, paths []string, o sources.Options, show int) error {
	inputs, err := sources.Discover(ctx, paths, o)
	if err != nil {
		return err
	}
	defer sources.Cleanup(inputs)

	var out report
	var total estimate
	for _, kind := range byKind(inputs) {
		samples, err := sampleKind(ctx, kind)
		if err != nil {
			return err
		}
		out.kind(kind, samples, show)
		part, err := project(ctx, samples)
		if err != nil {
			return err
		}
		total.add(part)
	}
	out.estimate(total)
	_, err = io.WriteString(w, out.String())
	return err
}

// byKind groups the inputs for which one sample can speak.
func byKind(inputs []*sources.Input) (kinds [][]*sources.Input) {
	index := map[string]int{}
	for _, in := range inputs {
		i, ok := index[describe(in)]
		if !ok {
			i, kinds = len(kinds), append(kinds, nil)
			index[describe(in)] = i
		}
		kinds[i] = append(kinds[i], in)
	}
	return kinds
}

func describe(in *sources.Input) string {
	words := []string{in.Layout}
	if in.Format != "" {
		words = append(words, in.Format)
	}
	if in.Compression != "none" {
		words = append(words, in.Compression)
	}
	if in.Labelled {
		words = append(words, "with gold keyphrases")
	}
	return strings.Join(words, "; ")
}

// report is text for a terminal. All of it goes through line, so none of it can move the cursor.
type report struct{ strings.Builder }

func (r *report) line(format string, args ...any) {
	for _, c := range fmt.Sprintf(format, args...) {
		if unicode.IsGraphic(c) {
			r.WriteRune(c)
		} else {
			r.WriteString(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))
		}
	}
	r.WriteByte('\n')
}

func (r *report) kind(inputs []*sources.Input, s samples, show int) {
	r.line("%s", describe(inputs[0]))
	for _, in := range inputs {
		r.line("  %s (%s)", in.Name, humanize.Bytes(uint64(in.Size)))
	}
	for _, note := range s.notes {
		r.line("  note: %s", note)
	}
	for _, p := range s.batch.Papers[:max(0, min(show, len(s.batch.Papers)))] {
		r.paper(p)
	}
	for _, x := range s.batch.Rejects[:max(0, min(show, len(s.batch.Rejects)))] {
		r.line("")
		if x.Reason == paper.Deleted {
			r.line("  %s line %d deletes %s", x.SourceFile, x.SourceLine, x.ID)
		} else {
			r.line("  %s line %d is %s: %s", x.SourceFile, x.SourceLine, x.Reason, x.Detail)
		}
	}
	r.line("")
}

func (r *report) paper(p paper.Paper) {
	const width = 200
	number := func(n int) string { return strings.TrimLeft(strconv.Itoa(n), "0") }
	r.line("")
	r.line("  %s line %d", p.SourceFile, p.SourceLine)
	for _, field := range [][2]string{
		{"id", p.ID}, {"title", p.Title}, {"abstract", p.Abstract}, {"keywords", strings.Join(p.Gold, "; ")},
		{"year", number(p.Year)}, {"date", p.Date}, {"updated", p.Updated}, {"version", number(p.Version)}, {"venue", p.Venue},
		{"fields", strings.Join(p.Fields, "; ")}, {"doi", p.DOI}, {"pmid", p.PMID}, {"arxiv_id", p.ArxivID},
	} {
		name, value := field[0], field[1]
		switch short := fmt.Sprintf("%.*s", width, value); {
		case len(short) < len(value):
			r.line("    %-9s %s...", name, short)
		case value != "":
			r.line("    %-9s %s", name, value)
		case name == "title", name == "abstract":
			r.line("    %-9s (none)", name)
		}
	}
}

func (r *report) estimate(e estimate) {
	if e.sampled == 0 {
		r.line("No records were read.")
		return
	}
	count := func(n float64) string {
		if e.partial {
			return "about " + humanize.Comma(rounded(n))
		}
		return humanize.Comma(int64(n))
	}
	r.line("Estimate for prep with default settings, from %s records; duplicates are not counted", humanize.Comma(int64(e.sampled)))
	r.line("  records   %s", count(e.records))
	r.line("  kept      %s (%.1f%%)", count(e.kept), 100*e.kept/e.records)
	for _, reason := range slices.Sorted(maps.Keys(e.rejected)) {
		r.line("  rejected  %s (%.1f%%) as %s", count(e.rejected[reason]), 100*e.rejected[reason]/e.records, reason)
	}
	r.line("  time      about %s on one core, plus training the vocabulary; workers share it", duration(e.seconds))
	r.line("  disk      about %s of output and %s of work files", humanize.Bytes(uint64(e.output)), humanize.Bytes(uint64(e.work)))
}

// rounded keeps the two digits that a sample can support.
func rounded(n float64) int64 {
	scale := int64(1)
	for ; n >= 100; n /= 10 {
		scale *= 10
	}
	return int64(n+0.5) * scale
}

func duration(seconds float64) string {
	switch {
	case seconds < 90:
		return fmt.Sprintf("%.0f s", max(seconds, 1))
	case seconds < 90*60:
		return fmt.Sprintf("%.0f min", seconds/60)
	}
	return fmt.Sprintf("%.1f h", seconds/3600)
}
