package design

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// load reads the first of some files, which are called 0.yaml, 1.yaml and so on.
func load(t testing.TB, given Given, files ...string) (*Study, error) {
	dir := t.TempDir()
	for i, content := range files {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".yaml")), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	some := Flags{Names: []string{"top-k", "prompt"}, Set: func(string, *yaml.Node) error { return nil }}
	return Load(filepath.Join(dir, "0.yaml"), Options{Predict: some, Given: func() Given { return given }})
}

// outline has a line for each cell: its name, what it needs, and its test sets.
func outline(s *Study) (lines []string) {
	for _, c := range s.Cells {
		line := c.Name
		for _, need := range c.Needs() {
			line += " < " + need.Name
		}
		for _, test := range c.Tests {
			line += " @" + test.Name
		}
		lines = append(lines, line)
	}
	return lines
}

const library = `
seeds: [1, 2]
datasets:
  papers: {train: a, valid: v, test: {A: ta, B: tb}}
  news: {train: n, test: tn, decontaminate: [news, more]}
  corpus: {train: c}
systems:
  unused: {recipe: bart}
  pre: {recipe: scibart-pretrain, train-on: corpus, seeds: 7}
  stage: {recipe: scibart-oagkx, base: pre, train-on: corpus, seeds: 7}
  tuned: {recipe: scibart, base: stage}
  b2b: {recipe: b2b-8+4, sizes: [all, 100]}
`

func TestCells(t *testing.T) {
	for _, c := range []struct {
		file string
		want []string
	}{
		{"tables: {t: {tests: A, systems: [stage, tuned]}}", []string{
			"pre/corpus/seed=7", "stage/corpus/seed=7 < pre/corpus/seed=7 @A",
			"tuned/papers/seed=1 < stage/corpus/seed=7 @A", "tuned/papers/seed=2 < stage/corpus/seed=7 @A",
		}},
		{"seeds: [3, 4]\nsystems: {tag: {recipe: tagger-encoder, base: b2b}}\ntables: {t: {tests: news}}", []string{
			"b2b/news/seed=3", "tag/news/seed=3 < b2b/news/seed=3 @news", "b2b/news/seed=4", "tag/news/seed=4 < b2b/news/seed=4 @news",
		}},
		{"systems: [yake]", []string{"yake @A @B @news"}},
		{"systems: {t5: {search: {batch: [8, 16]}}}\ntables: {t: {tests: B}}", []string{
			"t5/papers/seed=1/batch=8", "t5/papers/seed=1/batch=16",
			"t5/papers/seed=1 < t5/papers/seed=1/batch=8 < t5/papers/seed=1/batch=16 @B",
			"t5/papers/seed=2 < t5/papers/seed=1/batch=8 < t5/papers/seed=1/batch=16 @B",
		}},
		{"seeds: 1\nfigures: {f: {systems: b2b}, g: {kind: speed, systems: b2b, tests: B}}", []string{"b2b/papers/size=100/seed=1 @A", "b2b/papers/seed=1 @A"}},
		{"seeds: 1\nsystems: {tuned: {recipe: scibart}}\ntables: {t: {tests: A, systems: tuned}}", []string{"tuned/papers/seed=1 @A"}},
	} {
		s, err := load(t, Given{}, "include: 1.yaml\n"+c.file, library)
		if err != nil {
			t.Errorf("%s: %v", c.file, err)
		} else if got := outline(s); !slices.Equal(got, c.want) {
			t.Errorf("%s:\n got %q\nwant %q", c.file, got, c.want)
		}
	}
}

func TestSettingsWinInOrder(t *testing.T) {
	const file = `
train: a
valid: v
test: {A: {path: /t, limit: 50}, B: t}
set: {batch: 1, warmup_steps: 1, patience: 1, valid_rows: 1, eval_steps: 1, steps: 9}
systems:
  t5:
    set: {<<: {warmup_steps: 7, dropout: 0}, warmup_steps: 2, patience: 2, valid_rows: 2, eval_steps: 2}
    sizes: {10: {patience: 3, valid_rows: 3, eval_steps: 3, epochs: 5}}
    search: {valid-rows: [4], eval_steps: 4, top-k: 4}
    predict: {top-k: 1, prompt: "{title}"}
    predict-on: {B: {top-k: 5}}
`
	s, err := load(t, Given{Set: []string{"eval_steps=5"}, Data: "d", Limit: 70}, file)
	if err != nil {
		t.Fatal(err)
	}
	trial := s.Cells[0]
	r := trial.Recipe()
	if got := fmt.Sprint(r.Batch, r.WarmupSteps, r.Patience, r.ValidRows, r.EvalSteps, r.Steps, r.Epochs, r.Dropout); got != "1 2 3 4 5 0 5 0" {
		t.Errorf("the settings are %s", got)
	}
	if got := fmt.Sprint(trial.Flags(trial.Values, s.Tests[0], nil), trial.Flags(trial.Values, s.Tests[1], nil)); got != "map[prompt:{title} top-k:4] map[prompt:{title} top-k:5]" {
		t.Errorf("the flags are %s", got)
	}
	a, b := s.Tests[0], s.Tests[1]
	if a.Paths[0] != "/t" || b.Paths[0] != filepath.Join("d", "t") || a.Limit != 50 || b.Limit != 70 || len(trial.Data.Decontaminate) != 2 {
		t.Errorf("the test sets are %+v and %+v", a.Papers, b.Papers)
	}
}

