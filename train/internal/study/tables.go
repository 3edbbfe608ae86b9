package study

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"paperpipe/internal/run/metrics"
	"paperpipe/internal/score"
	"paperpipe/internal/score/published"
	"paperpipe/train/internal/study/design"
)

const significance = 0.05

// scoreTable is a table of F1 scores in the making. A curve has one too.
type scoreTable struct {
	*results
	*design.View
	sets  map[*design.TestSet]published.Match // of those that are the paper's
	notes map[string]bool                     // the marks that have been used
}

func (r *results) newScoreTable(v *design.View) *scoreTable {
	t := &scoreTable{results: r, View: v, sets: map[*design.TestSet]published.Match{}, notes: map[string]bool{}}
	for _, test := range v.Tests {
		if m, found := r.match(test); found {
			t.sets[test] = m
		}
	}
	return t
}

// best returns a column's highest row, or nil. Of equals it takes the first.
func (t *scoreTable) best(test *design.TestSet, m design.Measure) (best *design.Row) {
	for _, row := range t.Rows {
		if r := t.of(row, test, m); r.known() && (best == nil || r.mean > t.of(best, test, m).mean) {
			best = row
		}
	}
	return best
}

// reference returns the row that another is tested against, or nil.
func (t *scoreTable) reference(row *design.Row, test *design.TestSet, m design.Measure) (reference *design.Row) {
	if t.Against == nil {
		return t.best(test, m)
	}
	for _, other := range t.Rows { // at the same size, or else at its largest
		if other.System == t.Against && (reference == nil || reference.Size.Papers != row.Size.Papers) {
			reference = other
		}
	}
	if reference == nil || !t.of(reference, test, m).known() {
		return nil
	}
	return reference
}

func (t *scoreTable) difference(row, from *design.Row, test *design.TestSet, m design.Measure) score.Bootstrap {
	return t.of(row, test, m).bootstrap.Minus(t.of(from, test, m).bootstrap)
}

// sheet lays entries out: a block for each group of phrases, and a column for each test set and cut-off.
func (t *scoreTable) sheet(withPaper bool, entry func(*design.Row, *design.TestSet, design.Measure) metrics.Entry) metrics.Sheet {
	s := metrics.Sheet{Name: t.Name, Title: t.Title, Columns: []metrics.Column{{Name: "System"}}}
	if withPaper {
		s.Columns = append(s.Columns, metrics.Column{Name: "In brackets, the paper's"})
	}
	s.Text = len(s.Columns)
	for _, test := range t.Tests {
		name := test.Name
		if withPaper && len(t.sets[test].Differences) > 0 {
			name += "*"
		}
		for _, at := range t.CutOffs {
			s.Columns = append(s.Columns, metrics.Column{Group: name, Name: "F1" + at})
		}
	}
	for _, phrases := range t.Phrases {
		if phrases != t.Phrases[0] && t.allZero(phrases) {
			continue
		}
		block := metrics.Block{Title: strings.ToUpper(phrases[:1]) + phrases[1:] + " phrases"}
		for _, row := range t.Rows {
			entries := []metrics.Entry{metrics.Plain(row.Label)}
			if method := row.System.Paper; withPaper && method != nil {
				entries = append(entries, metrics.Plain(strings.TrimSuffix(method.Name+", "+method.Size, ", ")))
			} else if withPaper {
				entries = append(entries, nil)
			}
			for _, test := range t.Tests {
				for _, at := range t.CutOffs {
					entries = append(entries, entry(row, test, design.Measure{Phrases: phrases, At: at}))
				}
			}
			block.Rows = append(block.Rows, entries)
		}
		s.Blocks = append(s.Blocks, block)
	}
	return s
}

// allZero reports whether a block would have nothing but zeros, as that of absent phrases has for extractors.
func (t *scoreTable) allZero(phrases string) bool {
	for _, row := range t.Rows {
		for _, test := range t.Tests {
			for _, at := range t.CutOffs {
				m := design.Measure{Phrases: phrases, At: at}
				if _, published := publishedF1(t.View, row, t.sets[test], m); published || !t.of(row, test, m).known() || t.of(row, test, m).mean > 0 {
					return false
				}
			}
		}
	}
	return true
}

// scores is the table itself.
func (t *scoreTable) scores() metrics.Sheet {
	withPaper := false
	for _, row := range t.Rows {
		for _, test := range t.Tests {
			withPaper = withPaper || slices.ContainsFunc(measures(t.View), func(m design.Measure) bool {
				_, found := publishedF1(t.View, row, t.sets[test], m)
				return found
			})
		}
	}
	s := t.sheet(withPaper, t.scoreEntry)
	reference := "the best"
	if t.Against != nil {
		reference = t.Against.Name
	}
	legend := []string{"F1 times 100; the best of each column is bold."}
	for _, mark := range [][2]string{
		{"±", "After ± comes the standard deviation over seeds."},
		{"†", fmt.Sprintf("† A paired bootstrap test over the documents cannot tell it from %s (p is %.2f or more).", reference, significance)},
		{"‡", "‡ Some of its seeds have failed or have not been run."},
		{"–", "– Not run."},
		{"(", "In brackets is the paper's figure, for its own model and training data."},
	} {
		if t.notes[mark[0]] {
			legend = append(legend, mark[1])
		}
	}
	for _, phrases := range t.Phrases[1:] {
		if t.allZero(phrases) {
			legend = append(legend, fmt.Sprintf("Every score of %s phrases is 0.", phrases))
		}
	}
	s.Notes = slices.DeleteFunc([]string{t.Note, strings.Join(legend, " ")}, func(note string) bool { return note == "" })
	for _, test := range t.Tests {
		if m := t.sets[test]; withPaper && len(m.Differences) > 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("* Our %s is not the paper's whole set as it was scored there. %s", test.Name, m.Differences[0]))
		}
	}
	return s
}

