package feed

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"paperpipe/internal/run"
	"paperpipe/internal/run/corpus"
	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/storage/table"
	"paperpipe/jobs"
	"paperpipe/train/internal/example"
)

// MakeExamples is train.Examples, which only an external test can import.
var MakeExamples func(t *testing.T, o run.Options, s example.Settings, tokenizer string, words int) error

func prepared(t *testing.T, format string) string {
	papers := jt.Papers("p", 300)
	for i, p := range papers {
		p["abstract"] = strings.Repeat(p["abstract"].(string)+" ", 1+i%50/49*9) // a few are longer than a row
	}
	o := jt.Options(t, nil, jt.Write(t, filepath.Join(t.TempDir(), "in.jsonl"), jt.Lines(papers...)))
	_, err := jobs.Prep(run.WithOptions(t.Context(), o), jobs.PrepOptions{Language: "any", VocabSize: 300, ShardFormat: format})
	jt.Must(t, err)
	return o.Output
}

func open(t *testing.T, dir string, change func(*Options)) (*Feed, error) {
	o := Options{
		Split: "train", Objective: Infill, Batch: 8, Ranks: 1, MaxSource: 256, MaxTarget: 16, Noise: PaperNoise(Infill),
		Cache: t.TempDir(), Memory: 1 << 20, Log: slog.New(slog.DiscardHandler),
	}
	if change != nil {
		change(&o)
	}
	shards, err := OpenShards(dir)
	if err != nil {
		return nil, err
	}
	f, err := Open(t.Context(), shards, o)
	if err == nil {
		t.Cleanup(func() { _ = f.Close() })
	}
	return f, err
}

// row is one of a batch, by tensor.
type row map[string][]int32

// step returns this rank's rows by part.
func step(t *testing.T, f *Feed, n int64) map[int][]row {
	parts, ended := map[int][]row{}, false
	jt.Must(t, f.Step(n, func(b *Batch) error {
		if ended {
			t.Error("a micro-batch follows the last")
		}
		ended = b.Last
		for i := range b.Rows {
			r := row{}
			for _, tensor := range b.Tensors {
				r[tensor.Name] = slices.Clone(tensor.Values[i*tensor.Width:][:tensor.Width])
			}
			parts[b.Part] = append(parts[b.Part], r)
		}
		return nil
	}))
	if !ended {
		t.Errorf("step %d has no last micro-batch", n)
	}
	return parts
}

func labels(r row) []int32 {
	return slices.DeleteFunc(slices.Clone(r["labels"]), func(id int32) bool { return id == NoLabel })
}

func TestPackingKeepsEveryDocumentOnce(t *testing.T) {
	dir := prepared(t, corpus.Parquet)
	want := map[string]int{}
	for _, document := range jt.Rows[table.Tokens](t, dir, "tokens/split=train/*.parquet") {
		for piece := range slices.Chunk(document.IDs, 254) {
			want[fmt.Sprint(piece)]++
		}
	}
	for _, dir := range []string{dir, prepared(t, corpus.Arrow)} {
		f, err := open(t, dir, nil)
		jt.Must(t, err)
		noised := map[string]bool{}
		for epoch := range int64(2) {
			got, tokens := map[string]int{}, 0
			for n := range f.StepsPerEpoch() {
				for _, r := range step(t, f, epoch*f.StepsPerEpoch()+n)[0] {
					target := labels(r)
					if tokens += len(target); len(target) > 256 || target[0] != f.marks.Start[0] {
						t.Fatalf("a row is %v", target)
					}
					if shifted := append([]int32{f.marks.End[0]}, target[:len(target)-1]...); !slices.Equal(r["decoder_input_ids"][:len(target)], shifted) {
						t.Fatalf("the decoder reads %v for %v", r["decoder_input_ids"], target)
					}
					noised[fmt.Sprint(r["input_ids"][:20])] = true
					for rest := target[1:]; len(rest) > 0; {
						end := slices.Index(rest, f.marks.End[0])
						got[fmt.Sprint(rest[:end])]++
						rest = rest[end+1:]
					}
				}
			}
			if !maps.Equal(got, want) {
				t.Errorf("epoch %d has %d distinct pieces, want %d once each", epoch, len(got), len(want))
			}
			if full := float64(tokens) / float64(f.Rows()*256); full < 0.85 {
				t.Errorf("the rows are %.2f full", full)
			}
		}
		if int64(len(noised)) < f.Rows()*3/2 {
			t.Errorf("two epochs of %d rows have %d distinct inputs", f.Rows(), len(noised))
		}
	}
}

func TestAnyNumberOfRanksGetsTheSameGlobalBatch(t *testing.T) {
	dir := prepared(t, corpus.Parquet)
	global := func(ranks int) (steps []string) {
		feeds := make([]*Feed, ranks)
		for rank := range feeds {
			var err error
			feeds[rank], err = open(t, dir, func(o *Options) { o.Rank, o.Ranks, o.MicroBatch, o.Limit = rank, ranks, 2, 17 })
			jt.Must(t, err)
		}
		for n := range int64(6) { // the third step of an epoch has one row
			parts := map[int][]row{}
			for _, f := range feeds {
				maps.Copy(parts, step(t, f, n))
			}
			maps.DeleteFunc(parts, func(_ int, rows []row) bool { return len(labels(rows[0])) == 0 })
			steps = append(steps, fmt.Sprint(parts))
		}
		return steps
	}
	for ranks := 2; ranks <= 4; ranks++ {
		if !slices.Equal(global(ranks), global(1)) {
			t.Errorf("%d ranks differ from one", ranks)
		}
	}
}