func TestProblems(t *testing.T) {
	const data = "train: a\ntest: t\n"
	for file, want := range map[string]string{
		"":                             "nothing to run",
		"- a":                          "expected NAME: VALUE",
		"version: 2\n" + data:          "line 1: the file has version 2",
		"systems: [yake]":              "there is no test set",
		"test: t\nsystems: ranker":     "needs papers to learn from",
		"include: 9.yaml":              "line 1: include: ",
		data + "test: u":               `line 3: "test" is given twice`,
		data + "sizes: [1,000]":        "without commas",
		data + "seeds: 1, 2":           "must be a whole number",
		data + "systems: [yake, yake]": "already a system",
		data + "systems: {a: {recipe: t5, model: yake}}":                               "both a recipe and a model",
		data + "systems: {yake: {seeds: 3}}":                                           "seeds does not apply to model yake",
		data + "systems: {a: {recipe: t5, base: b}, b: {recipe: t5, base: a}}":         "starts from itself",
		data + "systems: {a: {recipe: t5, base: ranker}, ranker: }":                    "a base is a neural model",
		data + "systems: {a: {recipe: t5, base: bert-g}, bert-g: }":                    "makes a model of type bert",
		data + "systems: {tagger-encoder: }":                                           "give that as its base",
		data + "systems: {t5: {paper: T5-bass}}":                                       `did you mean "T5-base"`,
		data + "systems: {t5: {set: {steps: 1.5}}}":                                    "steps must be a whole number",
		data + "systems: {t5: {set: {prompt: {title}}}}":                               "put quotes round",
		data + "systems: {t5: {choose: loss, search: {top-k: [1, 2]}}}":                "does not change the loss",
		data + "systems: [yake]\ntables: {../up: }":                                    "names files",
		data + "systems: [yake]\ntables: {t: {systems: Yake}}":                         `did you mean "yake"`,
		data + "systems: [yake]\nfigures: {f: {kind: speed, sizes: 3}}":                `unknown key "sizes"`,
		data + "systems: [t5]\ntables: {t: {sizes: {5: {steps: 1}}}, u: {sizes: 5}}":   "two different cells",
		data + "systems: [scibart-pretrain]\ntables: {t: {systems: scibart-pretrain}}": "writes no keyphrases",
	} {
		if _, err := load(t, Given{}, file); !errors.As(err, new(Problems)) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngives %v, not %q", file, err, want)
		}
	}
}

func TestHugeStudiesAreRefused(t *testing.T) {
	ten := ": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]\n"
	grid := "train: a\ntest: t\nchoose: loss\nsystems:\n t5:\n  search:\n"
	aliases := "a0: &a0 [x, x]\n"
	for i, key := range strings.Fields("warmup_steps patience valid_rows eval_steps power clip_norm weight_decay score_papers") {
		grid += "   " + key + ten
		aliases += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprint("*a", i, ", "), 10))
	}
	for file, want := range map[string]string{grid: "over 10,000 cells", aliases: "stand for too much", "a: &a {<<: *a}": "nest too deep"} {
		if _, err := load(t, Given{}, file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, not %q", err, want)
		}
	}
}

func TestSyntaxErrorsNameTheirCause(t *testing.T) {
	for file, want := range map[string]string{
		"systems:\n\tyake:": "line 2 is indented with a tab", "test:\u00a0t\nsystems: yake": "line 1 has a no-break space", "```yaml\ntest: t\n```": "line 1 is a fence",
	} {
		if _, err := load(t, Given{}, file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, not %q", err, want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(library + "tables: {t: {systems: [tuned, b2b], against: b2b}}\nfigures: {f: {kind: speed, systems: b2b, runs: {a: {top-k: 1}}}}")
	f.Add("train: a\nvalid: v\ntest: [t]\nsystems: [yake, {a: {model: ranker, search: {top-k: [1, 2]}}}, ranker]\nsizes: {5: , all: }")
	f.Fuzz(func(t *testing.T, file string) {
		s, err := load(t, Given{}, file)
		if err != nil {
			return
		}
		for i, c := range s.Cells {
			if slices.ContainsFunc(c.Needs(), func(need *Cell) bool { return !slices.Contains(s.Cells[:i], need) }) {
				t.Errorf("%s comes before a cell that it needs", c.Name)
			}
		}
	})
}
