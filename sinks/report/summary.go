// Package report describes a finished run as report.html and as the closing summary.
package report

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"paperpipe/internal/run/metrics"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/vfs"
)

// Result is a finished run.
type Result struct {
	metrics.Metrics
	Output string       // empty if nothing was stored
	Files  []store.File // all that the folder holds

	// Locate returns where one of Files can be read now: a path or a bucket's URL.
	Locate func(store.File) (string, error)
	Log    *slog.Logger // for what the page had to leave out

	incomplete bool // whether it left anything out
}

// A section is a titled table. Its first row holds the headings, if it has any.
type section struct {
	Title string
	Rows  [][]string
}

// turned makes a table of one row into a list of names and values, without headings.
func (s section) turned() section {
	rows := [][]string{nil}
	for i, name := range s.Rows[0] {
		rows = append(rows, []string{name, s.Rows[1][i]})
	}
	return section{s.Title, rows}
}

// sections is what the summary shows.
func (r *Result) sections() (sections []section) {
	if r.Study != nil {
		return append(studySections(r.Study), r.folders())
	}
	if r.Records.Read > 0 || r.Learning == nil {
		sections = append(sections, r.records())
	}
	if len(r.Cleaning) > 0 {
		sections = append(sections, r.cleaningCounts())
	}
	if len(r.Splits) > 0 {
		sections = append(sections, r.splits())
	}
	if r.Phrases != nil && r.Records.Kept > 0 {
		sections = append(sections, r.phraseCounts())
	}
	if r.Table != nil {
		sections = append(sections, tableSection(r.Table))
	}
	if r.Training != nil {
		sections = append(sections, r.validation())
	}
	if r.Learning != nil {
		sections = append(sections, learningSection(r.Learning).turned())
	}
	if r.Scores != nil {
		sections = append(append(sections, r.scores()), r.subsetScores()...)
	}
	if r.Scores != nil && r.Statistics != nil {
		sections = append(sections, r.statistics())
	}
	if r.Output != "" {
		sections = append(sections, r.folders())
	}
	return sections
}

func (r *Result) splits() section {
	s := section{"Splits", [][]string{{"split", "documents", "tokens"}}}
	if r.Job == "examples" {
		s.Rows[0][1] = "examples"
	}
	for _, name := range []string{"train", "valid", "test"} {
		if split, exists := r.Splits[name]; exists {
			s.Rows = append(s.Rows, append([]string{name}, commas(split.Documents, split.Tokens)...))
		}
	}
	return s
}

func (r *Result) phraseCounts() section {
	p := r.Phrases
	return section{"Phrases from " + r.Model, [][]string{
		{"present", "absent", "papers with none", "papers cut off", "papers replaced"},
		commas(p.Present, p.Absent, p.PapersWithNone, p.PapersTruncated, p.PapersReplaced),
	}}
}

func (r *Result) validation() section {
	t := r.Training
	return section{"Validation (present phrases, times 100)", [][]string{
		{"papers", "F1@5", "F1@M", "default --top-k", "default --min-score"},
		{
			humanize.Comma(int64(t.ValidationPapers)), fmt.Sprintf("%.2f", 100*t.F1At5), fmt.Sprintf("%.2f", 100*t.F1AtM),
			fmt.Sprint(t.TopK), fmt.Sprintf("%.2f", t.MinScore),
		},
	}}
}

func commas(numbers ...int64) (cells []string) {
	for _, n := range numbers {
		cells = append(cells, humanize.Comma(n))
	}
	return cells
}

func (r *Result) records() section {
	n := r.Records
	s := section{"Records", [][]string{{"outcome", "records"}}}
	add := func(outcome string, count int64) { s.Rows = append(s.Rows, []string{outcome, humanize.Comma(count)}) }
	add("read", n.Read)
	add("kept", n.Kept)
	if n.Skipped > 0 {
		add("skipped as already done", n.Skipped)
	}
	reasons := slices.Sorted(maps.Keys(n.Rejected))
	slices.SortStableFunc(reasons, func(a, b string) int { return cmp.Compare(n.Rejected[b], n.Rejected[a]) })
	for _, reason := range reasons {
		add("rejected: "+reason, n.Rejected[reason])
	}
	return s
}

func (r *Result) scores() section {
	s := section{
		fmt.Sprintf("Scores times 100 (protocol %s, normaliser %s)", r.Protocol, r.Normaliser),
		[][]string{{"phrases", "F1@5", "F1@10", "F1@M", "F1@O", "MAP@M", "NDCG@M"}},
	}
	if len(r.Models) > 0 {
		s.Title += " of " + strings.Join(r.Models, " and ")
	}
	for _, group := range []string{"present", "absent", "all"} {
		at, row := r.Scores[group], []string{group}
		for _, v := range []float64{at["@5"].F1, at["@10"].F1, at["@M"].F1, at["@O"].F1, at["@M"].MAP, at["@M"].NDCG} {
			row = append(row, fmt.Sprintf("%.2f", 100*v))
		}
		s.Rows = append(s.Rows, row)
	}
	return s
}

func (r *Result) statistics() section {
	gold := r.Statistics
	return section{"Gold", [][]string{
		{"documents", "phrases a document", "% absent", "words a phrase"},
		{
			humanize.Comma(int64(gold.Documents)), fmt.Sprintf("%.2f", gold.KeyphrasesPerDocument),
			fmt.Sprintf("%.1f", gold.AbsentPercent), fmt.Sprintf("%.2f", gold.WordsPerKeyphrase),
		},
	}}
}

// folders sums the files by the first part of their path.
func (r *Result) folders() section {
	type sum struct{ files, rows, bytes int64 }
	sums := map[string]sum{}
	for _, f := range r.Files {
		top := strings.SplitAfter(f.Path, "/")[0]
		sums[top] = sum{sums[top].files + 1, sums[top].rows + f.Rows, sums[top].bytes + f.Bytes}
	}
	s := section{"Output", [][]string{{"path", "files", "rows", "size"}}}
	for _, top := range slices.Sorted(maps.Keys(sums)) {
		t := sums[top]
		s.Rows = append(s.Rows, slices.Concat([]string{top}, commas(t.files, t.rows), []string{humanize.Bytes(uint64(t.bytes))}))
	}
	return s
}

// Summary writes the closing summary: what went where.
func (r *Result) Summary(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	for _, s := range r.sections() {
		fmt.Fprintln(table, s.Title)
		for _, row := range s.Rows {
			if row != nil {
				fmt.Fprintln(table, "  "+strings.Join(row, "\t"))
			}
		}
		fmt.Fprintln(table)
	}
	for _, warning := range Warnings(r.Nightly) {
		fmt.Fprintln(table, warning)
	}
	outcome := "finished"
	if len(r.Problems) > 0 {
		outcome = "finished in part"
	}
	fmt.Fprintf(table, "%s %s in %.1f s.", r.Job, outcome, r.Seconds)
	if r.Output != "" {
		fmt.Fprintf(table, " See %s", vfs.Display(vfs.Join(r.Output, store.ReportFile)))
	}
	fmt.Fprintln(table)
	return table.Flush()
}