// A checkpoint resumes only if later releases make the same batches. A change here needs a new Version.
func TestOrderAndNoiseAreStable(t *testing.T) {
	o, n := order{seed: 7, count: 1000, batch: 4, length: byRemainder}, testNoiser(PaperNoise(Infill))
	const want = "[886 85 285 784] [0 -2 5 6 7 8 9 10 -1 13 14 15 16 17 18 19] [-1 1 -1 -1 4 -2 6 7 8 9 10 -1]"
	rows, _ := o.rows(300)
	n.source.Seed(mix(7, 1), mix(5))
	if got := fmt.Sprint(rows, n.infill(nil, counting(20)), n.shadow(nil, counting(12))); got != want {
		t.Errorf("got %s", got)
	}
}

func TestFineTuningTensors(t *testing.T) {
	vocabulary := jt.Write(t, filepath.Join(t.TempDir(), "vocab.txt"), []byte(strings.ReplaceAll("[PAD] [UNK] [CLS] [SEP] [MASK] a b c ##c ;", " ", "\n")))
	o := jt.Options(t, nil, jt.Write(t, filepath.Join(t.TempDir(), "in.jsonl"), jt.Lines(jt.Record{"title": "a", "abstract": "bc a c a", "keywords": "b;bc a"})))
	jt.Must(t, MakeExamples(t, o, example.Settings{Prompt: "{title} {abstract}", Normalise: "none", MaxSource: 64, MaxTarget: 64}, filepath.Dir(vocabulary), 0))
	const x = NoLabel
	for objective, want := range map[Objective]row{
		Seq2Seq: {"input_ids": {2, 5, 6, 8, 5, 3}, "attention_mask": {1, 1, 1, 1, 1, 1}, "decoder_input_ids": {2, 6, 8, 5, 9, 6}, "labels": {6, 8, 5, 9, 6, 3}},
		Tagging: {"input_ids": {2, 5, 6, 8, 5, 3}, "attention_mask": {1, 1, 1, 1, 1, 1}, "labels": {x, 0, 1, x, 2, x}},
		Masked: {
			"input_ids":      {2, 5, 6, 8, 5, 3 /**/, 6, 8, 3 /**/, 4, 4, 4},
			"token_type_ids": {0, 0, 0, 0, 0, 0 /**/, 1, 1, 1 /**/, 1, 1, 1},
			"position_ids":   {0, 1, 2, 3, 4, 5 /**/, 6, 7, 8 /**/, 6, 7, 8},
			"visible":        {6, 6, 6, 6, 6, 6 /**/, 6, 7, 8 /**/, 6, 7, 8},
			"labels":         {x, x, x, x, x, x /**/, x, x, x /**/, 6, 8, 3},
		},
	} {
		f, err := open(t, o.Output, func(o *Options) {
			if o.Objective, o.MaxSource = objective, 6; objective == Masked {
				o.MaxTarget, o.Noise.MaskRatio, o.Noise.RandomShare = 3, 1, 0
			}
		})
		jt.Must(t, err)
		if got := step(t, f, 0)[0][0]; !maps.EqualFunc(got, want, slices.Equal) {
			t.Errorf("%s: got %v, want %v", objective, got, want)
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	flip := func(pattern string) (undo func()) {
		paths, _ := filepath.Glob(pattern)
		content, err := os.ReadFile(paths[0])
		jt.Must(t, err)
		changed := bytes.Clone(content)
		changed[len(changed)/2] ^= 1
		jt.Write(t, paths[0], changed)
		return func() { jt.Write(t, paths[0], content) }
	}
	dir, cache := prepared(t, corpus.Parquet), t.TempDir()
	stream := func() error {
		f, err := open(t, dir, func(o *Options) { o.Cache = cache })
		if err != nil {
			return err
		}
		return f.Stream(t.Context(), io.Discard, 0, f.StepsPerEpoch())
	}
	for _, c := range []struct{ file, want string }{
		{dir + "/tokens/split=train/*", "tokens/split=train/in-"},
		{dir + "/tokenizer/tokenizer.json", "tokenizer.json has changed"},
		{cache + "/*/rows", "fails its checksum"},
		{cache + "/*/entries", "delete that folder"},
	} {
		undo := flip(c.file)
		if err := stream(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s changed: %v", c.file, err)
		}
		undo()
		if err := stream(); err != nil {
			t.Errorf("with %s restored: %v", c.file, err)
		}
	}
	entries, _ := filepath.Glob(cache + "/*/entries")
	jt.Must(t, os.Truncate(entries[0], 5*entrySize))
	if err := stream(); err == nil || !strings.Contains(err.Error(), "cut short") {
		t.Errorf("with the index cut short: %v", err)
	}
}
