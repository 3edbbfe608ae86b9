package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"paperpipe/internal/score/published"
	"paperpipe/sinks/report/internal/chart"
)

// scoring shows the scores, beside the paper's if the gold is one of its test sets.
func (p *page) scoring(c *chapter) error {
	if p.Scores == nil {
		return nil
	}
	ours := p.scores().panel()
	ours.Title, ours.Note, ours.Wide = "This run", ours.Title+".", true
	c.add(ours)
	for _, s := range p.subsetScores() {
		subsets := s.panel()
		subsets.Wide = true
		c.add(subsets)
	}
	if p.Statistics == nil {
		return nil
	}
	gold := published.Gold{Statistics: *p.Statistics, Protocol: p.Protocol, Normaliser: p.Normaliser}
	// Only the scores' own table names the gold's files: a job's inputs may be others.
	if files := p.under("scores/"); len(files) > 0 {
		type fileRow struct {
			Name string `parquet:"source_file"`
		}
		named, err := takeSample[fileRow](p, files, budget{files: 1, rows: 100, run: 5})
		if err != nil {
			return err
		}
		for _, row := range named.rows {
			gold.Files = append(gold.Files, row.Name)
		}
	}
	match, found := published.Recognise(gold)
	if p.Job == "train" {
		match, found = published.Match{}, false // it scores its validation papers, which may look just like a test set
	}
	c.add(testSet(gold, match, found))
	if !found {
		c.add(orientation())
		return nil
	}
	results := append(match.Results(), p.asPublished())
	for _, group := range []string{"present", "absent"} {
		for _, at := range []string{"@5", "@M"} {
			about := panel{Title: fmt.Sprintf("%s%s F1%s on %s", strings.ToUpper(group[:1]), group[1:], at, match.Name)}
			if err := c.addBars(about, ranking(results, group, at)); err != nil {
				return err
			}
		}
	}
	c.add(allResults(match.TestSet, results))
	return nil
}

const thisRun = "This run"

func (p *page) asPublished() published.Result {
	ours := published.Result{Method: thisRun, F1: map[string]map[string]float64{}}
	for _, group := range []string{"present", "absent"} {
		ours.F1[group] = map[string]float64{"@5": 100 * p.Scores[group]["@5"].F1, "@M": 100 * p.Scores[group]["@M"].F1}
	}
	return ours
}

// testSet says which of the paper's sets the gold is, and how it differs.
func testSet(gold published.Gold, match published.Match, found bool) panel {
	rows := [][]string{{"gold", "documents", "phrases a document", "% absent", "words a phrase"}, {
		thisRun, humanize.Comma(int64(gold.Documents)), fmt.Sprintf("%.2f", gold.KeyphrasesPerDocument),
		fmt.Sprintf("%.1f", gold.AbsentPercent), fmt.Sprintf("%.2f", gold.WordsPerKeyphrase),
	}}
	for _, s := range published.TestSets {
		if !found || s.Name == match.Name {
			rows = append(rows, []string{
				s.Name + " in the paper", humanize.Comma(int64(s.Documents)), fmt.Sprintf("%.1f", s.KeyphrasesPerDocument),
				fmt.Sprintf("%.1f", s.AbsentPercent), fmt.Sprintf("%.1f", s.WordsPerKeyphrase),
			})
		}
	}
	about := panel{Table: &grid{Rows: rows, Text: 1, Ours: 1}, Wide: true, Points: match.Differences}
	switch {
	case !found:
		about.Title = "The gold is none of the paper's test sets"
		about.Note = "Scores depend much on the data, so these cannot be compared with the paper's. Its sets are those of its Table 6."
	case len(match.Differences) == 0:
		about.Title = "The gold is " + match.Name
		about.Note = "Recognised by " + match.Evidence + ". It agrees with the paper's Table 6, so the scores can be compared."
	default:
		about.Title = "The gold looks like " + match.Name + ", but not as the paper scored it"
		about.Note = "Recognised by " + match.Evidence + ". The comparison below is only a guide."
	}
	return about
}

// landmarks are the methods that the charts show: the best known of each family.
var landmarks = []string{
	"YAKE", "MultipartiteRank", "SIFRank+", "SciBERT+CRF", "CatSeq", "SetTrans", "BART-base", "T5-base", "KeyBART", "SciBART-base",
}

func ranking(results []published.Result, group, at string) (bars []chart.Bar) {
	for _, r := range results {
		f1, reported := r.F1[group][at]
		bar := chart.Bar{Label: r.Method, Figure: fmt.Sprintf("%.1f", f1), Value: f1, Tone: chart.Grey}
		if r.Method == thisRun {
			bar.Tone = chart.Blue
		} else if !reported || !slices.Contains(landmarks, r.Method) {
			continue
		}
		bars = append(bars, bar)
	}
	slices.SortStableFunc(bars, func(a, b chart.Bar) int { return cmp.Compare(b.Value, a.Value) })
	return bars
}

func f1Cell(r published.Result, group, at string) string {
	if f1, reported := r.F1[group][at]; reported {
		return fmt.Sprintf("%.1f", f1)
	}
	return "–"
}

func allResults(set published.TestSet, results []published.Result) panel {
	slices.SortStableFunc(results, func(a, b published.Result) int { return cmp.Compare(b.F1["present"]["@5"], a.F1["present"]["@5"]) })
	table := &grid{Rows: [][]string{{"method", "family", "size", "present F1@5", "present F1@M", "absent F1@5", "absent F1@M"}}, Text: 2}
	for _, r := range results {
		if r.Method == thisRun {
			table.Ours = len(table.Rows)
		}
		table.Rows = append(table.Rows, []string{
			r.Method, string(r.Family), r.Size,
			f1Cell(r, "present", "@5"), f1Cell(r, "present", "@M"), f1Cell(r, "absent", "@5"), f1Cell(r, "absent", "@M"),
		})
	}
	return panel{
		Title: fmt.Sprintf("Every method on %s, from the paper's %s", set.Name, set.Tables()), Table: table, Wide: true, Folded: true,
		Note: "Wu, Ahmad and Chang, “Pre-trained Language Models for Keyphrase Generation: A Thorough Empirical Study”.",
	}
}

// orientation shows what scores are usual, for gold that the paper does not have.
func orientation() panel {
	rows := [][]string{{"method"}}
	for _, method := range landmarks {
		rows = append(rows, []string{method})
	}
	for _, set := range published.TestSets {
		rows[0] = append(rows[0], set.Name)
		results := set.Results()
		for i, method := range landmarks {
			cell := "–"
			if j := slices.IndexFunc(results, func(r published.Result) bool { return r.Method == method }); j >= 0 {
				cell = f1Cell(results[j], "present", "@5") + " / " + f1Cell(results[j], "absent", "@5")
			}
			rows[i+1] = append(rows[i+1], cell)
		}
	}
	return panel{
		Title: "What the paper reports on its own sets", Note: "Present / absent F1@5, from its Tables 9 to 12.",
		Table: &grid{Rows: rows, Text: 1}, Wide: true,
	}
}
