package report

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"paperpipe/internal/storage/store"
	"paperpipe/sinks/report/internal/chart"
)

var phraseSample = budget{files: 4, rows: 40_000, run: 2500}

const maxPhrases = 20

type phraseRow struct {
	Phrase string `parquet:"phrase"`
	Stem   string `parquet:"stem"`
	RunID  string `parquet:"run_id"`
}

// latestDay parts the files of a table into those of the last day that has papers, and the rest.
// Days are the only periods that paths tell apart: a file may be rewritten or merged by a later run.
func (p *page) latestDay(table string) (day string, latest, earlier []store.File) {
	dayOf := func(f store.File) string { return strings.TrimPrefix(path.Base(path.Dir(f.Path)), "run_date=") }
	for _, f := range p.under("papers/") {
		day = max(day, dayOf(f))
	}
	for _, f := range p.under(table) {
		if dayOf(f) == day {
			latest = append(latest, f)
		} else {
			earlier = append(earlier, f)
		}
	}
	return day, latest, earlier
}

// A period is the phrases of some papers.
type period struct {
	sample[phraseRow]
	papers int64
	counts map[string]int64 // in the sample, by stem
}

func newPeriod(phrases sample[phraseRow], papers int64) period {
	counts := map[string]int64{}
	for _, row := range phrases.rows {
		counts[row.Stem]++
	}
	return period{phrases, papers, counts}
}

// periods parts the folder's phrases into the latest day's and the rest, or if there
// has been only one day, into this run's and the rest. It names the first.
func (p *page) periods() (name string, now, before period, err error) {
	day, latestFiles, earlierFiles := p.latestDay("keyphrases/")
	_, latestPapers, earlierPapers := p.latestDay("papers/")
	latest, err := takeSample[phraseRow](p, latestFiles, phraseSample)
	if err != nil {
		return "", now, before, err
	}
	earlier, err := takeSample[phraseRow](p, earlierFiles, phraseSample)
	papers := totalRows(latestPapers)
	if len(earlierPapers) > 0 || p.Records.Kept == 0 || p.Records.Kept >= papers {
		return day, newPeriod(latest, papers), newPeriod(earlier, totalRows(earlierPapers)), err
	}
	ours := sample[phraseRow]{total: p.Phrases.Present + p.Phrases.Absent}
	earlier.total = latest.total - ours.total
	for _, row := range latest.rows {
		if row.RunID == p.RunID {
			ours.rows = append(ours.rows, row)
		} else {
			earlier.rows = append(earlier.rows, row)
		}
	}
	return "this run", newPeriod(ours, p.Records.Kept), newPeriod(earlier, papers-p.Records.Kept), err
}

// papersWith estimates how many papers have a stem.
func (t period) papersWith(stem string) float64 { return float64(t.counts[stem]) * t.weight() }

func (t period) share(stem string) string { return percent(t.papersWith(stem), float64(t.papers)) }

// topPhrases shows the commonest phrases of the folder, and those that have lately become commoner.
func (p *page) topPhrases(c *chapter) error {
	name, now, before, err := p.periods()
	both := sample[phraseRow]{slices.Concat(now.rows, before.rows), now.total + before.total}
	if err != nil || len(both.rows) == 0 {
		return err
	}

	papers := map[string]float64{}
	for _, t := range []period{now, before} {
		for stem := range t.counts {
			papers[stem] += t.papersWith(stem)
		}
	}
	evidence := rising(now, before)
	top, risen := ranked(papers, maxPhrases), ranked(evidence, maxPhrases)
	spelt := spellings(both.rows, slices.Concat(top, risen))
	var bars []chart.Bar
	for _, stem := range top {
		figure := estimate(papers[stem], both.whole()) + " · " + percent(papers[stem], float64(now.papers+before.papers))
		bars = append(bars, chart.Bar{Label: spelt[stem], Figure: figure, Value: papers[stem], Tone: chart.Blue})
	}
	note := "Papers in the folder that have the phrase, in any spelling with its stem. " + both.describe("phrases")
	if err := c.addBars(panel{Title: "Top phrases", Note: note}, bars); err != nil {
		return err
	}

	about := panel{Title: "Rising phrases", Note: "These show once a later run adds papers to compare with the first."}
	bars = nil
	for _, stem := range risen {
		bar := chart.Bar{Label: spelt[stem], Figure: before.share(stem) + " → " + now.share(stem), Value: now.papersWith(stem), Tone: chart.Grey}
		if evidence[stem] >= clearEvidence {
			bar.Tone = chart.Orange
		}
		bars = append(bars, bar)
	}
	if len(before.rows) > 0 {
		about.Note = "None is clearly commoner in the papers of " + name + " than in the earlier ones."
		if len(bars) > 0 {
			about.Note = "Shares of the earlier papers and of those of " + name + ", with the surest rise first."
			about.Legend = []legend{{chart.Orange, "a clear rise"}, {chart.Grey, "may be chance"}}
		}
		about.Note += " " + before.describe("earlier phrases") + " " + now.describe("later ones")
	}
	return c.addBars(about, bars)
}

const (
	leastRise   = 2
	leastPapers = 3

	// G statistics that chance gives once in 100 times and once in 10,000. Among
	// thousands of phrases it does give the first, so only the second is clear.
	leastEvidence = 6.63
	clearEvidence = 15.13
)

// rising returns the evidence for each stem whose share of the papers has doubled.
func rising(now, before period) map[string]float64 {
	// The papers that each sample amounts to.
	n, m := float64(now.papers)/now.weight(), float64(before.papers)/before.weight()
	if len(now.rows) == 0 || len(before.rows) == 0 {
		return nil
	}
	evidence := map[string]float64{}
	for stem, count := range now.counts {
		a, b := float64(count), float64(before.counts[stem])
		g := 2 * a * math.Log(a/n*(n+m)/(a+b))
		if b > 0 {
			g += 2 * b * math.Log(b/m*(n+m)/(a+b))
		}
		if count >= leastPapers && a/n >= leastRise*b/m && g >= leastEvidence {
			evidence[stem] = g
		}
	}
	return evidence
}

// spellings returns the commonest spelling of each of some stems.
func spellings(rows []phraseRow, stems []string) map[string]string {
	seen := map[string]map[string]int64{}
	for _, stem := range stems {
		seen[stem] = map[string]int64{}
	}
	for _, row := range rows {
		if counts := seen[row.Stem]; counts != nil {
			counts[row.Phrase]++
		}
	}
	commonest := map[string]string{}
	for stem, counts := range seen {
		commonest[stem] = cmp.Or(ranked(counts, 1)...)
	}
	return commonest
}