func (t *scoreTable) scoreEntry(row *design.Row, test *design.TestSet, m design.Measure) metrics.Entry {
	r, after := t.of(row, test, m), ""
	mark := func(mark, text string) { t.notes[mark], after = true, after+text }
	var figure metrics.Span
	switch {
	case r.known():
		figure = metrics.Span{Text: fmt.Sprintf("%.1f", 100*r.mean), Bold: r.mean > 0 && r.mean == t.of(t.best(test, m), test, m).mean}
		if len(r.seeds) > 1 {
			mark("±", fmt.Sprintf(" ± %.1f", 100*r.spread))
		}
		// Where nothing scores, as with extractors' absent phrases, there is nothing to tell apart.
		if from := t.reference(row, test, m); from != nil && from != row && r.mean+t.of(from, test, m).mean > 0 && t.difference(row, from, test, m).P() >= significance {
			mark("†", "†")
		}
		if len(r.seeds) < r.wanted {
			mark("‡", "‡")
		}
	case r.failed:
		figure.Text = "failed"
	default:
		mark("–", "–")
	}
	if f1, found := publishedF1(t.View, row, t.sets[test], m); found {
		mark("(", fmt.Sprintf(" (%.1f)", f1))
	}
	return slices.DeleteFunc(metrics.Entry{figure, {Text: after}}, func(s metrics.Span) bool { return s.Text == "" })
}

// tests is the table of each row's difference from its reference.
func (t *scoreTable) tests() metrics.Sheet {
	s := t.sheet(false, func(row *design.Row, test *design.TestSet, m design.Measure) metrics.Entry {
		from := t.reference(row, test, m)
		switch {
		case from == nil || !t.of(row, test, m).known():
			return metrics.Plain("–")
		case from == row:
			return metrics.Plain("reference")
		}
		d := t.difference(row, from, test, m)
		p := fmt.Sprintf("p = %.3f", d.P())
		if d.P() < 0.0005 {
			p = "p < 0.001"
		}
		return metrics.Plain(fmt.Sprintf("%s (%s)", strings.Replace(fmt.Sprintf("%+.1f", 100*d.F1), "-", "−", 1), p))
	})
	s.Name, s.Title, s.Detail = s.Name+".tests", s.Title+": paired bootstrap tests", true
	s.Notes = []string{fmt.Sprintf("The difference in F1 from the column's reference, times 100, and its two-sided p-value over %s resamples of the documents. "+
		"Nothing is corrected for the number of tests.", humanize.Comma(score.Resamples))}
	return s
}

// bars draws the table's first test set, by its first measure.
func (t *scoreTable) bars() (plots []metrics.Plot) {
	test, m := t.Tests[0], measures(t.View)[0]
	p := metrics.Plot{Name: t.Name, Sheet: t.Name, Title: fmt.Sprintf("%s, %s", test.Name, m)}
	if len(t.sets[test].Differences) > 0 {
		p.Title = fmt.Sprintf("%s (not the paper's whole set), %s", test.Name, m)
	}
	for _, row := range t.Rows {
		r := t.of(row, test, m)
		if !r.known() {
			continue
		}
		bar := metrics.Bar{Label: row.Label, Figure: meanFigure(100*r.mean, 100*r.spread, len(r.seeds), 1), Value: 100 * r.mean}
		if f1, found := publishedF1(t.View, row, t.sets[test], m); found {
			bar.Published, bar.Figure, p.Note = f1, fmt.Sprintf("%s (paper %.1f)", bar.Figure, f1), "An orange notch marks the paper's figure."
		}
		p.Bars = append(p.Bars, bar)
	}
	if slices.SortStableFunc(p.Bars, func(a, b metrics.Bar) int { return cmp.Compare(b.Value, a.Value) }); len(p.Bars) == 0 {
		return nil
	}
	return []metrics.Plot{p}
}

func meanFigure(mean, spread float64, n, decimals int) string {
	if n < 2 {
		return fmt.Sprintf("%.*f", decimals, mean)
	}
	return fmt.Sprintf("%.*f ± %.*f", decimals, mean, decimals, spread)
}

// searches is the table of every trial, or nil if there is none.
func (r *results) searches() []metrics.Sheet {
	s := metrics.Sheet{
		Name: "search.trials", Title: "Searches", Text: 2, Columns: []metrics.Column{{Name: "Trial"}, {Name: "Chosen by"}, {Name: "On validation papers"}},
		Notes: []string{"The chosen trial of each search is bold. F1 is times 100."},
	}
	shown := map[*design.Cell]bool{}
	for _, c := range r.cells {
		if c.Trials == nil || shown[c.Trials[0]] {
			continue
		}
		shown[c.Trials[0]] = true
		best, _ := r.bestTrial(c)
		var block metrics.Block
		for _, t := range c.Trials {
			trial, figure := r.job.of[t], "–"
			switch {
			case trial.status == metrics.CellFailed:
				figure = "failed"
			case trial.validation != nil && c.System.Choose.Loss:
				figure = fmt.Sprintf("%.4f", *trial.validation)
			case trial.validation != nil:
				figure = fmt.Sprintf("%.2f", 100**trial.validation)
			}
			block.Rows = append(block.Rows, []metrics.Entry{metrics.Plain(t.Name), metrics.Plain(c.System.Choose.String()), {{Text: figure, Bold: trial == best}}})
		}
		s.Blocks = append(s.Blocks, block)
	}
	if len(s.Blocks) == 0 {
		return nil
	}
	s.Detail = true
	return []metrics.Sheet{s}
}
