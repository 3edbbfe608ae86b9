package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/run/metrics"
	"paperpipe/internal/testenv"
)

// labelledPapers gives each the phrase of its title, and one of its abstract.
func labelledPapers(prefix string, n int) []jt.Record {
	papers := jt.Papers(prefix, n)
	for _, p := range papers {
		words := strings.Fields(p["abstract"].(string))
		p["keywords"] = []string{strings.TrimPrefix(p["title"].(string), "On the "), strings.Join(words[4:6], " ")}
	}
	return papers
}

// records returns what each step in a folder of cells has recorded, which changes if it is run again.
func records(t *testing.T, cells string) map[string]string {
	paths, err := filepath.Glob(filepath.Join(cells, "*", "*.json"))
	jt.Must(t, err)
	all := map[string]string{}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		jt.Must(t, err)
		all[filepath.Base(filepath.Dir(path))+"/"+filepath.Base(path)] = string(content)
	}
	return all
}

func cellsOf(t *testing.T, dir string) map[string]metrics.Cell {
	cells := map[string]metrics.Cell{}
	for _, c := range readMetrics(t, dir).Study.Cells {
		cells[c.Name] = c
	}
	return cells
}

const cheapStudy = `
train: train.jsonl
valid: valid.jsonl
test:
  mine: test.jsonl
  NUS: {path: odd.jsonl, field: {keywords: meta.tags}, limit: 10}
seeds: [1, 2]
sizes: 110
systems:
  YAKE: {search: {top-k: [1, 30, 2]}, choose: present F1@10}
  "one | two & 50%": {model: tfidf, predict: {top-k: 1}}
  ranker:
  its first: {model: ranker, predict: {top-k: 1}}
`

func TestStudyRunsEachCellOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	test, odd := labelledPapers("test", 30), labelledPapers("odd", 15)
	jt.Write(t, "test.jsonl", jt.Lines(test...))
	jt.Write(t, "train.jsonl", jt.Lines(append(labelledPapers("train", 300), test...)...))
	jt.Write(t, "valid.jsonl", jt.Lines(labelledPapers("valid", 20)...))
	for _, p := range odd {
		p["meta"] = jt.Record{"tags": p["keywords"]}
		delete(p, "keywords")
	}
	jt.Write(t, "odd.jsonl", jt.Lines(odd...))
	jt.Write(t, "study.yaml", []byte(cheapStudy))
	study := func(more ...string) string {
		return pipeline(t, append([]string{"run", "study", "--config", "study.yaml", "--output", "out", "--jobs", "2"}, more...)...)
	}

	if listed := study("--dry-run"); !strings.Contains(listed, "Cells: 9, of which 9 are to run") || !strings.Contains(listed, "No input is missing") {
		t.Error(listed)
	}
	if _, err := os.Stat("out"); err == nil {
		t.Fatal("a dry run wrote its output")
	}
	study("--only", "yake")
	if cells := cellsOf(t, "out"); cells["YAKE"].Status != metrics.CellDone || cells["ranker/size=110/seed=1"].Status != metrics.CellPending {
		t.Fatalf("after --only: %+v", cells)
	}
	study()
	cells, first := cellsOf(t, "out"), records(t, "out/cells")
	var best metrics.Cell
	for name, c := range cells {
		if c.Status != metrics.CellDone || c.PredictCPU <= 0 || (c.TrainCPU > 0) != (c.System == "ranker") {
			t.Errorf("%s: %+v", name, c)
		}
		if c.Trial && (best.Validation == nil || *c.Validation > *best.Validation) {
			best = c
		}
	}
	if cells["YAKE"].Values != best.Values || best.Values != "top-k=30" {
		t.Errorf("the search chose %q, and its best trial is %+v", cells["YAKE"].Values, best)
	}
	if a, b := cells["ranker/size=110/seed=2"].Model, cells["its first/size=110/seed=2"].Model; a != b || a == cells["ranker/size=110/seed=1"].Model {
		t.Errorf("the models are %s and %s", a, b)
	}
	pipeline(t, "verify", "out")
	page, _ := os.ReadFile("out/report.html")
	pipeline(t, "report", "out")
	if again, _ := os.ReadFile("out/report.html"); string(again) != string(page) || !strings.Contains(string(page), "one | two &amp; 50%") {
		t.Error("the page is drawn otherwise from the folder alone, or lacks a system")
	}
	table, _ := os.ReadFile("out/tables/results.md")
	for _, want := range []string{`| one \| two \& 50% |`, "(22.4)", `NUS\* F1@5`, "It has 10 documents, and the paper's has 211", "±"} {
		if !strings.Contains(string(table), want) {
			t.Errorf("no %q in\n%s", want, table)
		}
	}
	if !testing.Short() {
		testenv.Python(t, filepath.Join(testenv.Root(), "cmd/pipeline/testdata/study.py"), "out", manualPage("study.md"))
	}

	// Other names, another layout, another output and moved files are the same work. A new row is its own.
	jt.Must(t, os.Mkdir("moved", 0o777))
	for _, name := range []string{"train", "valid", "test", "odd"} {
		jt.Must(t, os.Rename(name+".jsonl", "moved/"+name+".jsonl"))
	}
	jt.Write(t, "study.yaml", []byte(strings.Replace(cheapStudy, "its first", "renamed", 1)+`  kpminer:
tables:
  mine: {tests: mine, phrases: all, measures: F1@10, against: YAKE}
figures:
  shown: {kind: examples, systems: [YAKE, ranker], papers: 2}
  timed: {kind: speed, systems: kpminer, repeats: 2}
  curve: {kind: curve, systems: [YAKE, ranker]}
`))
	study("--data", "moved", "--output", "other", "--cells", "out/cells")
	added := records(t, "out/cells")
	maps.DeleteFunc(added, func(name, content string) bool { return first[name] == content })
	if names := slices.Sorted(maps.Keys(added)); len(names) != 3 || slices.ContainsFunc(names, func(name string) bool { return !strings.Contains(name, "/kpminer-") }) {
		t.Errorf("these were run: %q", names)
	}
	for _, name := range []string{"tables/mine.tests.tex", "tables/shown.md", "figures/timed.svg", "figures/curve.svg"} {
		if _, err := os.Stat("other/" + name); err != nil {
			t.Error(err)
		}
	}

	// A changed test set is scored again, and its training papers are cleared again. Lost scores are made again.
	lost, _ := filepath.Glob("out/cells/predictions/kpminer-*/scores/*.parquet")
	jt.Must(t, os.Remove(lost[0]))
	if listed := study("--data", "moved", "--dry-run"); !strings.Contains(listed, "of which 1 are to run") {
		t.Error(listed)
	}
	study("--data", "moved")
	jt.Write(t, "moved/test.jsonl", jt.Lines(test[1:]...))
	if listed := study("--data", "moved", "--dry-run"); !strings.Contains(listed, "Cells: 10, of which 7 are to run") {
		t.Error(listed)
	}
}

