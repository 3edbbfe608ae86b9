package jobs

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"paperpipe/internal/run/corpus"
	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/storage/table"
)

// freshPrep returns what an unbroken run into a new folder gives.
func freshPrep(t *testing.T, o prepRun) map[string]string {
	o.Output, o.Fault = filepath.Join(t.TempDir(), "fresh"), nil
	runPrep(t, o)
	return jt.Snapshot(t, o.Output)
}

func TestRerunRedoesJustWhatChangedAndSaysWhy(t *testing.T) {
	shard := func(t *testing.T, o *prepRun, glob string) string {
		paths, err := filepath.Glob(filepath.Join(o.Output, glob))
		jt.Must(t, err)
		return paths[0]
	}
	for name, c := range map[string]struct {
		change func(*testing.T, *prepRun)
		tasks  int
		why    string
	}{
		"nothing": {func(_ *testing.T, o *prepRun) { o.Workers = 1 }, 0, ""},
		"deleted shard": {func(t *testing.T, o *prepRun) {
			jt.Must(t, os.Remove(shard(t, o, "tokens/split=train/b-*")))
		}, 1, "is missing"},
		"overwritten shard": {func(t *testing.T, o *prepRun) {
			path := shard(t, o, "documents/split=train/a-*")
			content, _ := os.ReadFile(path)
			jt.Write(t, path, bytes.ToUpper(content)[:len(content)])
		}, 1, "SHA-256"},
		"deleted manifest": {func(t *testing.T, o *prepRun) {
			jt.Must(t, os.Remove(filepath.Join(o.Output, "manifest.json")))
		}, 0, "rebuilding it"},
		"deleted _work": {func(t *testing.T, o *prepRun) {
			jt.Must(t, os.RemoveAll(filepath.Join(o.Output, "_work")))
		}, 18, ""},
		"vocabulary size": {func(_ *testing.T, o *prepRun) { o.VocabSize = 150 }, 6, "--vocab-size changed"},
		"shard format":    {func(_ *testing.T, o *prepRun) { o.ShardFormat = corpus.Arrow }, 5, ""},
		// The scan of that file, the decision, the vocabulary, the held-out papers, the file's three shards and the card.
		// The other file's shards stand, as the edit is too small to change the vocabulary.
		"edited input": {func(t *testing.T, o *prepRun) {
			path := filepath.Join(o.Inputs[0], "a.jsonl")
			content, _ := os.ReadFile(path)
			jt.Write(t, path, bytes.Replace(content, []byte(`"id":"a7"`), []byte(`"id":"a7","year":1999`), 1))
		}, 8, "the input changed"},
		"removed input": {func(t *testing.T, o *prepRun) {
			jt.Must(t, os.Remove(filepath.Join(o.Inputs[0], "a.jsonl")))
			o.Replace = true
		}, 11, "documents may move between splits"},
	} {
		t.Run(name, func(t *testing.T) {
			var log bytes.Buffer
			o := smallPrep(jt.Options(t, &log, twoFiles(t)))
			runPrep(t, o)
			log.Reset()
			c.change(t, &o)
			if tasks := runPrep(t, o).Tasks; tasks.Run != c.tasks || !strings.Contains(log.String(), c.why) {
				t.Errorf("%+v, want %d run because %q; the log:\n%s", tasks, c.tasks, c.why, &log)
			}
			if !maps.Equal(jt.Snapshot(t, o.Output), freshPrep(t, o)) {
				t.Error("the folder differs from a fresh run's")
			}
		})
	}
}

func TestInterruptedScanResumesInsideACompressedFile(t *testing.T) {
	var log bytes.Buffer
	o := smallPrep(jt.Options(t, &log, filepath.Join(twoFiles(t), "b.jsonl.gz")))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var receipts atomic.Int64
	o.Fault = func(op, path string) error {
		if op == "rename" && strings.HasPrefix(path, "_work/receipts/") && receipts.Add(1) == 2 {
			cancel()
			return context.Canceled
		}
		return nil
	}
	if _, err := o.run(ctx); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	if published := jt.Snapshot(t, o.Output); len(published) > 0 {
		t.Errorf("an unfinished run published %v", published)
	}
	o.Fault, o.Workers = nil, 5
	if tasks := runPrep(t, o).Tasks; tasks.Reused != 1 || !strings.Contains(log.String(), "resuming b.jsonl.gz segments_done=1") {
		t.Errorf("%+v; the log:\n%s", tasks, &log)
	}
	if !maps.Equal(jt.Snapshot(t, o.Output), freshPrep(t, o)) {
		t.Error("the folder differs from an unbroken run's")
	}
}

