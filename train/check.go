package train

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"paperpipe/internal/model/ort"
	"paperpipe/internal/run"
	"paperpipe/internal/run/progress"
	"paperpipe/jobs"
	"paperpipe/train/internal/trainer"
)

// CheckOptions are the settings of Check; see the flags of the same names.
type CheckOptions struct {
	Device, Python, Runtime string
	Console                 *progress.Console
}

// checker holds what the checks share.
type checker struct {
	CheckOptions
	dir            string
	session        *trainer.Session
	report         io.Writer
	checks, failed int
}

// Check trains and serves every family of models on the device, compares with the CPU, and measures speed.
// It writes a Markdown table, a row as each check ends, and goes on past a failure. If any check
// failed it returns an error, and keeps its files.
func Check(ctx context.Context, o CheckOptions, report io.Writer) error {
	dir, err := os.MkdirTemp("", "pipeline-check-")
	if err != nil {
		return err
	}
	c := &checker{CheckOptions: o, report: report}
	if c.dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	fmt.Fprint(report, "| Check | Result | Seconds | Found |\n|---|---|---|---|\n")
	if c.check(ctx, "set-up", c.setUp) {
		c.checkFamilies(ctx)
		c.checkSpeed(ctx)
	}
	if c.session != nil {
		c.session.Close()
	}
	if c.failed > 0 && ctx.Err() == nil {
		return fmt.Errorf("%d of %d checks failed; their files and the trainer's log are in %s", c.failed, c.checks, c.dir)
	}
	return cmp.Or(context.Cause(ctx), os.RemoveAll(c.dir))
}

// check runs one check, and reports what it found.
func (c *checker) check(ctx context.Context, name string, do func(context.Context) (found string, err error)) bool {
	if ctx.Err() != nil {
		return false
	}
	began, result := time.Now(), "passed"
	found, err := do(ctx)
	if c.checks++; err != nil {
		c.failed, result, found = c.failed+1, "FAILED", err.Error()
	}
	cell := strings.ReplaceAll(strings.Join(strings.Fields(found), " "), "|", `\|`)
	fmt.Fprintf(c.report, "| %s | %s | %.1f | %s |\n", name, result, time.Since(began).Seconds(), progress.Printable(cell))
	return err == nil
}

func (c *checker) onGPU() bool { return c.Device == string(ort.CUDA) }

func (c *checker) path(name string) string { return filepath.Join(c.dir, name) }

// setUp finds Python, and has it name the device. ONNX Runtime is left to the checks that need it.
func (c *checker) setUp(ctx context.Context) (found string, err error) {
	if c.Python, err = trainer.Python(ctx, c.Python, c.Device, c.Console.Logger()); err != nil {
		return "", err
	}
	c.session = &trainer.Session{Python: c.Python, Dir: c.dir}
	err = c.session.Do(ctx, "describe", map[string]string{"device": c.Device}, func(e trainer.Event) { found = cmp.Or(e.Device, found) })
	if err != nil {
		return "", err
	}
	return found, c.makeCorpus(ctx, "easy", easyPapers(240, 1), 200)
}

func (c *checker) common(input, output string, workers int) run.Options {
	return run.Options{
		Inputs: []string{c.path(input)}, Output: c.path(output), Workers: workers, Memory: 1 << 30, Console: progress.New(io.Discard, true),
	}
}

// makeCorpus writes NAME.jsonl, and prep's output for it in NAME.
func (c *checker) makeCorpus(ctx context.Context, name string, papers []labelledPaper, vocabulary int) error {
	if err := writePapers(c.path(name+".jsonl"), papers); err != nil {
		return err
	}
	_, err := jobs.Prep(run.WithOptions(ctx, c.common(name+".jsonl", name, runtime.GOMAXPROCS(0))), jobs.PrepOptions{Language: "any", VocabSize: vocabulary})
	return err
}

// training returns the options that train a recipe on a corpus, from random weights.
func (c *checker) training(recipe, corpus, output string, settings ...string) Options {
	o := Options{
		Options: c.common(corpus+".jsonl", output, 1), Machines: trainer.Machines{Device: c.Device, Processes: 1, Nodes: 1},
		Python: c.Python, session: c.session,
	}
	own := []string{"base=", "score_papers=0", "valid_rows=16"}
	switch r, _ := (trainer.Choice{Recipe: recipe}).Resolve(); r.Family {
	case trainer.Pretrain:
		o.Inputs = []string{c.path(corpus)}
	case trainer.Copy:
	default:
		own = append(own, "tokenizer="+c.path(corpus))
	}
	o.Choice = trainer.Choice{Recipe: recipe, Set: slices.Concat(own, settings)}
	return o
}
