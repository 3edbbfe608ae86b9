package jobs

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"paperpipe/internal/run"
	"paperpipe/internal/run/corpus"
	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/storage/table"
	"paperpipe/internal/tokenizer"
	"paperpipe/sinks/report"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// prepRun is a run as the command makes it. The extra level lets run.Options win where both have a field.
type prepRun struct {
	run.Options
	own
}

type own struct{ PrepOptions }

func smallPrep(common run.Options) prepRun { return prepRun{common, own{PrepOptions{VocabSize: 200}}} }

func (o prepRun) run(ctx context.Context) (*Summary, error) {
	return Prep(run.WithOptions(ctx, o.Options), o.PrepOptions)
}

func runPrep(t *testing.T, o prepRun) *report.Result {
	t.Helper()
	result, err := o.run(t.Context())
	jt.Must(t, err)
	return result
}

// twoFiles is a plain file and a compressed one of three chunks, with copies across them.
func twoFiles(t *testing.T) string {
	dir := t.TempDir()
	a, b := jt.Papers("a", 120), jt.Papers("b", 1100)
	b[5]["abstract"] = nil
	b[700]["title"], b[700]["abstract"] = a[3]["title"], a[3]["abstract"]
	b[1050]["id"], b[1050]["title"] = "b9", b[9]["title"]
	jt.Write(t, filepath.Join(dir, "a.jsonl"), jt.Lines(a...))
	jt.Write(t, filepath.Join(dir, "b.jsonl.gz"), jt.Lines(b...))
	return dir
}

func documents(t *testing.T, dir string) map[string]table.Document {
	byID := map[string]table.Document{}
	for _, d := range jt.Rows[table.Document](t, dir, "documents/*/*.parquet") {
		byID[d.ID] = d
	}
	return byID
}

func TestEveryRecordIsAccountedFor(t *testing.T) {
	o := smallPrep(jt.Options(t, nil, twoFiles(t)))
	records := runPrep(t, o).Records
	want := map[string]int64{"no_abstract": 1, "duplicate": 1, "duplicate_id": 1}
	if records.Read != 1220 || records.Kept != 1217 || !maps.Equal(records.Rejected, want) {
		t.Errorf("records = %+v", records)
	}
	if kept := len(documents(t, o.Output)); kept != 1217 {
		t.Errorf("%d distinct documents", kept)
	}
	rejects := jt.Rejects(t, o.Output)
	for place, detail := range map[string]string{
		"b.jsonl.gz:6":   "the record has no abstract",
		"b.jsonl.gz:701": "has the same text as a3 (a.jsonl line 4)",
		"b.jsonl.gz:10":  "gives way to the text of b9 (b.jsonl.gz line 1051)",
	} {
		if rejects[place].Detail != detail {
			t.Errorf("%s: %+v", place, rejects[place])
		}
	}
}

func TestMetricsTimeEveryStage(t *testing.T) {
	o := smallPrep(jt.Options(t, nil, twoFiles(t)))
	o.Workers = 1 // or some stages of write would start under vocab
	var got []string
	for _, phase := range runPrep(t, o).Phases {
		for _, s := range phase.Stages {
			got = append(got, phase.Name+" "+s.Name)
			steps := 0.0
			for _, step := range s.Steps {
				got, steps = append(got, phase.Name+" "+s.Name+" "+step.Name), steps+step.Busy
			}
			if s.Busy <= 0 || s.Waiting < 0 || steps > s.Busy+1e-5 {
				t.Errorf("%s has %+v", phase.Name, s)
			}
		}
	}
	want := []string{
		"scan read", "scan process", "scan process parse", "scan process metadata", "scan process repair", "scan process language", "scan process clean",
		"scan process pack", "scan store", "vocab read", "vocab count", "vocab learn merges",
		"write read", "write hold out", "write unpack", "write write documents", "write commit", "write tokenize", "write write tokens",
	}
	// A shard is committed while the next is begun, so those stages come in either order.
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("the stages are %q, want %q", got, want)
	}
}

