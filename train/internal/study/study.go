// Package study runs the cells of a study file, and makes its tables and figures.
//
//	check:   the file, its papers and its checkpoints -> all that is wrong or missing, at once
//	prepare: checkpoints and Python -> the user's cache; training papers -> subsets
//	cells:   prep -> train -> keyphrase, each a process with a folder named after all that it depends on
//	speed:   keyphrase again, one process at a time
//	tables:  the scores of documents -> means, bootstrap tests -> Parquet, Markdown, LaTeX, SVG
//
// Only the last phase writes through the store. The cells' folder may serve several studies at once.
package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"paperpipe/internal/run"
	"paperpipe/internal/run/metrics"
	"paperpipe/internal/score"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/vfs"
	"paperpipe/sinks/report"
	"paperpipe/train/internal/study/design"
)

// Options are study's settings; see the flags of the same names.
type Options struct {
	run.Options
	Study    *design.Study
	Problems design.Problems // of the file, to report with those of its inputs
	Self     string          // this program
	Build    string          // and its version

	Cells     string
	Only      []string
	NoRun     bool
	Jobs      int
	Device    string
	Processes int
	Python    string
	Runtime   string
	Protocol  score.Protocol
	GFLOPS    int
}

type job struct {
	Options
	log    *slog.Logger
	run    *run.Run // nil until the checks have passed, and in a dry run
	cells  []*cell
	of     map[*design.Cell]*cell
	failed sync.Map // the names of the steps that failed in this run, which it does not try twice
	inputs
}

func newJob(o Options) (*job, error) {
	j := &job{Options: o, log: o.Console.Logger(), of: map[*design.Cell]*cell{}}
	if j.Cells == "" && j.Output != "" {
		j.Cells = filepath.Join(j.Output, "cells")
	}
	if vfs.IsURL(j.Cells) {
		return nil, run.Usagef("--cells must be a folder: a study does not write to buckets")
	} else if j.Cells != "" {
		var err error
		if j.Cells, err = filepath.Abs(j.Cells); err != nil { // so that no path passes for a flag or a hub name
			return nil, err
		}
	}
	j.digests = store.LoadDigestCache(filepath.Join(j.Cells, digestsFile))
	for _, c := range o.Study.Cells {
		j.of[c] = &cell{Cell: c, status: metrics.CellPending}
		j.cells = append(j.cells, j.of[c])
	}
	j.choose()
	return j, nil
}

// choose marks the cells that --only names, and those that they need.
func (j *job) choose() {
	for _, pattern := range j.Only {
		matches := regexp.MustCompile("(?is)^" + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "")), `\*`, ".*") + "(/.*)?$").MatchString
		found := false
		for _, c := range j.cells {
			if matches(c.Name) {
				c.wanted, found = true, true
			}
		}
		if !found && len(j.Problems) == 0 {
			j.Problems = append(j.Problems, fmt.Sprintf("--only %.80q matches no cell; --dry-run without it lists them", pattern))
		}
	}
	for _, c := range slices.Backward(j.cells) {
		if c.wanted = !j.NoRun && (c.wanted || len(j.Only) == 0); c.wanted {
			for _, need := range c.Needs() {
				j.of[need].wanted = true
			}
		}
	}
}

// todo returns the cells that this run has to work on.
// A finished one is among them if a trial that it passed over is to be tried again, and so may yet win.
func (j *job) todo() (todo []*cell) {
	unsettled := map[*design.Cell]bool{}
	for _, c := range j.cells {
		unsettled[c.Cell] = slices.ContainsFunc(c.Needs(), func(need *design.Cell) bool {
			return unsettled[need] || need.Values != nil && j.of[need].status != metrics.CellDone
		})
		if c.wanted && (c.status != metrics.CellDone || unsettled[c.Cell]) {
			todo = append(todo, c)
		}
	}
	return todo
}

// Run runs study.
func Run(ctx context.Context, o Options) (*report.Result, error) {
	j, err := newJob(o)
	if err != nil {
		return nil, err
	}
	j.findInputs(ctx)
	missing := j.missingPapers()
	for ; j.NoRun && len(missing) > 0; missing = missing[1:] {
		j.log.Warn("the cells that read these papers count as not run: " + missing[0])
	}
	if len(j.Problems)+len(missing) == 0 {
		j.survey(ctx)
	}
	if err := j.refuse(ctx, slices.Concat(missing, j.missingModels())); err != nil {
		return nil, err
	}
	if j.run, err = run.Start(ctx, "study", o.Options); err != nil {
		return nil, err
	}
	defer j.run.Close()
	if err := j.saveDigests(); err != nil {
		return nil, err
	}
	if todo := j.todo(); len(todo) > 0 {
		j.log.Info("starting", "cells", len(todo), "of", len(j.cells), "at_once", min(j.Jobs, len(todo)), "in", j.Cells)
		for _, phase := range []func(context.Context, []*cell) error{j.prepare, j.runCells, j.runTimings} {
			if err := cmp.Or(phase(ctx, todo), context.Cause(ctx)); err != nil {
				return nil, err
			}
		}
	}
	return j.publish(ctx)
}

// refuse returns an error with the study's problems and these others, if there are any.
func (j *job) refuse(ctx context.Context, others []string) error {
	if all := slices.Concat(j.Problems, others); len(all) > 0 && ctx.Err() == nil {
		return run.UsageError{Err: all}
	}
	return context.Cause(ctx)
}

// survey finds what earlier runs have left of each cell.
func (j *job) survey(ctx context.Context) {
	for _, c := range j.cells {
		j.advance(ctx, c, look, allRepeats)
	}
}

var errPending = errors.New("it has not been run")
