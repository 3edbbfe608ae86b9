package report

import (
	"cmp"
	"fmt"
	"slices"

	"paperpipe/sinks/report/internal/chart"
)

// It covers the largest of the paper's test sets whole.
var scoreSample = budget{files: 1, rows: 25_000, run: 1000}

const maxWorst = 12

type scoreRow struct {
	ID          string  `parquet:"id"`
	SourceFile  string  `parquet:"source_file"`
	SourceLine  int64   `parquet:"source_line"`
	PresentGold int32   `parquet:"present_gold"`
	Gold        int32   `parquet:"all_gold"`
	Predictions int32   `parquet:"all_predictions"`
	Hits        int32   `parquet:"all_hits_at_m"`
	F1          float64 `parquet:"all_f1_at_m"`
}

func (p *page) worstDocuments(c *chapter) error {
	scored, err := takeSample[scoreRow](p, p.under("scores/"), scoreSample)
	if err != nil || p.Scores == nil || len(scored.rows) == 0 {
		return err
	}
	f1, predicted := make([]float64, len(scored.rows)), make([]float64, len(scored.rows))
	var missed, predictions, gold float64
	for i, d := range scored.rows {
		f1[i], predicted[i] = 100*d.F1, float64(d.Predictions)
		predictions, gold = predictions+predicted[i], gold+float64(d.Gold)
		if d.Hits == 0 {
			missed++
		}
	}
	basis, n := scored.describe("documents"), float64(len(f1))
	note := fmt.Sprintf("%s have no hit. %s", percent(missed, n), basis)
	if err := c.addHistogram(panel{Title: "F1@M by document", Note: note}, "F1@M of all phrases, times 100", f1, 10, 10); err != nil {
		return err
	}
	most := slices.Max(predicted)
	binWidth := max(1, chart.Step(max(1, most), 30))
	note = fmt.Sprintf("The mean is %.1f, against %.1f in the gold. %s", predictions/n, gold/n, basis)
	if err := c.addHistogram(panel{Title: "Predictions by document", Note: note}, "distinct phrases predicted", predicted, binWidth, int(max(10, most/binWidth+1))); err != nil {
		return err
	}

	// A document without gold cannot be got right. Of equals, the worse had more in its text to find.
	documents := slices.DeleteFunc(scored.rows, func(d scoreRow) bool { return d.Gold == 0 })
	slices.SortStableFunc(documents, func(a, b scoreRow) int {
		return cmp.Or(cmp.Compare(a.F1, b.F1), cmp.Compare(b.PresentGold, a.PresentGold), cmp.Compare(b.Gold, a.Gold))
	})
	rows := [][]string{{"where", "id", "gold", "of those, present", "predicted", "hits", "F1@M"}}
	for _, d := range documents[:min(maxWorst, len(documents))] {
		rows = append(rows, slices.Concat([]string{place(d.SourceFile, d.SourceLine), shorten(d.ID, 100)},
			commas(int64(d.Gold), int64(d.PresentGold), int64(d.Predictions), int64(d.Hits)), []string{fmt.Sprintf("%.1f", 100*d.F1)}))
	}
	c.add(panel{
		Title: "The lowest scores", Note: "Of equals, those with more gold phrases in their text come first. " + basis,
		Table: &grid{Rows: rows, Text: 2}, Wide: true,
	})
	return nil
}
