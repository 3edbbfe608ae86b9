package nightly

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"paperpipe/internal/run"
	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/score"
	"paperpipe/internal/storage/table"
	"paperpipe/sinks/report"
)

func defaults(common run.Options) Options {
	return Options{Options: common, ModelOptions: ModelOptions{Model: "yake"}, Language: "en", Protocol: score.Paper}
}

func runJob(t *testing.T, o Options) *report.Result {
	t.Helper()
	result, err := Run(t.Context(), o)
	jt.Must(t, err)
	return result
}

// revision returns a paper with a sentence added.
func revision(r jt.Record, sentence string) jt.Record {
	r = maps.Clone(r)
	r["abstract"] = fmt.Sprint(r["abstract"], " ", sentence)
	return r
}

func drop(t *testing.T, dir, name string, records ...jt.Record) string {
	return jt.Write(t, filepath.Join(dir, name), jt.Lines(records...))
}

// currentRows returns each paper's text hash and phrases, having checked that the
// two tables agree and hold each paper once.
func currentRows(t *testing.T, dir string) map[string]string {
	t.Helper()
	phrases := map[string][]string{}
	for _, k := range jt.Rows[table.Keyphrase](t, dir, "keyphrases/*/*.parquet") {
		if phrases[k.ID] = append(phrases[k.ID], k.Phrase); int(k.Rank) != len(phrases[k.ID]) {
			t.Errorf("%s has rank %d out of turn", k.ID, k.Rank)
		}
	}
	papers := map[string]string{}
	for _, p := range jt.Rows[table.Paper](t, dir, "papers/*/*.parquet") {
		if papers[p.ID] != "" || !slices.Equal(p.Keyphrases, phrases[p.ID]) {
			t.Errorf("%s comes twice, or the tables disagree on it", p.ID)
		}
		papers[p.ID] = fmt.Sprint(p.TextHash, p.Keyphrases)
		delete(phrases, p.ID)
	}
	if len(phrases) > 0 {
		t.Errorf("%d papers have phrases but no row", len(phrases))
	}
	return papers
}

// tables returns a digest of each file but those that record the runs themselves.
func tables(t *testing.T, dir string) map[string]string {
	files := jt.Snapshot(t, dir)
	for _, name := range []string{table.RunsFile, prometheusFile, "manifest.json"} {
		delete(files, name)
	}
	return files
}

func counts(r *report.Result) string {
	return fmt.Sprintf("read %d kept %d skipped %d rejected %v", r.Records.Read, r.Records.Kept, r.Records.Skipped, r.Records.Rejected)
}

func TestRowsDescribeTheStoredText(t *testing.T) {
	title, abstract := "CafÃ© Networks  with 𝛼-Stable Noise", "We study IEEE 802 links in a caf&eacute; and show that\nthe 𝛼-stable noise of the coffee grinders is the cause of packet loss."
	o := defaults(jt.Options(t, nil, drop(t, t.TempDir(), "in.jsonl", jt.Record{"id": "x", "title": title, "abstract": abstract, "year": 2020})))
	o.TopK = new(4)
	result := runJob(t, o)
	p := jt.Rows[table.Paper](t, o.Output, "papers/run_date=*/*.parquet")[0]
	if want := fmt.Sprintf("%x", sha256.Sum256([]byte(title+"\x00"+abstract))); p.TextHash != want {
		t.Error("text_hash is not that of the raw text")
	}
	if !strings.HasPrefix(p.Title, "Café Networks with") || p.Year != 2020 || p.Lang != "en" || p.RawOutput != nil ||
		!strings.HasPrefix(p.Model, "yake@") || p.RunID != result.RunID || len(p.Keyphrases) != 4 || result.Scores != nil {
		t.Errorf("row = %+v", p)
	}
	for _, k := range jt.Rows[table.Keyphrase](t, o.Output, "keyphrases/run_date=*/*.parquet") {
		field := []rune(map[string]string{"title": p.Title, "abstract": p.Abstract}[k.Field])
		if span := string(field[*k.StartChar:*k.EndChar]); !strings.EqualFold(span, k.Phrase) {
			t.Errorf("%q is located at %q", k.Phrase, span)
		}
	}
}