// The folder starts with another run's output, so that the commit replaces and removes as well as adds.
func TestNoFailedDiskOperationLosesAnything(t *testing.T) {
	dir := t.TempDir()
	old := smallPrep(jt.Options(t, nil, jt.Write(t, filepath.Join(dir, "old.jsonl"), jt.Lines(jt.Papers("o", 5)...))))
	runPrep(t, old)
	o := smallPrep(jt.Options(t, nil, jt.Write(t, filepath.Join(dir, "new.jsonl.gz"), jt.Lines(jt.Papers("n", 520)...))))
	o.Workers, o.Replace = 1, true
	want := freshPrep(t, o)

	jt.EachFault(t, func(t *testing.T, fault jt.Fault) error {
		o := o
		o.Output, o.Fault = t.TempDir(), fault
		jt.Must(t, os.CopyFS(o.Output, os.DirFS(old.Output)))
		_, failure := o.run(t.Context())
		if len(jt.Rows[table.Document](t, o.Output, "documents/*/*.parquet")) == 0 {
			t.Error("the failure left no readable documents")
		}
		o.Fault = nil
		if runPrep(t, o); !maps.Equal(jt.Snapshot(t, o.Output), want) {
			t.Errorf("after %v, the folder differs from an unbroken run's", failure)
		}
		return failure
	})
}

func TestCutOffFileIsPartialAndNeverDone(t *testing.T) {
	var log bytes.Buffer
	o := smallPrep(jt.Options(t, &log, twoFiles(t)))
	path := filepath.Join(o.Inputs[0], "b.jsonl.gz")
	whole, _ := os.ReadFile(path)
	jt.Must(t, os.WriteFile(path, whole[:len(whole)*3/4], 0o666))
	for range 2 {
		log.Reset()
		result := runPrep(t, o)
		if len(result.Problems) != 1 || !strings.Contains(result.Problems[0], "b.jsonl.gz") || result.Records.Kept < 600 {
			t.Errorf("problems %q, records %+v", result.Problems, result.Records)
		}
		if !strings.Contains(log.String(), "reading b.jsonl.gz") {
			t.Error("the damaged file was taken as done")
		}
	}
	jt.Must(t, os.WriteFile(path, whole, 0o666))
	if result := runPrep(t, o); len(result.Problems) > 0 || !maps.Equal(jt.Snapshot(t, o.Output), freshPrep(t, o)) {
		t.Errorf("the mended file gives %q, or other bytes", result.Problems)
	}
}

func TestEmptyInputLeavesTheOutputAlone(t *testing.T) {
	o := smallPrep(jt.Options(t, nil, twoFiles(t)))
	runPrep(t, o)
	before := jt.Snapshot(t, o.Output)
	o.Replace = true // even so
	for content, says := range map[string]string{
		"": "no records", "\x1f\x8b\x08": "(rejected: none)", `{"title": "Only a title", "abstract": null}`: "(rejected: no_abstract 1)",
	} {
		o.Inputs = []string{jt.Write(t, filepath.Join(t.TempDir(), "in"), []byte(content))}
		if _, err := o.run(t.Context()); err == nil || !strings.Contains(err.Error(), says) || !maps.Equal(jt.Snapshot(t, o.Output), before) {
			t.Errorf("%q: error %v, or the output changed", content, err)
		}
	}
}

func TestRenamedTextFileIsReadAgain(t *testing.T) {
	dir := t.TempDir()
	for i, p := range jt.Papers("p", 3) {
		jt.Write(t, filepath.Join(dir, string(rune('a'+i))+".txt"), []byte(p["abstract"].(string)))
	}
	o := smallPrep(jt.Options(t, nil, dir))
	runPrep(t, o)
	jt.Must(t, os.Rename(filepath.Join(dir, "c.txt"), filepath.Join(dir, "z.txt")))
	if runPrep(t, o); documents(t, o.Output)["z"].SourceFile != "z.txt" {
		t.Error("the old name stands")
	}
}
