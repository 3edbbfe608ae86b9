package nightly

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/storage/table"
	"paperpipe/paper"
	"paperpipe/sinks/report"
	"paperpipe/stages/keyphrase"
)

// Run is jobs.Keyphrase; see wiring_test.go.
var Run func(context.Context, Options) (*report.Result, error)

func TestMain(m *testing.M) {
	if slices.Contains(os.Args, "serve") {
		_ = serve(context.Background(), os.Stdin, os.Stdout, poisoned)
		return
	}
	goleak.VerifyTestMain(m)
}

// hook makes the model call a function first.
func hook(before func(context.Context, []paper.Paper) error) func(predictFunc) predictFunc {
	return func(predict predictFunc) predictFunc {
		return func(ctx context.Context, b paper.Batch) (keyphrase.Batch, error) {
			if err := before(ctx, b.Papers); err != nil {
				return keyphrase.Batch{}, err
			}
			return predict(ctx, b)
		}
	}
}

var poisoned = hook(func(_ context.Context, papers []paper.Paper) error {
	for _, p := range papers {
		switch p.Title {
		case "error":
			return errors.New("poison")
		case "panic":
			panic("poison")
		case "exit":
			os.Exit(9)
		}
	}
	return nil
})

// interrupted runs until some batches, each a unit, are done.
func interrupted(t *testing.T, o Options, batches int64) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var calls atomic.Int64
	o.wrap = hook(func(context.Context, []paper.Paper) error {
		if calls.Add(1) > batches {
			cancel()
		}
		return nil
	})
	if _, err := Run(ctx, o); !errors.Is(err, context.Canceled) {
		t.Fatalf("the interrupted run gives %v", err)
	}
}

func statuses(t *testing.T, dir string) string {
	var all []string
	for _, r := range jt.Rows[table.Run](t, dir, table.RunsFile) {
		all = append(all, r.Status)
	}
	return strings.Join(all, " ")
}

func TestPoisonIsRejectedAndNotTriedAgain(t *testing.T) {
	papers := jt.Papers("p", 10)
	papers[3]["title"], papers[7]["title"] = "error", "panic"
	o := fullSize(t, drop(t, t.TempDir(), "in.jsonl", papers...))
	o.wrap = poisoned
	if r := runJob(t, o); counts(r) != "read 10 kept 8 skipped 0 rejected map[model_failed:2]" || len(r.Problems) > 0 {
		t.Errorf("%s, %q", counts(r), r.Problems)
	}
	o.wrap = nil
	if got := counts(runJob(t, o)); got != "read 10 kept 0 skipped 8 rejected map[model_failed:2]" || jt.Rejects(t, o.Output)["in.jsonl:8"].ID != "p7" {
		t.Errorf("%s, %v", got, jt.Rejects(t, o.Output))
	}
	other := o
	other.Output, other.TopK = filepath.Join(t.TempDir(), "copy"), new(2)
	jt.Must(t, os.CopyFS(other.Output, os.DirFS(o.Output)))
	jt.Must(t, os.Remove(filepath.Join(o.Output, quarantineFile)))
	for name, o := range map[string]Options{"another model": other, "no quarantine": o} {
		if got := counts(runJob(t, o)); got != "read 10 kept 2 skipped 8 rejected map[]" || len(jt.Rejects(t, o.Output)) > 0 {
			t.Errorf("with %s: %s", name, got)
		}
	}
}

func TestPoisonInATestSetScoresNothing(t *testing.T) {
	o := fullSize(t, drop(t, t.TempDir(), "in.jsonl",
		jt.Record{"id": 1, "title": "error", "abstract": "River ice.", "keywords": "river ice"},
		jt.Record{"id": 2, "title": "", "abstract": "River ice.", "keywords": "river ice"}))
	o.wrap = poisoned
	if r := runJob(t, o); r.Statistics.Documents != 2 || r.Scores["present"]["@M"].Recall != 0.5 {
		t.Errorf("%+v", r.Scores["present"])
	}
}

func TestABrokenModelRejectsNothing(t *testing.T) {
	o := fullSize(t, drop(t, t.TempDir(), "in.jsonl", jt.Papers("p", 3)...))
	o.wrap = hook(func(context.Context, []paper.Paper) error { return errors.New("the device is gone") })
	if _, err := Run(t.Context(), o); err == nil || !strings.Contains(err.Error(), "the device is gone") {
		t.Errorf("error %v", err)
	}
	if o.wrap = nil; runJob(t, o).Records.Kept != 3 || statuses(t, o.Output) != "failed ok" {
		t.Errorf("runs: %s", statuses(t, o.Output))
	}
}

func TestAPaperThatEndsTheProcessCostsOneRun(t *testing.T) {
	papers := jt.Papers("p", 6)
	papers[2]["title"] = "exit"
	o := fullSize(t, drop(t, t.TempDir(), "in.jsonl", papers...))
	// A copy taken while the model runs is what a dead process leaves.
	left := filepath.Join(t.TempDir(), "left")
	o.wrap = hook(func(context.Context, []paper.Paper) error { return os.CopyFS(left, os.DirFS(o.Output)) })
	runJob(t, o)
	want := currentRows(t, o.Output)
	delete(want, "p2")

	o.Output, o.wrap, o.Helper = left, nil, []string{os.Args[0], "serve"}
	if got := counts(runJob(t, o)); got != "read 6 kept 5 skipped 0 rejected map[model_failed:1]" ||
		statuses(t, left) != "killed ok" || !maps.Equal(currentRows(t, left), want) {
		t.Errorf("%s; runs: %s; or the tables differ", got, statuses(t, left))
	}
}

func TestDeadlineCommitsWhatIsDone(t *testing.T) {
	o := fullSize(t, drop(t, t.TempDir(), "in.jsonl", jt.Papers("p", batchSize+5)...))
	o.Deadline = time.Now()
	if r := runJob(t, o); len(r.Problems) != 1 || r.Records.Read != 0 || r.Backlog != nil {
		t.Errorf("a deadline that has passed: %s, %q", counts(r), r.Problems)
	}
	o.SegmentRecords = 1
	for wait := 500 * time.Millisecond; ; wait *= 2 { // until this machine gets through a batch in time
		o.Deadline = time.Now().Add(wait)
		o.wrap = hook(func(ctx context.Context, papers []paper.Paper) error {
			if len(papers) < batchSize {
				<-ctx.Done()
			}
			return nil
		})
		if r := runJob(t, o); r.Records.Kept > 0 {
			if counts(r) != "read 128 kept 128 skipped 0 rejected map[]" || *r.Backlog != 5 || len(r.Problems) != 1 || len(currentRows(t, o.Output)) != batchSize {
				t.Errorf("%s, backlog %d, %q", counts(r), *r.Backlog, r.Problems)
			}
			break
		}
	}
	o.Deadline, o.wrap = time.Time{}, nil
	if r := runJob(t, o); r.Records.Kept != 5 || *r.Backlog != 0 || !strings.HasSuffix(statuses(t, o.Output), "partial partial ok") {
		t.Errorf("%s; runs: %s", counts(r), statuses(t, o.Output))
	}
}