func TestMetricsTimeTheModel(t *testing.T) {
	var got []string
	for _, phase := range runJob(t, defaults(jt.Options(t, nil, drop(t, t.TempDir(), "in.jsonl", jt.Papers("p", 3)...)))).Phases {
		for _, s := range phase.Stages {
			got = append(got, phase.Name+" "+s.Name)
		}
	}
	want := "scan read, scan process, scan store, keyphrase read, keyphrase model, keyphrase write parts, keyphrase commit"
	if strings.Join(got, ", ") != want {
		t.Errorf("the stages are %q, want %s", got, want)
	}
}

func TestNightsEndAsOneRunOverTheFinalPapers(t *testing.T) {
	dir := t.TempDir()
	papers := jt.Papers("p", 600)
	french := jt.Record{"id": "fr", "title": "Les ponts", "abstract": "Nous montrons que les ponts de bois durent plus longtemps quand ils sont couverts."}
	revised := revision(papers[130], "It fails for a rugged antenna.")
	o := defaults(jt.Options(t, nil, dir))

	for i, night := range []struct {
		records []jt.Record
		want    string
	}{
		{nil, "read 0 kept 0 skipped 0 rejected map[]"},
		{append(papers[:300:300], french), "read 301 kept 300 skipped 0 rejected map[language:1]"},
		{nil, "read 301 kept 0 skipped 300 rejected map[language:1]"},
		{papers[250:], "read 651 kept 300 skipped 350 rejected map[language:1]"},
		{[]jt.Record{revised}, "read 652 kept 1 skipped 649 rejected map[language:1 superseded:1]"},
		{nil, "read 652 kept 0 skipped 650 rejected map[language:1 superseded:1]"},
	} {
		if night.records != nil {
			drop(t, dir, fmt.Sprint(9-i, ".jsonl"), night.records...)
		}
		if got := counts(runJob(t, o)); got != night.want {
			t.Errorf("night %d: %s, want %s", i, got, night.want)
		}
	}
	papers[130] = revised
	once := defaults(jt.Options(t, nil, drop(t, t.TempDir(), "all.jsonl", papers...)))
	once.Workers = 1
	if runJob(t, once); !maps.Equal(currentRows(t, o.Output), currentRows(t, once.Output)) {
		t.Error("the tables differ from those of one run")
	}
	if rejects := jt.Rows[table.Reject](t, o.Output, "rejects/*.parquet"); len(rejects) != 2 {
		t.Errorf("rejects = %+v", rejects)
	}
}

func TestAnotherModelTakesOnlyNewPapersUnlessBackfilling(t *testing.T) {
	var log bytes.Buffer
	o := defaults(jt.Options(t, &log, drop(t, t.TempDir(), "in.jsonl", jt.Papers("p", 20)...)))
	runJob(t, o)
	o.TopK = new(2)
	if kept := runJob(t, o).Records.Kept; kept != 0 || !strings.Contains(log.String(), "papers=20") {
		t.Errorf("kept %d; the log:\n%s", kept, &log)
	}
	o.Backfill = true
	if first, second := runJob(t, o).Records.Kept, runJob(t, o).Records.Kept; first != 20 || second != 0 {
		t.Errorf("backfills kept %d and then %d", first, second)
	}
	if n := len(jt.Rows[table.Keyphrase](t, o.Output, "keyphrases/*/*.parquet")); n != 40 || len(currentRows(t, o.Output)) != 20 {
		t.Errorf("%d phrases", n)
	}
}

func TestTestSetsAreScoredWholeAndKeptApart(t *testing.T) {
	dir := t.TempDir()
	o := defaults(jt.Options(t, nil))
	for _, set := range []string{"x", "y", "x"} {
		papers := jt.Papers(set, 4)
		papers[1]["abstract"] = ""
		papers[2]["abstract"] = "Nous montrons que les ponts de bois durent plus longtemps quand ils sont couverts " + set
		for i, p := range papers {
			p["title"], p["abstract"] = fmt.Sprint(set, i), strings.ReplaceAll(p["abstract"].(string), "n", "n"+set)
			p["id"], p["keywords"] = i, "graph;sensor;kernel;protein;market"
		}
		o.Inputs = []string{drop(t, dir, set+"/test.jsonl", papers...)}
		if result := runJob(t, o); result.Statistics.Documents != 4 || len(result.Records.Rejected) > 0 || result.Normaliser != "kp20k" {
			t.Errorf("%s: %s, %+v", set, counts(result), result.Scoring)
		}
	}
	if n := len(currentRows(t, o.Output)); n != 8 {
		t.Errorf("%d papers", n)
	}
}

