package nightly

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"paperpipe/internal/extract"
	"paperpipe/internal/extract/extracttest"
	"paperpipe/internal/model"
	"paperpipe/internal/model/modeltest"
	"paperpipe/internal/run"
	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/storage/table"
	"paperpipe/paper"
	"paperpipe/stages/keyphrase"
)

func topical(t *testing.T, n int, seed uint64) string {
	return jt.Write(t, filepath.Join(t.TempDir(), "papers.jsonl"), extracttest.Lines(extracttest.Topical(n, seed)))
}

// TrainSelector is set by wiring_test.go.
var TrainSelector func(ctx context.Context, o run.Options, valid, base string) error

func trainSelector(t *testing.T, base string) string {
	t.Helper()
	o := jt.Options(t, nil, topical(t, 150, 1))
	jt.Must(t, TrainSelector(t.Context(), o, topical(t, 50, 2), base))
	return o.Output
}

// withModel keyphrases ten new papers, and returns the output folder and the log.
func withModel(t *testing.T, m ModelOptions) (dir, log string, err error) {
	var logged bytes.Buffer
	o := defaults(jt.Options(t, &logged, topical(t, 10, 3)))
	o.ModelOptions = m
	_, err = Run(t.Context(), o)
	return o.Output, logged.String(), err
}

func mustWith(t *testing.T, m ModelOptions) (dir, log string) {
	t.Helper()
	dir, log, err := withModel(t, m)
	jt.Must(t, err)
	return dir, log
}

func refused(t *testing.T, m ModelOptions, usage bool, want string) {
	t.Helper()
	if _, _, err := withModel(t, m); err == nil || !strings.Contains(err.Error(), want) || usage != errors.As(err, new(run.UsageError)) {
		t.Errorf("%+v gives %v, want %q", m, err, want)
	}
}

func firstPaper(t *testing.T, dir string) table.Paper {
	return jt.Rows[table.Paper](t, dir, "papers/*/*.parquet")[0]
}

func TestSelectAddsAbsentPhrases(t *testing.T) {
	folder := trainSelector(t, "")
	dir, _ := mustWith(t, ModelOptions{Model: extract.Builtin, Select: folder})
	var absent, want []string
	for _, k := range jt.Rows[table.Keyphrase](t, dir, "keyphrases/*/*.parquet") {
		if !k.Present {
			absent = append(absent, strings.ToLower(k.Phrase))
		}
	}
	for _, p := range extracttest.Topical(10, 3) {
		want = append(want, strings.ToLower(p.Gold[1]))
	}
	if p := firstPaper(t, dir); !slices.Equal(absent, want) || !strings.HasPrefix(p.Model, "select@") || p.RawOutput != nil {
		t.Errorf("%s gives the absent phrases %q, want %q", p.Model, absent, want)
	}
	if same, _ := mustWith(t, ModelOptions{Model: folder}); !maps.Equal(currentRows(t, same), currentRows(t, dir)) || firstPaper(t, same).Model != firstPaper(t, dir).Model {
		t.Error("--model differs from --select")
	}
	if two, _ := mustWith(t, ModelOptions{Model: folder, TopK: new(2)}); len(firstPaper(t, two).Keyphrases) != 2 {
		t.Errorf("--top-k 2 gives %q", firstPaper(t, two).Keyphrases)
	}

	refused(t, ModelOptions{Model: "some/generator", Select: folder}, true, "tuned without a neural model")
	refused(t, ModelOptions{Model: folder, Generator: model.Options{Device: "cuda"}}, true, "are for neural models")
	refused(t, ModelOptions{Model: "yake", Generator: model.Options{Precision: "int8"}}, true, "are for neural models")
	refused(t, ModelOptions{Model: "yake", Select: folder}, true, "yake is not one")
	refused(t, ModelOptions{Model: folder, Frequencies: []string{"x"}}, true, "--frequencies is for")
	refused(t, ModelOptions{Model: extract.Builtin, Select: t.TempDir()}, true, "is not a folder made by")
	for _, c := range []struct{ file, content, want string }{
		{extract.BankFile, "x", "bank.bin is damaged, or is not the one"},
		{extract.WeightsFile, "x", "ranker.bin is damaged"},
		{extract.SettingsFile, `{"version": 1, "family": "select"}`, "lacks a weight"},
		{extract.SettingsFile, `{"version": 2, "family": "select", "base": 1}`, "upgrade pipeline"},
		{extract.SettingsFile, `{`, "pipeline.json: unexpected end"},
	} {
		jt.Write(t, filepath.Join(folder, c.file), []byte(c.content))
		refused(t, ModelOptions{Model: folder}, false, c.want)
	}
}

