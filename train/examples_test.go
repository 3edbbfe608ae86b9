package train

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"paperpipe/internal/run/corpus"
	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/storage/store"
	"paperpipe/jobs"
	"paperpipe/sinks/report"
	"paperpipe/train/internal/example"
)

func withGold(papers []jt.Record) []jt.Record {
	for _, p := range papers {
		for i := range 20 { // words of its own, or many would be near copies of each other
			p["abstract"] = p["abstract"].(string) + " " + store.Fingerprint([]any{p["id"], i})[:4] + "x"
		}
		p["keywords"] = strings.TrimPrefix(p["title"].(string), "On the ") + ";elsewhere"
		p["title"] = p["title"].(string) + " " + p["id"].(string)
	}
	return papers
}

// exampleDefaults returns a function that gives the options for a new output folder.
func exampleDefaults(t *testing.T, papers ...jt.Record) func() ExampleOptions {
	input := jt.Write(t, filepath.Join(t.TempDir(), "in.jsonl.gz"), jt.Lines(papers...))
	prepared := t.TempDir()
	_, err := jobs.Prep(t.Context(), jobs.PrepOptions{Input: input, Output: prepared, VocabSize: 200})
	jt.Must(t, err)
	return func() ExampleOptions {
		return ExampleOptions{
			Options: jt.Options(t, nil, input), Tokenizer: prepared, Dedup: corpus.DedupExact,
			Settings: example.Settings{Prompt: example.DefaultPrompt, Normalise: AutoNormalise, MaxSource: 128, MaxTarget: 32},
		}
	}
}

func runExamples(t *testing.T, o ExampleOptions) *report.Result {
	t.Helper()
	result, err := Examples(t.Context(), o)
	jt.Must(t, err)
	return result
}

func TestExamplesAccountForEveryRecord(t *testing.T) {
	papers := withGold(jt.Papers("p", 106))
	papers[1]["abstract"], papers[2]["keywords"] = nil, ""
	papers[3]["title"], papers[3]["abstract"] = papers[0]["title"], papers[0]["abstract"]
	options, dir := exampleDefaults(t, papers...), t.TempDir()
	o := options()
	o.Decontaminate = []string{jt.Write(t, dir+"/test.jsonl", jt.Lines(papers[4]))}
	o.Block = []string{jt.Write(t, dir+"/blocked.txt", []byte("p5\n"))}
	result := runExamples(t, o)
	want := map[string]int64{"no_abstract": 1, "no_keyphrases": 1, "duplicate": 1, "contaminated": 1, "blocked": 1}
	if r := result.Records; r.Read != 106 || r.Kept != 101 || !maps.Equal(r.Rejected, want) || len(jt.Rejects(t, o.Output)) != 5 {
		t.Errorf("records = %+v", r)
	}
	if train, valid := jt.Rows[example.Row](t, o.Output, "examples/split=train/*"), jt.Rows[example.Row](t, o.Output, "examples/split=valid/*"); len(train) != 96 || len(valid) != 5 {
		t.Errorf("%d training and %d validation examples", len(train), len(valid))
	}
	if again := runExamples(t, o); again.Tasks.Run != 0 {
		t.Errorf("a rerun did %d tasks", again.Tasks.Run)
	}

	// Given validation papers replace the held-out ones, and their twins leave the training split.
	o.Valid = []string{jt.Write(t, dir+"/valid.jsonl", jt.Lines(append(withGold(jt.Papers("v", 2)), papers[6])...))}
	result = runExamples(t, o)
	if s := result.Splits; s[corpus.Train].Documents != 100 || s[corpus.Valid].Documents != 3 || result.Records.Rejected["contaminated"] != 2 {
		t.Errorf("splits %+v, records %+v", s, result.Records)
	}
	fresh := o
	fresh.Output, fresh.Workers = filepath.Join(dir, "fresh"), 1
	if runExamples(t, fresh); !maps.Equal(jt.Snapshot(t, fresh.Output), jt.Snapshot(t, o.Output)) {
		t.Error("a changed run ends unlike a fresh one")
	}
}

func TestExamplesOfACutOffFileArePartial(t *testing.T) {
	o := exampleDefaults(t, withGold(jt.Papers("p", 1500))...)()
	content, err := os.ReadFile(o.Inputs[0])
	jt.Must(t, err)
	jt.Must(t, os.WriteFile(o.Inputs[0], content[:len(content)*3/4], 0o666))
	if result := runExamples(t, o); len(result.Problems) != 1 || !strings.Contains(result.Problems[0], "in.jsonl.gz") || result.Records.Kept < 500 {
		t.Errorf("problems %q, records %+v", result.Problems, result.Records)
	}
}

func TestNoFailedDiskOperationLosesExamples(t *testing.T) {
	options := exampleDefaults(t, withGold(jt.Papers("p", 4))...)
	whole := options()
	runExamples(t, whole)
	jt.EachFault(t, func(t *testing.T, fault jt.Fault) error {
		o := options()
		o.Fault = fault
		_, err := Examples(t.Context(), o)
		o.Fault = nil
		if runExamples(t, o); !maps.Equal(jt.Snapshot(t, o.Output), jt.Snapshot(t, whole.Output)) {
			t.Error("the output differs from an unbroken run's")
		}
		return err
	})
}

func TestWordsAreLearnedFromTheTrainingSplitAlone(t *testing.T) {
	dir, held := t.TempDir(), withGold(jt.Papers("v", 1))
	held[0]["abstract"] = strings.Repeat("held ", 100) + "out"
	options := func(workers int) ExampleOptions {
		o := ExampleOptions{
			Options: jt.Options(t, nil, jt.Write(t, dir+"/in.jsonl", jt.Lines(withGold(jt.Papers("p", 40))...))), Words: 50, Dedup: corpus.DedupExact,
			Valid:    []string{jt.Write(t, dir+"/valid.jsonl", jt.Lines(held...))},
			Settings: example.Settings{Prompt: example.DefaultPrompt, Normalise: AutoNormalise, MaxSource: 128, MaxTarget: 32},
		}
		o.Workers = workers
		return o
	}
	first, second := options(1), options(3)
	runExamples(t, first)
	runExamples(t, second)
	learned, err := os.ReadFile(first.Output + "/tokenizer/words.json")
	jt.Must(t, err)
	if text := string(learned); !strings.Contains(text, `"elsewhere"`) || !strings.Contains(text, `"[sep]"`) || strings.Contains(text, `"held"`) {
		t.Errorf("the words are %s", text)
	}
	if !maps.Equal(jt.Snapshot(t, first.Output), jt.Snapshot(t, second.Output)) || runExamples(t, first).Tasks.Run != 0 {
		t.Error("the shards depend on the workers, or a rerun made them again")
	}
	second.Words, second.Tokenizer = 0, first.Output
	if runExamples(t, second); !maps.Equal(jt.Snapshot(t, first.Output), jt.Snapshot(t, second.Output)) {
		t.Error("the same words, given as --tokenizer, make other shards")
	}
}