func TestBlockedPapersLeaveAndStayOut(t *testing.T) {
	dir := t.TempDir()
	o := defaults(jt.Options(t, nil, drop(t, dir, "in.jsonl", jt.Papers("p", 5)...)))
	runJob(t, o)
	o.Block = []string{jt.Write(t, filepath.Join(dir, "ids.txt"), []byte("p3\n"))}
	for range 2 {
		got := counts(runJob(t, o))
		if papers := currentRows(t, o.Output); len(papers) != 4 || papers["p3"] != "" || !strings.HasSuffix(got, "[blocked:1]") {
			t.Errorf("%s; %d papers", got, len(papers))
		}
		o.Block = nil
	}
}

func TestDeletedFileIsMadeAgain(t *testing.T) {
	for _, folder := range []string{"papers", "keyphrases"} {
		o := defaults(jt.Options(t, nil, drop(t, t.TempDir(), "in.jsonl", jt.Papers("p", 300)...)))
		runJob(t, o)
		want := currentRows(t, o.Output)
		parts, _ := filepath.Glob(filepath.Join(o.Output, folder, "*", "*.parquet"))
		jt.Must(t, os.Remove(parts[1]))
		if kept := runJob(t, o).Records.Kept; kept != batchSize || !maps.Equal(currentRows(t, o.Output), want) {
			t.Errorf("a part of %s deleted: %d papers redone, or the tables differ", folder, kept)
		}
	}
}

func TestLostFileThatCannotBeRedoneStopsTheRun(t *testing.T) {
	for _, folder := range []string{"papers", "keyphrases"} {
		dir := t.TempDir()
		o := defaults(jt.Options(t, nil, drop(t, dir, "1.jsonl", jt.Papers("p", 5)...)))
		runJob(t, o)
		parts, _ := filepath.Glob(filepath.Join(o.Output, folder, "*", "*.parquet"))
		jt.Must(t, os.Rename(parts[0], filepath.Join(dir, "away")))
		before := tables(t, o.Output)
		o.Inputs = []string{drop(t, dir, "2.jsonl", jt.Papers("q", 5)...)}
		if folder == "keyphrases" { // their rows have the texts
			if kept := runJob(t, o).Records.Kept; kept != 10 || len(currentRows(t, o.Output)) != 10 {
				t.Errorf("%d papers were done", kept)
			}
			continue
		}
		if _, err := Run(t.Context(), o); err == nil || !strings.Contains(err.Error(), "is missing, and 5 papers") ||
			!maps.Equal(tables(t, o.Output), before) {
			t.Errorf("%s: error %v, or the folder changed", folder, err)
		}
		jt.Must(t, os.Rename(filepath.Join(dir, "away"), parts[0]))
		if runJob(t, o); len(currentRows(t, o.Output)) != 10 {
			t.Errorf("%s: papers were lost", folder)
		}
	}
}

func TestManifestIsRebuiltAfterWorkWasDeleted(t *testing.T) {
	dir := t.TempDir()
	o := defaults(jt.Options(t, nil, dir))
	for i, lost := range []string{"_work", "manifest.json"} {
		drop(t, dir, fmt.Sprint(i, ".jsonl"), jt.Papers(lost, 3)...)
		runJob(t, o)
		jt.Must(t, os.RemoveAll(filepath.Join(o.Output, lost)))
	}
	if got := counts(runJob(t, o)); got != "read 6 kept 0 skipped 6 rejected map[]" || len(currentRows(t, o.Output)) != 6 {
		t.Error(got)
	}
}

func TestDamagedInputReplacesNothing(t *testing.T) {
	dir := t.TempDir()
	papers := jt.Papers("p", 50)
	o := defaults(jt.Options(t, nil, drop(t, dir, "in.jsonl.gz", papers...)))
	runJob(t, o)
	want := currentRows(t, o.Output)

	papers[7]["title"] = "Garbled by a flipped bit"
	content, _ := os.ReadFile(drop(t, dir, "in.jsonl.gz", papers...))
	content[len(content)-6]++ // the checksum
	jt.Must(t, os.WriteFile(o.Inputs[0], content, 0o666))
	result := runJob(t, o)
	if !strings.HasSuffix(counts(result), "[damaged_input:1]") || !strings.Contains(result.Problems[0], "may be garbled") ||
		!maps.Equal(currentRows(t, o.Output), want) {
		t.Errorf("%s, problems %q, or the tables changed", counts(result), result.Problems)
	}
}

