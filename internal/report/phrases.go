package report

import (
	"cmp"
	"math"
	"path"
	"slices"

	"paperpipe/internal/report/chart"
	"paperpipe/internal/store"
)

var phraseSample = budget{files: 4, rows: 40_000, run: 2500}

const maxPhrases = 20

type phraseRow struct {
	Phrase string `parquet:"phrase"`
	Stem   string `parquet:"stem"`
}

// latestRun parts the files of a table into those of the last run that added any, and the rest.
// A part is named after its run, whose id starts with the time.
func (p *page) latestRun(table string) (latest, earlier []store.File) {
	files := p.under(table)
	run := func(f store.File) string {
		name := path.Base(f.Path)
		return name[:max(0, len(name)-len("-00000.parquet"))]
	}
	newest := ""
	for _, f := range p.under("papers/") {
		if newest = max(newest, run(f)); run(f) == p.RunID {
			newest = p.RunID // two runs may start in one second
			break
		}
	}
	for _, f := range files {
		if run(f) == newest {
			latest = append(latest, f)
		} else {
			earlier = append(earlier, f)
		}
	}
	return latest, earlier
}

// A period is the phrases of some papers.
type period struct {
	sample[phraseRow]
	papers int64
	counts map[string]int64 // in the sample, by stem
}

func (p *page) period(phrases, papers []store.File) (period, error) {
	s, err := takeSample[phraseRow](p, phrases, phraseSample)
	counts := map[string]int64{}
	for _, row := range s.rows {
		counts[row.Stem]++
	}
	return period{s, totalRows(papers), counts}, err
}

// papersWith estimates how many papers have a stem.
func (t period) papersWith(stem string) float64 { return float64(t.counts[stem]) * t.weight() }

func (t period) share(stem string) string { return percent(t.papersWith(stem), float64(t.papers)) }

// topPhrases shows the commonest phrases of the folder, and those that the latest run made commoner.
func (p *page) topPhrases(c *chapter) error {
	latestPhrases, earlierPhrases := p.latestRun("keyphrases/")
	latestPapers, earlierPapers := p.latestRun("papers/")
	now, err := p.period(latestPhrases, latestPapers)
	if err != nil {
		return err
	}
	before, err := p.period(earlierPhrases, earlierPapers)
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
	top, risen := ranked(papers, maxPhrases), rising(now, before)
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

	about := panel{Title: "Rising phrases", Note: "The folder has no earlier run's phrases to compare the latest with."}
	bars = nil
	for _, stem := range risen {
		bars = append(bars, chart.Bar{Label: spelt[stem], Figure: before.share(stem) + " → " + now.share(stem), Value: now.papersWith(stem), Tone: chart.Orange})
	}
	if len(before.rows) > 0 {
		about.Note = "None is clearly commoner in the latest run's papers than in the earlier ones."
		if len(bars) > 0 {
			about.Note = "Shares of the earlier papers and of the latest run's, with the surest rise first."
		}
		about.Note += " " + before.describe("earlier phrases") + " " + now.describe("of the latest run")
	}
	return c.addBars(about, bars)
}

// A phrase rises if its share has doubled, and chance would explain that less than once in 10,000 times.
const (
	leastRise     = 2
	leastEvidence = 15.13 // as a G statistic, with one degree of freedom
	leastPapers   = 3
)

func rising(now, before period) []string {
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
	return ranked(evidence, maxPhrases)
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