func TestSplitsTakeTheSmallestIDHashes(t *testing.T) {
	// The second file's ids all collide with the first's, and it is the final ids that count.
	dir := t.TempDir()
	for _, name := range []string{"x", "y"} {
		papers := jt.Papers(name, 600)
		for i, p := range papers {
			if p["id"] = i; name == "y" {
				p["title"], p["abstract"] = "Tides", fmt.Sprint("The moon pulls at the sea twice in each day, as we saw on trip ", i, ".")
			}
		}
		jt.Write(t, filepath.Join(dir, name+".jsonl"), jt.Lines(papers...))
	}
	o := smallPrep(jt.Options(t, nil, dir))
	runPrep(t, o)
	ids := slices.SortedFunc(maps.Keys(documents(t, o.Output)), func(a, b string) int {
		x, y := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
		return bytes.Compare(x[:], y[:])
	})
	for split, want := range map[string][]string{"test": ids[:12], "valid": ids[12:24], "train": ids[24:]} {
		for _, kind := range []string{"documents", "tokens"} {
			var got []string
			for _, row := range jt.Rows[struct {
				ID string `parquet:"id"`
			}](t, o.Output, kind+"/split="+split+"/*.parquet") {
				got = append(got, row.ID)
			}
			if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
				t.Errorf("%s of %s: wrong ids (%d of %d)", kind, split, len(got), len(want))
			}
		}
	}
	if corpus.HoldOutOnePercent(99)[0].Size != 0 || corpus.HoldOutOnePercent(170_000_000)[0].Size != 10_000 {
		t.Error("a split is 1% of the corpus, and 10,000 at most")
	}
}

