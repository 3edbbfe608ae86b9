package jobs

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"

	"paperpipe/internal/run/corpus"
	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/storage/vfs"
	"paperpipe/internal/storage/vfs/vfstest"
)

func TestBucketsAndWorkersGiveALocalRunsBytes(t *testing.T) {
	dir, b := twoFiles(t), vfstest.New()
	vfstest.Upload(t, dir, b.URL("in", nil))
	local := smallPrep(jt.Options(t, nil, dir))
	want := runPrep(t, local)

	for name, c := range map[string]struct {
		input, output string
		workers       bool
	}{
		"a bucket":             {b.URL("in", nil), b.URL("alone", nil), false},
		"workers and a bucket": {b.URL("in", nil), b.URL("spread", nil), true},
		"workers and a folder": {dir, t.TempDir(), true},
	} {
		o, workers := smallPrep(jt.Options(t, nil, c.input)), jt.NewExecutor(t, corpus.Kinds)
		if o.Output = c.output; c.workers {
			o.Executor = workers
		}
		got := runPrep(t, o)
		if !maps.Equal(jt.Snapshot(t, vfstest.Download(t, o.Output)), jt.Snapshot(t, local.Output)) ||
			!reflect.DeepEqual(got.Records, want.Records) || !reflect.DeepEqual(got.Splits, want.Splits) {
			t.Errorf("%s: the output differs from a local run's", name)
		}
		if c.workers && (workers.Tasks("prep scan") != 2 || workers.Tasks("prep write") != 10) {
			t.Errorf("%s: the workers had %d scans and %d shards", name, workers.Tasks("prep scan"), workers.Tasks("prep write"))
		}
		if left, _ := vfs.Files(vfs.Join(o.Output, "_work/tmp")); len(left) > 0 {
			t.Errorf("%s: %q are left", name, left)
		}
		if vfs.IsURL(o.Output) { // on disk, two workers that end at once may cost a later run their task
			workers = jt.NewExecutor(t, corpus.Kinds)
			o.Executor = workers
			if again := runPrep(t, o); again.Tasks.Run+workers.Tasks("prep scan")+workers.Tasks("prep write") > 0 {
				t.Errorf("%s: a rerun did %+v", name, again.Tasks)
			}
		}
	}
}

func TestWorkersUseAGivenTokenizer(t *testing.T) {
	b, input := vfstest.New(), jt.Write(t, filepath.Join(t.TempDir(), "a.jsonl"), jt.Lines(jt.Papers("a", 50)...))
	first := smallPrep(jt.Options(t, nil, input))
	runPrep(t, first)
	vfstest.Upload(t, first.Output, b.URL("first", nil))
	for _, path := range []string{"", "tokenizer/sentencepiece.bpe.model"} {
		local, spread := smallPrep(jt.Options(t, nil, input)), smallPrep(jt.Options(t, nil, input))
		local.Tokenizer, spread.Tokenizer, spread.Executor = filepath.Join(first.Output, path), b.URL("first/"+path, nil), jt.NewExecutor(t, corpus.Kinds)
		runPrep(t, local)
		if runPrep(t, spread); !maps.Equal(jt.Snapshot(t, spread.Output), jt.Snapshot(t, local.Output)) {
			t.Errorf("--tokenizer %q: the output differs from a local run's", path)
		}
	}
}

func TestPipesAreScannedByTheCoordinator(t *testing.T) {
	fifo := filepath.Join(t.TempDir(), "fifo")
	jt.Must(t, syscall.Mkfifo(fifo, 0o600))
	go func() { _ = os.WriteFile(fifo, jt.Lines(jt.Papers("a", 5)...), 0o600) }()
	o, workers := smallPrep(jt.Options(t, nil, fifo)), jt.NewExecutor(t, corpus.Kinds)
	o.Executor = workers
	if got := runPrep(t, o); got.Records.Kept != 5 || workers.Tasks("prep scan") != 0 {
		t.Errorf("kept %d papers, with %d scans by workers", got.Records.Kept, workers.Tasks("prep scan"))
	}
}

func TestAWorkerReportsDamageAsALocalRunDoes(t *testing.T) {
	path := jt.Write(t, filepath.Join(t.TempDir(), "cut.jsonl.gz"), jt.Lines(jt.Papers("a", 700)...))
	info, err := os.Stat(path)
	jt.Must(t, err)
	jt.Must(t, os.Truncate(path, info.Size()*9/10))
	local, spread := smallPrep(jt.Options(t, nil, path)), smallPrep(jt.Options(t, nil, path))
	spread.Executor = jt.NewExecutor(t, corpus.Kinds)
	want, got := runPrep(t, local), runPrep(t, spread)
	if !reflect.DeepEqual(got.Problems, want.Problems) || !strings.Contains(got.Problems[0], "damaged") || got.Records.Kept != want.Records.Kept {
		t.Errorf("problems %q, want %q", got.Problems, want.Problems)
	}
}
