package report_test

import (
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/run/nightly"
	"paperpipe/internal/score"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/vfs/vfstest"
	"paperpipe/jobs"
	"paperpipe/sinks/report"
)

func remake(t *testing.T, dir string) error {
	return report.Remake(t.Context(), dir, slog.New(slog.DiscardHandler))
}

// runKeyphrase makes a run for each of some prefixes of ids, all into one folder.
func runKeyphrase(t *testing.T, prefixes ...string) string {
	inputs := t.TempDir()
	o := nightly.Options{Options: jt.Options(t, nil, inputs), Language: "en", Protocol: score.Paper}
	o.Model, o.SegmentRecords = "yake", 0
	for _, prefix := range prefixes {
		jt.Write(t, filepath.Join(inputs, prefix+".jsonl"), jt.Lines(jt.Papers(prefix, 6)...))
		_, err := jobs.Keyphrase(nightly.WithOptions(t.Context(), o), jobs.KeyphraseOptions{})
		jt.Must(t, err)
	}
	return o.Output
}

func TestRemakeGivesTheJobsPageAndChangesNothingElse(t *testing.T) {
	for _, dir := range []string{runPrep(t), runOwnEval(t), runKeyphrase(t, "a", "b")} {
		page, files := readPage(t, dir), jt.Snapshot(t, dir)
		if strings.Contains(page, "could not be drawn") {
			t.Errorf("the job's own page is incomplete: %s", page)
		}
		jt.Must(t, os.Remove(filepath.Join(dir, store.ReportFile)))
		jt.Must(t, remake(t, dir))
		if readPage(t, dir) != page || !maps.Equal(jt.Snapshot(t, dir), files) {
			t.Errorf("the page or the folder differs:\n%s\n%s", page, readPage(t, dir))
		}
	}
}

func TestRemakeInABucket(t *testing.T) {
	dir, url := runPrep(t), vfstest.New().URL("corpus", nil)
	page := readPage(t, dir)
	jt.Must(t, errors.Join(os.Remove(filepath.Join(dir, store.ReportFile)), os.RemoveAll(filepath.Join(dir, "_work"))))
	vfstest.Upload(t, dir, url)
	jt.Must(t, remake(t, url))
	if got := readPage(t, vfstest.Download(t, url)); got != page {
		t.Errorf("the page differs:\n%s\n%s", page, got)
	}
}

func TestRemakeOpensWhatEarlierReleasesStored(t *testing.T) {
	dir := t.TempDir()
	jt.Must(t, os.CopyFS(dir, os.DirFS("../../cmd/pipeline/testdata/stored/1")))
	jt.Must(t, remake(t, dir+"/prep"))
	says(t, dir+"/prep", "− blocked 1", "Counted over all 2 documents")
	jt.Must(t, remake(t, dir+"/keyphrase")) // it was cut off in mid-commit
	says(t, dir+"/keyphrase", "7 papers in the folder", "All 7 papers", "sensor networks", "The lowest scores")
}

func TestRemakeSaysWhatIsWrong(t *testing.T) {
	empty := t.TempDir()
	if err := remake(t, empty); !errors.Is(err, fs.ErrNotExist) {
		t.Error(err)
	} else if left, _ := os.ReadDir(empty); len(left) > 0 {
		t.Errorf("it left %v in a stranger's folder", left)
	}

	dir := runOwnEval(t)
	held, err := store.Open(dir, store.Options{Job: "eval", Log: slog.New(slog.DiscardHandler)})
	jt.Must(t, err)
	if err := remake(t, dir); !errors.Is(err, store.ErrLocked) {
		t.Error(err)
	}
	jt.Must(t, held.Close())

	jt.Must(t, os.Remove(filepath.Join(dir, "scores/part-00000.parquet")))
	if err := remake(t, dir); !errors.Is(err, report.ErrIncomplete) {
		t.Error(err)
	}
	says(t, dir, "scores/part-00000.parquet: no such file", "present F1@5")

	page := readPage(t, dir)
	for content, want := range map[string]string{
		`{"format_version": 99}`: "upgrade pipeline", `{"format_v`: "metrics.json is damaged", `{}`: "metrics.json is not that of",
	} {
		jt.Write(t, filepath.Join(dir, store.MetricsFile), []byte(content))
		if err := remake(t, dir); err == nil || !strings.Contains(err.Error(), want) || readPage(t, dir) != page {
			t.Errorf("%s gives %v", content, err)
		}
	}
}
