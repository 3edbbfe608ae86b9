package study

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"paperpipe/internal/run/metrics"
	"paperpipe/internal/run/progress"
	"paperpipe/train/internal/study/design"
)

// DryRun lists the cells, what they will cost and what is missing. It writes no file.
// Only a study that is wrong in itself is an error.
func DryRun(ctx context.Context, w io.Writer, o Options) error {
	j, err := newJob(o)
	if err != nil {
		return err
	}
	j.findInputs(ctx)
	if _, err := os.Stat(j.Cells); err == nil && len(j.Problems) == 0 { // or else no input need be hashed
		j.survey(ctx)
	}
	missing := slices.Concat(j.missingPapers(), j.missingModels())
	if len(j.Problems) > 0 || ctx.Err() != nil {
		return j.refuse(ctx, missing)
	}

	e := &estimator{job: j, ctx: ctx, amounts: map[*design.Papers]amount{}}
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	fmt.Fprintf(table, "%s\n  cell\tstatus\tCPU time left\tscored on\n", j.Study.Title)
	var total float64
	var guessed bool
	count := 0
	for _, c := range j.cells {
		if !c.wanted && !j.NoRun {
			continue
		}
		cost := "none"
		if count++; c.status != metrics.CellDone {
			seconds, rough := e.estimate(c)
			if cost, total, guessed = roughly(seconds), total+seconds, guessed || rough; rough {
				cost += " ?"
			}
		}
		fmt.Fprintf(table, "  %s\t%s\t%s\t%s\n", progress.Printable(c.Name), c.status, cost, c.uses())
	}
	fmt.Fprintf(table, "\nCells: %d, of which %d are to run, in about %s of one core at %d GFLOPS.\n", count, len(j.todo()), roughly(total), j.GFLOPS)
	fmt.Fprintln(table, "A weight counts 2 operations for each token that it reads, and 6 in training. Early stopping may cost less.")
	if guessed {
		fmt.Fprintln(table, "? marks a guess, for papers that are missing or a network whose shape could not be read.")
	}
	if len(missing) == 0 {
		fmt.Fprintln(table, "\nNo input is missing.")
	} else {
		fmt.Fprintf(table, "\nMissing inputs: %d\n  %s\n", len(missing), strings.Join(missing, "\n  "))
	}
	return table.Flush()
}

// uses words what the cell's model is for.
func (c *cell) uses() string {
	var uses []string
	for _, t := range c.Tests {
		uses = append(uses, t.Name)
	}
	switch {
	case c.Values != nil:
		return "validation " + c.System.Choose.String()
	case len(c.Timings) > 0:
		uses = append(uses, fmt.Sprintf("%d timings", len(c.Timings)))
	case len(uses) == 0:
		return "nothing: others start from it"
	}
	return strings.Join(uses, ", ")
}

// roughly spells a time with no more digits than an estimate deserves.
func roughly(seconds float64) string {
	switch {
	case seconds < 100:
		return fmt.Sprintf("%.0f s", seconds)
	case seconds < 600:
		return fmt.Sprintf("%.1f min", seconds/60)
	case seconds < 5*3600:
		return fmt.Sprintf("%.0f min", seconds/60)
	case seconds < 100*3600:
		return fmt.Sprintf("%.0f h", seconds/3600)
	}
	return humanize.Comma(int64(seconds/(24*3600)+0.5)) + " days"
}