func TestStudyTablesHaveTheScoresOfKeyphrase(t *testing.T) {
	gold, dir := testenv.Shared(t, "data/benchmarks/semeval/test_src.txt"), t.TempDir()
	path, _ := json.Marshal(gold)
	config := jt.Write(t, filepath.Join(dir, "study.yaml"), []byte("systems: [kpminer]\ntest: "+string(path)))
	pipeline(t, "run", "study", "--config", config, "--output", dir+"/study")
	pipeline(t, "run", "keyphrase", "--model", "kpminer", "--input", gold, "--output", dir+"/phrases")
	type row struct {
		Phrases string  `parquet:"phrases"`
		CutOff  string  `parquet:"cutoff"`
		F1      float64 `parquet:"f1,optional"`
		Paper   float64 `parquet:"paper_f1,optional"`
		Same    bool    `parquet:"same_test_as_paper,optional"`
	}
	want := row{"present", "@5", readMetrics(t, dir+"/phrases").Scores["present"]["@5"].F1, 0.244, true}
	if got := jt.Rows[row](t, dir, "study/results/summary.parquet")[0]; got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestEveryStudyFileIsValid(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(testenv.Root(), "studies", "*.yaml"))
	jt.Must(t, err)
	t.Chdir(t.TempDir())
	t.Setenv("HF_HUB_OFFLINE", "1")
	t.Setenv("HF_HOME", "hub")
	// The paper's rows, by their seeds and data sets, and what they start from.
	cells := map[string]int{
		"table-1": 8*3 + 1, "table-2": (6*3 + 1) * 2, "table-3": 8 * 3 * 2, "table-4": (5*3 + 6) * 2, "table-5": 1 + 3*3 + 2, "table-7": 10 + 5,
		"tables-9-10": 9 + (8+18)*3 + 2, "tables-11-12": 9 + (8+16)*3 + 1, "figure-3": 8*6*3 + 1, "figure-4": 5, "figure-6": 5 + 1,
		"appendix-d": 4 * (192 + 3), "all": 304, "small": 26,
	}
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".yaml")
		listed := pipeline(t, "run", "study", "--config", file, "--dry-run", "--data", "nowhere")
		_, missing, _ := strings.Cut(listed, "Missing inputs: ")
		if !strings.Contains(listed, fmt.Sprintf("Cells: %d, of which %[1]d are to run", cells[name])) ||
			!strings.Contains(missing, "checkpoint ") || !strings.Contains(missing, "nowhere") {
			t.Errorf("%s should have %d cells, and lack papers and checkpoints:\n%s", name, cells[name], listed)
		}
		for line := range strings.Lines(missing) {
			if strings.Contains(line, "nowhere") && !strings.Contains(line, "Source: ") {
				t.Errorf("%s does not say where to get this: %s", name, line)
			}
		}
	}
	if left, _ := os.ReadDir("."); len(left) > 0 || len(files) != len(cells) {
		t.Errorf("%d study files, whose dry runs left %v", len(files), left)
	}
}