func TestLaterFlagBeatsLaterName(t *testing.T) {
	dir := t.TempDir()
	texts := jt.Papers("p", 2)
	texts[1] = revision(texts[0], "It is new.")
	o := defaults(jt.Options(t, nil, drop(t, dir, "old.jsonl", texts[0]), drop(t, dir, "new.jsonl", texts[1])))
	if runJob(t, o); jt.Rejects(t, o.Output)["old.jsonl:1"].Reason != "superseded" {
		t.Errorf("rejects = %+v", jt.Rejects(t, o.Output))
	}
}

func TestEachRejectIsRecordedOnce(t *testing.T) {
	dir := t.TempDir()
	o := defaults(jt.Options(t, nil, dir))
	bare := func(id string) jt.Record { return jt.Record{"id": id, "title": "T", "abstract": ""} }
	for _, night := range []struct {
		records []jt.Record
		limit   int64
		want    string
	}{
		{[]jt.Record{bare("a")}, 0, "a"},
		{[]jt.Record{bare("a"), bare("b")}, 0, "a b"}, // appended to
		{[]jt.Record{bare("a"), bare("b")}, 1, "a b"},
		{[]jt.Record{bare("c")}, 0, "a b c"}, // overwritten
	} {
		drop(t, dir, "in.jsonl", night.records...)
		o.Limit = night.limit
		runJob(t, o)
		var ids []string
		for _, r := range jt.Rows[table.Reject](t, o.Output, "rejects/*.parquet") {
			ids = append(ids, r.ID)
		}
		if slices.Sort(ids); strings.Join(ids, " ") != night.want {
			t.Errorf("got %q, want %q", ids, night.want)
		}
	}
}

func TestNoFailedDiskOperationLosesOrRepeatsAPaper(t *testing.T) {
	dir := t.TempDir()
	old := defaults(jt.Options(t, nil, drop(t, dir, "old.jsonl", jt.Papers("p", 4)...)))
	runJob(t, old)
	next := jt.Papers("q", batchSize+2)
	next[0], next[1] = revision(jt.Papers("p", 4)[0], "It is new."), jt.Record{"id": "p1", "year": 2020}
	withdrawn := idList(t, "p2")
	input := drop(t, dir, "new.jsonl", next...)

	var want map[string]string
	attempts := 0
	jt.EachFault(t, func(t *testing.T, fault jt.Fault) error {
		o := defaults(jt.Options(t, nil, input))
		o.Block = withdrawn
		o.Fault = func(op, path string) error {
			if op == "create" || op == "sync" { // the job sees these fail as it does the write or rename beside them
				return nil
			}
			return fault(op, path)
		}
		jt.Must(t, os.CopyFS(o.Output, os.DirFS(old.Output)))
		_, failure := Run(t.Context(), o)
		if attempts++; attempts%3 == 0 {
			jt.Must(t, os.RemoveAll(filepath.Join(o.Output, "_work")))
		}
		o.Fault = nil
		runJob(t, o)
		if got := currentRows(t, o.Output); want == nil {
			want = got
		} else if len(got) != batchSize+3 || !maps.Equal(got, want) {
			t.Errorf("after %v, the tables differ from an unbroken run's", failure)
		}
		return failure
	})
}

func TestOddDocumentsGetAStatus(t *testing.T) {
	book := strings.Repeat("The glacier sensor of the valley sends a frost warning to the farm. ", 40_000)
	o := defaults(jt.Options(t, nil, drop(t, t.TempDir(), "in.jsonl",
		jt.Record{"id": "empty", "title": "", "abstract": ""}, jt.Record{"id": "stopwords", "title": "", "abstract": "It is so, and it was so."},
		jt.Record{"id": "word", "title": "", "abstract": "Glaciers"}, jt.Record{"id": "book", "title": "A Book", "abstract": book})))
	o.Language, o.Model = "any", "builtin"
	if got := counts(runJob(t, o)); got != "read 4 kept 3 skipped 0 rejected map[no_abstract:1]" {
		t.Error(got)
	}
	for _, p := range jt.Rows[table.Paper](t, o.Output, "papers/*/*.parquet") {
		if (p.Status == "no_phrases") != (p.ID == "stopwords") || p.InputTruncated != (p.ID == "book") {
			t.Errorf("%s: status %s, input_truncated %v", p.ID, p.Status, p.InputTruncated)
		}
	}
}