func TestSelectWithANeuralModel(t *testing.T) {
	if testing.Short() {
		t.Skip("needs PyTorch and ONNX Runtime")
	}
	tagger, writer := modeltest.Folder(t, "tagger-bert-crf"), modeltest.Folder(t, modeltest.Keyphrases)
	folder := trainSelector(t, tagger)
	dir, _ := mustWith(t, ModelOptions{Model: folder})
	if p := firstPaper(t, dir); !strings.HasPrefix(p.Model, "select+tagger-bert-crf@") || p.RawOutput != nil {
		t.Errorf("%+v", p)
	}
	rounded, log := mustWith(t, ModelOptions{Model: folder, Generator: model.Options{Precision: "int8", Batch: 3}})
	if strings.Contains(log, "tuned with") || firstPaper(t, rounded).Model == firstPaper(t, dir).Model {
		t.Errorf("int8 is not the same model in another precision:\n%s", log)
	}
	moved := filepath.Join(t.TempDir(), "moved")
	jt.Must(t, os.Rename(tagger, moved))
	refused(t, ModelOptions{Model: folder}, false, "give its new place to --model")
	if again, log := mustWith(t, ModelOptions{Model: moved, Select: folder}); strings.Contains(log, "tuned with") || !maps.Equal(currentRows(t, again), currentRows(t, dir)) {
		t.Errorf("the same model in another place is not taken for it:\n%s", log)
	}
	if _, log := mustWith(t, ModelOptions{Model: modeltest.Folder(t, "tagger-bert"), Select: folder}); !strings.Contains(log, "tuned with another model") {
		t.Errorf("no warning of another tagger:\n%s", log)
	}
	refused(t, ModelOptions{Model: writer, Select: folder}, true, "only one is a tagger")

	if dir, _ := mustWith(t, ModelOptions{Model: trainSelector(t, writer)}); firstPaper(t, dir).RawOutput == nil {
		t.Error("the generator's text is lost")
	}
}

func TestALargeBatchGetsLargerCalls(t *testing.T) {
	if testing.Short() {
		t.Skip("needs PyTorch and ONNX Runtime")
	}
	for batch, want := range map[int][]int{1: {128, 128, 44}, 100: {256, 44}} {
		var calls []int
		o := defaults(jt.Options(t, nil, topical(t, 300, 3)))
		o.ModelOptions = ModelOptions{Model: modeltest.Folder(t, modeltest.Keyphrases), Generator: model.Options{Batch: batch}}
		o.SegmentRecords = 0 // parts of the usual size
		o.wrap = func(predictFunc) predictFunc {
			return func(_ context.Context, b paper.Batch) (keyphrase.Batch, error) {
				calls = append(calls, len(b.Papers))
				return keyphrase.Batch{Results: make([]keyphrase.Result, len(b.Papers))}, nil
			}
		}
		_, err := Run(t.Context(), o)
		jt.Must(t, err)
		if rows := jt.Rows[table.Paper](t, o.Output, "papers/*/*.parquet"); !slices.Equal(calls, want) || len(rows) != 300 {
			t.Errorf("batch %d: calls of %v papers give %d rows", batch, calls, len(rows))
		}
	}
}

func TestWorkersAreSentHowToRunTheModel(t *testing.T) {
	want := model.Options{Precision: "fp16", Device: "cuda", Batch: 7}
	sent, err := json.Marshal(ModelOptions{Generator: want}.portable())
	jt.Must(t, err)
	var got ModelOptions
	jt.Must(t, json.Unmarshal(sent, &got))
	if !reflect.DeepEqual(got.Generator, want) {
		t.Errorf("got %+v", got.Generator)
	}
}

func TestExtractorsOnAnEncoder(t *testing.T) {
	refused(t, ModelOptions{Model: "yake", Encoder: "some/encoder"}, true, "--encoder is for embedrank, liang, sifrank")
	if testing.Short() {
		t.Skip("needs PyTorch and ONNX Runtime")
	}
	encoder, names := modeltest.Folder(t, "encoder-bert"), map[string]bool{}
	for _, m := range []ModelOptions{
		{Model: "embedrank", Encoder: encoder}, {Model: "liang", Encoder: encoder}, {Model: "sifrank", Encoder: encoder},
		{Model: "sifrank", Encoder: encoder, Frequencies: []string{topical(t, 5, 1)}}, {Model: "sifrank", Encoder: modeltest.Folder(t, "encoder-roberta")},
	} {
		dir, _ := mustWith(t, m)
		p := firstPaper(t, dir)
		if n := len(p.Keyphrases); n < 5 || n > 10 || !strings.HasPrefix(p.Model, m.Model+"@") || names[p.Model] {
			t.Errorf("%s gives %q", p.Model, p.Keyphrases)
		}
		names[p.Model] = true
	}
}
