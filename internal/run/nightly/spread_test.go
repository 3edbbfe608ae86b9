package nightly

import (
	"maps"
	"os"
	"testing"

	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/storage/vfs/vfstest"
)

func TestWorkersAndABucketGiveALocalRunsRows(t *testing.T) {
	dir, papers := t.TempDir(), jt.Papers("p", 150)
	local := defaults(jt.Options(t, nil, dir))
	local.SegmentRecords = 0
	spread, workers := local, jt.NewExecutor(t, Kinds(nil))
	spread.Output, spread.Executor, spread.TaskPapers = vfstest.New().URL("out", nil), workers, 40
	night := func(name string, tasks int, change func(*Options)) {
		t.Helper()
		change(&local)
		change(&spread)
		before := workers.Tasks("keyphrase model")
		want, got := runJob(t, local), runJob(t, spread)
		if counts(got) != counts(want) || !maps.Equal(currentRows(t, vfstest.Download(t, spread.Output)), currentRows(t, local.Output)) {
			t.Errorf("%s: %s, and locally %s; or the rows differ", name, counts(got), counts(want))
		}
		if n := workers.Tasks("keyphrase model") - before; n != tasks {
			t.Errorf("%s: %d tasks, want %d", name, n, tasks)
		}
	}
	jt.Age(t, drop(t, dir, "1.jsonl", papers[:100]...))
	night("the first night", 3, func(*Options) {})
	papers[60]["title"], papers[99]["title"] = "A revised title", "Another revised title"
	jt.Age(t, drop(t, dir, "2.jsonl", papers[50:]...))
	withdrawn := jt.Write(t, t.TempDir()+"/ids", []byte("p3\n"))
	night("revisions and a withdrawal", 2, func(o *Options) { o.Block = []string{withdrawn} })
	night("an empty night", 0, func(*Options) {})
	night("a backfill", 4, func(o *Options) { o.TopK, o.Backfill = new(2), true })
	night("its rollback", 0, func(o *Options) { o.TopK, o.Backfill, o.Rollback = nil, false, true })
	if n := workers.Tasks("keyphrase scan"); n != 2 {
		t.Errorf("%d scans of two files", n)
	}
}

func TestARetriedTaskSurvivesAPaperThatEndsTheProcess(t *testing.T) {
	papers := jt.Papers("p", 4)
	papers[2]["title"] = "exit"
	o := defaults(jt.Options(t, nil, drop(t, t.TempDir(), "in.jsonl", papers...)))
	workers := jt.NewExecutor(t, Kinds([]string{os.Args[0], "serve"}))
	o.Executor, workers.Attempt = workers, isolateFrom
	if got := counts(runJob(t, o)); got != "read 4 kept 3 skipped 0 rejected map[model_failed:1]" {
		t.Error(got)
	}
}