func TestTokensSpellTitleAndAbstract(t *testing.T) {
	papers := jt.Papers("p", 30)
	papers[0]["title"] = ""
	papers[1]["abstract"] = "We show that the Größe of the 中 glyph is the same as that of a <mask> in all of the fonts."
	o := smallPrep(jt.Options(t, nil, jt.Write(t, filepath.Join(t.TempDir(), "in.jsonl"), jt.Lines(papers...))))
	o.KeepUnicode = true
	runPrep(t, o)
	tok, err := tokenizer.Load(filepath.Join(o.Output, "tokenizer"))
	jt.Must(t, err)
	rows := jt.Rows[table.Tokens](t, o.Output, "tokens/*/*.parquet")
	for i, p := range papers {
		want := strings.TrimSpace(fmt.Sprint(p["title"], " ", p["abstract"]))
		if got := tok.Decode(rows[i].IDs, true); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSameBytesAtAnyWorkersAndMemory(t *testing.T) {
	input := twoFiles(t)
	for _, format := range []string{corpus.Parquet, corpus.Arrow} {
		var want map[string]string
		for _, machine := range []struct{ workers, memory int }{{1, 1 << 30}, {2, 1 << 30}, {7, 1 << 32}, {3, 100_000}} {
			o := smallPrep(jt.Options(t, nil, input))
			o.Workers, o.Memory, o.ShardFormat, o.Dedup = machine.workers, int64(machine.memory), format, corpus.DedupNear
			runPrep(t, o)
			if got := jt.Snapshot(t, o.Output); want == nil {
				want = got
			} else if !maps.Equal(got, want) {
				t.Errorf("%s, %+v: the bytes differ", format, machine)
			}
		}
	}
}

func TestFilesThatNumberTheirRowsAlikeAreKeptApart(t *testing.T) {
	dir := t.TempDir()
	for i, name := range []string{"x", "y"} {
		var papers []jt.Record
		for id, s := range subjects[2*i : 2*i+2] {
			papers = append(papers, jt.Record{"id": id, "title": s[0], "abstract": s[1], "keywords": "graph;sensor"})
		}
		jt.Write(t, filepath.Join(dir, name+".jsonl"), jt.Lines(append(papers, papers[1])...))
	}
	o := smallPrep(jt.Options(t, nil, dir))
	runPrep(t, o)
	docs := documents(t, o.Output)
	if got := slices.Sorted(maps.Keys(docs)); !slices.Equal(got, []string{"0", "1", "y.jsonl:0", "y.jsonl:1"}) {
		t.Errorf("ids = %q", got)
	}
	if d := docs["0"]; !d.Labelled || !slices.Equal(d.Keywords, []string{"graph", "sensor"}) {
		t.Errorf("the gold was not carried over: %+v", d)
	}
	if r := jt.Rejects(t, o.Output); len(r) != 2 || !strings.Contains(r["y.jsonl:3"].Detail, "y.jsonl:1 (y.jsonl line 2)") {
		t.Errorf("rejects = %+v", r)
	}
}

func TestACopyOfARejectedPaperIsKept(t *testing.T) {
	papers := jt.Papers("p", 4)
	papers[0]["id"], papers[0]["title"] = "p1", papers[1]["title"]
	for _, p := range papers[2:] {
		p["title"], p["abstract"] = papers[0]["title"], papers[0]["abstract"]
	}
	o := smallPrep(jt.Options(t, nil, jt.Write(t, filepath.Join(t.TempDir(), "in.jsonl"), jt.Lines(papers...))))
	runPrep(t, o)
	r := jt.Rejects(t, o.Output)
	if len(r) != 2 || r["in.jsonl:1"].Reason != "duplicate_id" || !strings.Contains(r["in.jsonl:4"].Detail, "p2 (in.jsonl line 3)") {
		t.Errorf("rejects = %+v", r)
	}
}

func TestRemovalsNameTheirTwinOrCause(t *testing.T) {
	dir := t.TempDir()
	papers := jt.Papers("p", 10)
	long := ""
	for _, p := range jt.Papers("long", 5) {
		long += p["abstract"].(string) + " "
	}
	papers[1]["abstract"] = long
	papers[2] = jt.Record{"id": "p2", "title": papers[1]["title"], "abstract": long + "We add a proof."}
	papers[3] = jt.Record{"id": "p3", "title": papers[0]["title"], "abstract": papers[0]["abstract"]}
	papers[4]["title"] = "Measuring the Drift of Glaciers with Cheap Radio Beacons"
	testSet := jt.Lines(jt.Record{"id": "t7", "title": papers[4]["title"], "abstract": papers[4]["abstract"], "keywords": "x"})
	o := smallPrep(jt.Options(t, nil, jt.Write(t, filepath.Join(dir, "in.jsonl"), jt.Lines(papers...))))

	o.Dedup = corpus.DedupNone
	if kept := runPrep(t, o).Records.Kept; kept != 10 {
		t.Errorf("--dedup none kept %d", kept)
	}
	o.Dedup = corpus.DedupNear
	o.Decontaminate = []string{jt.Write(t, filepath.Join(dir, "test.jsonl"), testSet)}
	o.Block = []string{jt.Write(t, filepath.Join(dir, "block.txt"), []byte("\ufeffp5\r\n\r\n\"p6\"\r\n"))}
	runPrep(t, o)
	rejects := jt.Rejects(t, o.Output)
	for line, want := range map[int][2]string{
		3: {"near_duplicate", "p1 (in.jsonl line 2)"}, 4: {"duplicate", "p0 (in.jsonl line 1)"},
		5: {"contaminated", "t7"}, 6: {"blocked", "block list"}, 7: {"blocked", "block list"},
	} {
		if r := rejects[fmt.Sprint("in.jsonl:", line)]; r.Reason != want[0] || !strings.Contains(r.Detail, want[1]) {
			t.Errorf("line %d: %+v, want %q", line, r, want)
		}
	}

	list := o.Block
	o.Block = nil
	jt.Must(t, os.RemoveAll(filepath.Join(o.Output, "_work")))
	if blocked := runPrep(t, o).Records.Rejected["blocked"]; blocked != 2 {
		t.Errorf("a run without --block blocked %d", blocked)
	}
	o.Unblock = list
	if blocked := runPrep(t, o).Records.Rejected["blocked"]; blocked != 0 {
		t.Errorf("--unblock left %d blocked", blocked)
	}
}

func TestReusedTokenizerGivesTheSameShards(t *testing.T) {
	first := smallPrep(jt.Options(t, nil, twoFiles(t)))
	runPrep(t, first)
	want := jt.Snapshot(t, first.Output)
	delete(want, "manifest.json")
	for _, path := range []string{"", "tokenizer", "tokenizer/tokenizer.json", "tokenizer/sentencepiece.bpe.model"} {
		o := smallPrep(jt.Options(t, nil, first.Inputs...))
		o.Tokenizer, o.VocabSize = filepath.Join(first.Output, path), 150
		runPrep(t, o)
		got := jt.Snapshot(t, o.Output)
		if delete(got, "manifest.json"); !maps.Equal(got, want) {
			t.Errorf("--tokenizer OUT/%s: the bytes differ", path)
		}
	}
}

func TestLimitCountsAcrossFiles(t *testing.T) {
	input := twoFiles(t)
	for _, limit := range []int64{1, 120, 121, 700} {
		o := smallPrep(jt.Options(t, nil, input))
		if o.Limit = limit; runPrep(t, o).Records.Read != limit {
			t.Errorf("--limit %d read another number", limit)
		}
	}
}
