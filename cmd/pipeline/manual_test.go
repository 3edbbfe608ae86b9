package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/sample"
	"paperpipe/internal/testenv"
)

func manualPage(name string) string { return filepath.Join(testenv.Root(), "docs", name) }

// runManual runs a page's shell examples in a new working folder with some drops, and returns what each printed.
func runManual(t *testing.T, page string) (stdout, stderr []string) {
	t.Chdir(filepath.Dir(jt.Write(t, filepath.Join(t.TempDir(), "it's [here]", "withdrawn.txt"), []byte("p1\n"))))
	records := []jt.Record{{"id": "bare", "title": "No abstract", "abstract": ""}}
	for i := range 8 {
		r := jt.Record{
			"id": fmt.Sprint("p", i), "title": "Sensor networks", "year": 2020 + i%2, "fields_of_study": []string{"Engineering"},
			"abstract":  "We study energy use in sensor networks, and show that the energy use of sensor networks is low.",
			"citations": 10, "authors": []jt.Record{{"name": "Ö, O'N"}},
		}
		if i >= 6 {
			r["title"], r["abstract"], r["citations"] = `=SUM(1) of "river", ice`, "We show that river ice raises the level of the water.", 1
		}
		records = append(records, r)
	}
	jt.Write(t, "drops/papers.jsonl", jt.Lines(records...))
	text, err := os.ReadFile(manualPage(page))
	jt.Must(t, err)
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(text, -1) {
		var log strings.Builder
		cmd := exec.Command("sh", "-ec", string(block[1]))
		cmd.Stderr = &log
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s: %v\n%s", block[1], err, &log)
		}
		stdout, stderr = append(stdout, string(out)), append(stderr, log.String())
	}
	return stdout, stderr
}

func TestTheNightlyPageRuns(t *testing.T) {
	_, logs := runManual(t, "nightly.md")
	for line := range strings.Lines(logs[0]) {
		if !json.Valid([]byte(line)) {
			t.Errorf("not JSON: %s", line)
		}
	}
	gauges, err := os.ReadFile("textfiles/pipeline.prom")
	if m := readMetrics(t, "phrases"); logs[0] == "" || m.Table.RolledBack != 7 || m.Table.Papers != 7 || !strings.Contains(string(gauges), "stored_papers 7") {
		t.Errorf("%+v, %s, %v", m.Table, gauges, err)
	}
	late := exec.Command("pipeline", "run", "keyphrase", "--input", "drops", "--output", "phrases", "--deadline", "1ns")
	if code := codeOf(late.Run()); code != exitPartial {
		t.Errorf("a run past its deadline exits with %d", code)
	}
}

func TestTheQueriesPageRuns(t *testing.T) {
	needsReferences(t)
	printed, _ := runManual(t, "queries.md")
	var piped struct{ Keyphrases []string }
	if err := json.Unmarshal([]byte(printed[len(printed)-1]), &piped); err != nil || len(piped.Keyphrases) == 0 {
		t.Errorf("the piped run printed %q: %v", printed[len(printed)-1], err)
	}
	testenv.Python(t, filepath.Join(testenv.Root(), "cmd/pipeline/testdata/nightly.py"), "docs", manualPage("queries.md"), manualPage("formats.md"))
}

func TestExportsForOtherScorersKeepTheScores(t *testing.T) {
	dir := t.TempDir()
	jt.Must(t, os.CopyFS(dir, sample.Files))
	t.Chdir(dir)
	pipeline(t, "run", "keyphrase", "--input", sample.Labelled, "--output", "phrases", "--model", "tfidf")
	pipeline(t, "export", "phrases", "--format", "deepkpg", "--output", "lines")
	pipeline(t, "run", "eval", "--gold", "lines/test.source", "--predictions", "lines/pipeline_hypotheses.txt", "--output", "scores")
	own, exported := readMetrics(t, "phrases").Scores["all"], readMetrics(t, "scores").Scores["all"]
	if !maps.Equal(own, exported) || own["@M"].F1 == 0 {
		t.Errorf("keyphrase says %v and its export %v", own, exported)
	}

	var sources, targets, predictions string
	for line := range strings.Lines(pipeline(t, "export", "phrases", "--format", "kpeval")) {
		var p struct{ Source, Target, Predictions string }
		jt.Must(t, json.Unmarshal([]byte(line), &p))
		sources, targets, predictions = sources+p.Source+"\n", targets+p.Target+"\n", predictions+p.Predictions+"\n"
	}
	for name, got := range map[string]string{"test.source": sources, "test.target": targets, "pipeline_hypotheses.txt": predictions} {
		if want, _ := os.ReadFile("lines/" + name); got != string(want) {
			t.Errorf("KPEval's lines are not those of %s", name)
		}
	}
	if code := codeOf(exec.Command("pipeline", "export", "phrases", "--output", sample.Labelled).Run()); code != exitUsage {
		t.Errorf("exporting over a file exits with %d", code)
	}
}
