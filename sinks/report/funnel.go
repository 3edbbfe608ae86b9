package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"paperpipe/internal/run/metrics"
	"paperpipe/internal/storage/table"
	"paperpipe/sinks/report/internal/chart"
)

// funnel shows what became of the records.
func (p *page) funnel(c *chapter) error {
	n := p.Records
	if p.Job == "eval" || p.Study != nil || p.Learning != nil && n.Read == n.Kept {
		return nil // none of them sifts records
	}
	left := n.Read
	bars := []chart.Bar{{Label: "read", Figure: humanize.Comma(n.Read), Value: float64(n.Read), Tone: chart.Blue}}
	lose := func(label string, count int64, tone chart.Tone) {
		left -= count
		bars = append(bars, chart.Bar{Label: "− " + label, Figure: countAndShare(count, n.Read), After: float64(left), Value: float64(count), Tone: tone})
	}
	for _, reason := range n.Reasons() {
		lose(reason, n.Rejected[reason], chart.Orange)
	}
	if n.Skipped > 0 {
		lose("already done", n.Skipped, chart.Grey)
	}
	bars = append(bars, chart.Bar{Label: "kept", Figure: countAndShare(n.Kept, n.Read), Value: float64(n.Kept), Tone: chart.Blue})
	if err := c.addBars(panel{Title: "From read to kept"}, bars); err != nil {
		return err
	}
	if len(p.Splits) > 0 {
		c.add(p.splits().panel())
	}
	if p.Phrases != nil && n.Kept > 0 {
		c.add(p.phraseCounts().turned().panel())
	}
	if p.Table != nil {
		c.add(tableSection(p.Table).panel())
	}
	breakDown(c, "input", "", p.ByInput, n.Reasons())
	breakDown(c, "field of study", "A record counts under the first field that it names. ", p.ByField, n.Reasons())
	return p.rejectExamples(c)
}

const maxShares = 25

// breakDown is the funnel as a table, with a row for each input or field.
func breakDown(c *chapter, by, note string, shares []metrics.Share, reasons []string) {
	if len(shares) < 2 {
		return
	}
	if len(shares) > maxShares {
		note += fmt.Sprintf("These %d of %d lose the most records; metrics.json has all.", maxShares, len(shares))
		shares = slices.SortedStableFunc(slices.Values(shares), func(a, b metrics.Share) int {
			return cmp.Compare(b.TotalRejected(), a.TotalRejected())
		})[:maxShares]
	}
	rows := [][]string{slices.Concat([]string{by, "read"}, reasons, []string{"kept"})}
	for _, s := range shares {
		row := []string{shorten(s.Name, 100), humanize.Comma(s.Read)}
		for _, reason := range reasons {
			row = append(row, humanize.Comma(s.Rejected[reason]))
		}
		rows = append(rows, append(row, countAndShare(s.Kept, s.Read)))
	}
	c.add(panel{Title: "Records by " + by, Note: strings.TrimSpace(note), Table: &grid{Rows: rows, Text: 1}, Wide: true})
}

const (
	examplesOfAReason = 3
	maxReasonsScanned = 1_000_000
)

var rejectFiles = budget{files: 12, rows: maxReasonsScanned}

// rejectExamples scans the reasons, rather than sampling rows, so that it finds the rare ones too.
func (p *page) rejectExamples(c *chapter) error {
	reasons := p.Records.Reasons()
	if len(reasons) == 0 {
		return nil
	}
	wanted := map[string]int64{}
	for _, reason := range reasons {
		wanted[reason] = min(examplesOfAReason, p.Records.Rejected[reason])
	}
	examples := map[string][]table.Reject{}
	for _, q := range rejectFiles.spread(p.under("rejects/")) {
		if len(wanted) == 0 {
			break
		}
		var spans []span
		err := p.scanColumn(q.File, "reason", func(row int64, reason []byte) bool {
			if wanted[string(reason)] > 0 {
				spans = append(spans, span{row, 1})
				if wanted[string(reason)]--; wanted[string(reason)] == 0 {
					delete(wanted, string(reason))
				}
			}
			return len(wanted) > 0 && row+1 < q.take
		})
		if err != nil {
			return err
		}
		rows, err := readSpans[table.Reject](p, q.File, spans)
		if err != nil {
			return err
		}
		for _, r := range rows {
			examples[r.Reason] = append(examples[r.Reason], r)
		}
	}

	rows := [][]string{{"reason", "where", "id", "detail"}}
	for _, reason := range reasons {
		for _, r := range examples[reason] {
			rows = append(rows, []string{reason, place(r.SourceFile, r.SourceLine), shorten(r.ID, 100), shorten(r.Detail, 300)})
		}
		if len(examples[reason]) == 0 {
			rows = append(rows, []string{reason, "", "", "None is in the part of rejects/ that was searched."})
		}
	}
	note := "A few of each reason. All of them are in rejects/."
	if p.Phrases != nil {
		note = "A few of each reason, from this run or earlier ones. All of them are in rejects/."
	}
	c.add(panel{Title: "Examples of rejects", Note: note, Table: &grid{Rows: rows, Text: 4}, Wide: true})
	return nil
}

func place(file string, line int64) string { return fmt.Sprintf("%s:%d", file, line) }
