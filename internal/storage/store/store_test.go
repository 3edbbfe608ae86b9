package store

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"paperpipe/internal/storage/vfs"
)

var testOptions = Options{Job: "prep", Log: slog.New(slog.DiscardHandler)}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, dir, name, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
	must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
}

func content(dir, name string) string {
	data, _ := os.ReadFile(filepath.Join(dir, name))
	return string(data)
}

// publish is a whole job, which leaves the folder with these files.
func publish(dir string, o Options, names ...string) error {
	s, err := Open(dir, o)
	if err != nil {
		return err
	}
	defer s.Close()
	_, files, err := Do(s, "task", Key{"names": Fingerprint(names)}, func(t *Task) (_ int, err error) {
		for _, name := range names {
			err = errors.Join(err, t.WriteFile(name, []byte("ours")))
		}
		return 0, err
	})
	if err != nil {
		return err
	}
	if err := s.Publish(s.Replace(files)); err != nil {
		return err
	}
	return s.Prune()
}

func TestOthersFilesAreNeverTouched(t *testing.T) {
	for _, name := range []string{"manifest.json", "metrics.json", "report.html", "_work/tmp/notes", "data/a"} {
		dir := t.TempDir()
		put(t, dir, name, `{"theirs": true}`)
		err := publish(dir, testOptions, "data/a")
		if err == nil || !strings.Contains(err.Error(), "choose another") || content(dir, name) != `{"theirs": true}` {
			t.Errorf("%s: error %v, content %q", name, err, content(dir, name))
		}
	}
	dir := t.TempDir()
	must(t, publish(dir, testOptions, "data/a"))
	put(t, dir, "data/b", "theirs")
	must(t, publish(dir, testOptions, "data/c"))
	if content(dir, "data/a") != "" || content(dir, "data/b") != "theirs" || content(dir, "data/c") != "ours" {
		t.Error("a commit must remove our stale file and leave its neighbour")
	}
}

func TestFolderIsRefusedWithItsReason(t *testing.T) {
	for want, c := range map[string][2]string{
		"upgrade pipeline":          {"manifest.json", `{"format_version": 99, "job": "prep"}`},
		"`pipeline run keyphrase`":  {"manifest.json", `{"format_version": 1, "job": "keyphrase"}`},
		"which is outside":          {"manifest.json", `{"format_version": 1, "job": "prep", "files": [{"path": "../x"}]}`},
		"has format version 99":     {"_work/commits/00000002.pending", `{"format_version": 99}`},
		`"../x", which is outside `: {"_work/commits/00000002.pending", `{"format_version": 1, "job": "prep", "remove": ["../x"]}`},
	} {
		dir := t.TempDir()
		must(t, publish(dir, testOptions, "a"))
		put(t, dir, c[0], c[1])
		if err := publish(dir, testOptions, "a"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOneHolderAtATime(t *testing.T) {
	dir := t.TempDir()
	s, err := Open(dir, testOptions)
	must(t, err)
	if _, err := Open(dir, testOptions); !errors.Is(err, ErrLocked) {
		t.Errorf("a second Open gives %v", err)
	}
	must(t, s.Close())
	must(t, publish(dir, testOptions, "a"))
}

func TestFilesAreDurableBeforeARecordNamesThem(t *testing.T) {
	var ops []string
	o := testOptions
	o.Fault = func(op, path string) error {
		if strings.HasPrefix(path, stagingDir) {
			path = "staging"
		}
		if parts := strings.Split(path, "/"); op == "sync" || op == "rename" {
			ops = append(ops, op+" "+strings.Join(parts[:min(len(parts), 2)], "/"))
		}
		return nil
	}
	must(t, publish(t.TempDir(), o, "a"))
	want := strings.Join([]string{
		"sync _work/tmp", "rename _work/files", "sync _work/files", // the task's file
		"sync _work/tmp", "rename _work/receipts", "sync _work/receipts",
		"sync _work/tmp", "rename _work/files", "sync _work/files", // the manifest
		"sync _work/tmp", "rename _work/commits", "sync _work/commits",
		"sync .", "rename staging", "rename staging", "sync staging", "sync _work/tmp", "rename staging", "sync staging",
		"rename a", "rename manifest.json", "sync .", "sync _work/files", "sync .",
		"rename _work/commits", "sync _work/commits", // marked as applied
	}, "; ")
	if got := strings.Join(ops, "; "); !strings.HasSuffix(got, want) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestDigestNoticesNewContentOfTheSameSizeAndTime(t *testing.T) {
	dir, out, then := t.TempDir(), t.TempDir(), time.Now().Add(-time.Hour)
	digestOf := func(text string) string {
		put(t, dir, "in", text)
		must(t, os.Chtimes(filepath.Join(dir, "in"), then, then))
		time.Sleep(2 * settleTime)
		s, err := Open(out, testOptions)
		must(t, err)
		defer s.Close()
		sum, err := s.Digest(filepath.Join(dir, "in"))
		must(t, err)
		return sum
	}
	if digestOf("one") == digestOf("two") {
		t.Error("the new content went unnoticed")
	}
	s, err := Open(out, testOptions)
	must(t, err)
	defer s.Close()
	if !s.KnowsDigest(vfs.Info{Path: filepath.Join(dir, "in")}) {
		t.Error("a file that has not changed must be read again")
	}
}
