package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/sample"
	"paperpipe/internal/testenv"
)

func needsReferences(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the Python references")
	}
}

func TestOtherLibrariesReadOurOutput(t *testing.T) {
	needsReferences(t)
	input, out := t.TempDir(), t.TempDir()
	jt.Must(t, os.CopyFS(input, sample.Files))
	papers := jt.Papers("p", 200)
	papers[0]["date"] = "1969-12-31"
	papers[1]["abstract"] = "We show that a literal <s> or <mask> in the 𝛼 text of a Größe 中文 paper is only plain text."
	jt.Write(t, filepath.Join(input, "more.jsonl"), jt.Lines(papers...))

	pipeline(t, "run", "prep", "--input", input, "--output", out+"/parquet", "--vocab-size", "900")
	pipeline(t, "run", "prep", "--input", input, "--output", out+"/arrow", "--shard-format", "arrow", "--ascii=false")
	pipeline(t, "run", "keyphrase", "--input", input, "--output", out+"/phrases")
	testenv.Python(t, "testdata/read_outputs.py", out+"/arrow")
	if got := string(testenv.Python(t, "testdata/read_outputs.py", out+"/parquet", out+"/phrases")); !strings.Contains(got, "'1969-12-31'") {
		t.Errorf("the earliest date and year are %s", got)
	}
}

func TestATrainingTeamCanLoadACorpus(t *testing.T) {
	needsReferences(t)
	dir := t.TempDir()
	// All are named alike and share a cache, which must not mix them up.
	var corpora []string
	for i, c := range []struct {
		papers int
		format string
	}{{300, "parquet"}, {200, "arrow"}, {20, "parquet"}} {
		input := jt.Write(t, fmt.Sprint(dir, "/", i, ".jsonl"), jt.Lines(jt.Papers("p", c.papers)...))
		corpora = append(corpora, fmt.Sprint(dir, "/", i, "/corpus"))
		pipeline(t, "run", "prep", "--input", input, "--output", corpora[i], "--vocab-size", "200", "--shard-format", c.format)
	}
	testenv.Python(t, append([]string{"testdata/load_corpus.py", dir + "/cache"}, corpora...)...)
}

func TestThePrepPageRuns(t *testing.T) {
	printed, _ := runManual(t, "prep.md")
	if all := strings.Join(printed, ""); !strings.Contains(all, "rejected as no_abstract") || !strings.Contains(all, "rejected: blocked") {
		t.Errorf("the examples printed:\n%s", all)
	}
}

func TestInspectFindsAPaperByAnyOfItsIDs(t *testing.T) {
	dir, papers := t.TempDir(), jt.Papers("p", 3)
	papers[0]["doi"], papers[0]["pmid"], papers[0]["arxiv_id"] = "10.5555/Moss", "4711", "2101.00001v2"
	papers[1]["doi"], papers[1]["abstract"] = "10.5555/bare", nil
	input := jt.Write(t, dir+"/a.jsonl", jt.Lines(papers...))
	pipeline(t, "run", "prep", "--input", input, "--output", dir+"/corpus", "--vocab-size", "100")
	for id, want := range map[string]string{
		"https://doi.org/10.5555/moss": "p0 (", "4711": "p0 (", "PMID:4711": "p0 (", "arXiv:2101.00001": "p0 (", "10.5555/BARE": "p1 (",
	} {
		if got := pipeline(t, "inspect", dir+"/corpus", "--id", id); !strings.HasPrefix(got, want) || strings.Count(got, ") was ") != 1 {
			t.Errorf("--id %s: %s", id, got)
		}
	}
	for range 2 {
		pipeline(t, "run", "keyphrase", "--input", input, "--output", dir+"/phrases", "--model", "tfidf")
		papers[0]["abstract"] = papers[0]["abstract"].(string) + " We add a proof."
		jt.Write(t, input, jt.Lines(papers...))
	}
	if got := pipeline(t, "inspect", dir+"/phrases", "--id", "4711"); !strings.Contains(got, "was replaced") || !strings.Contains(got, ") was keyphrased") {
		t.Errorf("a revised paper: %s", got)
	}
}

func TestPrepOnRealCorpora(t *testing.T) {
	needsReferences(t)
	for input, records := range map[string]int64{"train/acm": 75_876, "s2orc/2020/metadata_sample.jsonl.gz": 1000} {
		input, one, two := testenv.Shared(t, "data", input), t.TempDir(), t.TempDir()
		pipeline(t, "run", "prep", "--input", input, "--output", one, "--workers", "1")
		pipeline(t, "run", "prep", "--input", input, "--output", two, "--workers", "2")
		if read := readMetrics(t, one).Records.Read; read != records || !maps.Equal(jt.Snapshot(t, one), jt.Snapshot(t, two)) {
			t.Errorf("%s: read %d records, or one worker and two give other bytes", input, read)
		}
		testenv.Python(t, "testdata/read_outputs.py", one)
	}
}

func TestEvalGivesThePublishedScores(t *testing.T) {
	published, err := os.ReadFile(testenv.Shared(t, "reference/eval-golden/published.tsv"))
	jt.Must(t, err)
	outputs := map[string]string{}
	for _, line := range strings.Split(strings.TrimSpace(string(published)), "\n")[1:] {
		row := strings.Split(line, "\t")
		predictions := testenv.Shared(t, "data/predictions", row[0], row[1]+"_hypotheses.txt")
		if outputs[predictions] == "" {
			outputs[predictions] = t.TempDir()
			gold, _ := filepath.Glob(testenv.Shared(t, "data/benchmarks", row[1]) + "/deepkpg/test.source*")
			pipeline(t, "run", "eval", "--gold", gold[0], "--predictions", predictions, "--output", outputs[predictions])
		}
		m := readMetrics(t, outputs[predictions]).Scores[row[2]]["@"+row[3]]
		if got := fmt.Sprintf("%.5g\t%.5g\t%.5g", m.Precision, m.Recall, m.F1); !strings.HasSuffix(line, got) {
			t.Errorf("got %s for %s", got, line)
		}
	}
	if len(outputs) != 11 {
		t.Errorf("%d files of predictions", len(outputs))
	}
}

func TestKeyphraseAndEvalAgree(t *testing.T) {
	gold, out := testenv.Shared(t, "data/benchmarks/semeval/test_src.txt"), t.TempDir()
	pipeline(t, "run", "keyphrase", "--input", gold, "--output", out+"/phrases")
	pipeline(t, "run", "eval", "--gold", gold, "--predictions", out+"/phrases", "--output", out+"/scores")
	own, scored := readMetrics(t, out+"/phrases").Scores["present"], readMetrics(t, out+"/scores").Scores["present"]
	if !maps.Equal(own, scored) || own["@5"].F1 < 0.1 {
		t.Errorf("keyphrase says %v and eval %v", own, scored)
	}
}
