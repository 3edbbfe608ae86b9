package model

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"paperpipe/internal/model/decode"
	"paperpipe/internal/model/modeltest"
	"paperpipe/internal/testenv"
	"paperpipe/paper"
)

var fullParity = flag.Bool("parity", false, "compare with transformers on 100 abstracts of flan-t5-small and 20 each of bart-large-cnn, bart-base and t5-base, and on full-size encoders")

// answer is what transformers wrote for one prompt.
type answer struct {
	Prompt   string
	Source   []int32
	Tokens   []int32
	LogProbs []float64 `json:"log_probs"`
	Margin   float64
	Text     string
}

// decodePapers returns our tokens for each paper, having checked that the model was given the reference's ids.
func decodePapers(t *testing.T, g *Generator, papers []paper.Paper, answers []answer) []decode.Result {
	t.Helper()
	sources := make([][]int32, len(papers))
	for i := range papers {
		var err error
		sources[i], _, err = g.writer().prompter.Encode(&papers[i])
		must(t, err)
		if !slices.Equal(sources[i], answers[i].Source) {
			t.Fatalf("paper %d: input ids\n%v, want\n%v", i, sources[i], answers[i].Source)
		}
	}
	results, err := g.writer().decoder.Decode(t.Context(), sources)
	must(t, err)
	return results
}

// drift returns the greatest difference between our log-probabilities and the reference's.
func drift(r decode.Result, a answer) (worst float64) {
	for i, want := range a.LogProbs {
		worst = max(worst, math.Abs(float64(r.LogProbs[i])-want))
	}
	return worst
}

func needsPython(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("compares with PyTorch")
	}
}

const tolerance = 2e-3

// clearAnswers returns a fixture's answers and their papers. Rounding may turn a choice that was within the tolerance, so it leaves those out.
func clearAnswers(t *testing.T, folder string) ([]paper.Paper, []answer) {
	t.Helper()
	answers := slices.DeleteFunc(readJSON[[]answer](t, folder, "answers.json"), func(a answer) bool { return a.Margin < tolerance })
	papers, distinct := make([]paper.Paper, len(answers)), map[string]bool{}
	for i, a := range answers {
		papers[i].Abstract = a.Prompt
		distinct[fmt.Sprint(a.Tokens)] = true
	}
	if len(distinct) < 25 {
		t.Fatalf("%s has only %d distinct clear answers, too few to show a fault", folder, len(distinct))
	}
	return papers, answers
}

func checkAnswers(t *testing.T, g *Generator, papers []paper.Paper, answers []answer) {
	t.Helper()
	for i, r := range decodePapers(t, g, papers, answers) {
		if !slices.Equal(r.Tokens, answers[i].Tokens) {
			t.Fatalf("prompt %d: tokens\n%v, want\n%v", i, r.Tokens, answers[i].Tokens)
		}
		if d := drift(r, answers[i]); d > tolerance {
			t.Fatalf("prompt %d: log-probabilities differ by %g", i, d)
		}
	}
}

func TestTinyModelsMatchTransformers(t *testing.T) {
	needsPython(t)
	for _, name := range []string{
		"bart", "bart-rules", "bart-old", "scibart", "t5", "flan", "flan-resaved", "pair-bert", "pair-roberta", "masked-bert", "masked-roberta",
	} {
		folder := modeltest.Folder(t, name)
		papers, answers := clearAnswers(t, folder)
		for _, run := range []struct{ rows, threads int }{{1, 1}, {batchRows, 1}, {40, maxLanesAndMore}} {
			t.Run(fmt.Sprintf("%s/rows=%d,threads=%d", name, run.rows, run.threads), func(t *testing.T) {
				checkAnswers(t, openRows(t, folder, Options{Prompt: "{abstract}", Threads: run.threads}, run.rows), papers, answers)
			})
		}
	}
}

// TestEachRuleMatters shows that the test above would notice a setting that was ignored.
func TestEachRuleMatters(t *testing.T) {
	needsPython(t)
	folder := modeltest.Folder(t, "bart-rules")
	answers := readJSON[[]answer](t, folder, "answers.json")
	sources := make([][]int32, len(answers))
	for i, a := range answers {
		sources[i] = a.Source
	}
	path := filepath.Join(folder, generationFile)
	data, err := os.ReadFile(path)
	must(t, err)
	for _, key := range []string{
		"min_new_tokens", "repetition_penalty", "encoder_repetition_penalty", "encoder_no_repeat_ngram_size", "suppress_tokens",
		"begin_suppress_tokens", "bad_words_ids", "sequence_bias", "exponential_decay_length_penalty",
	} {
		must(t, os.WriteFile(path, bytes.Replace(data, []byte(`"`+key+`"`), []byte(`"unused"`), 1), 0o644))
		results, err := openRows(t, folder, Options{}, batchRows).writer().decoder.Decode(t.Context(), sources)
		must(t, err)
		if slices.EqualFunc(results, answers, func(r decode.Result, a answer) bool { return slices.Equal(r.Tokens, a.Tokens) }) {
			t.Errorf("no answer depends on %s", key)
		}
	}
}

func TestPublishedModelsMatchTransformers(t *testing.T) {
	needsPython(t)
	type target struct {
		model, prompt   string
		maxTokens       int // 0 leaves it to the checkpoint
		papers, atLeast int
	}
	targets := []target{{"google/flan-t5-small", "summarize: {title}. {abstract}", defaultOutputTokens, 6, 6}}
	if *fullParity {
		targets[0].papers, targets[0].atLeast = 100, 99
		targets = append(targets, target{"facebook/bart-large-cnn", "{title}. {abstract}", 0, 20, 20},
			target{"facebook/bart-base", "{title}. {abstract}", 40, 20, 20}, target{"google-t5/t5-base", "summarize: {title}. {abstract}", 40, 20, 20})
	}
	for _, target := range targets {
		t.Run(target.model, func(t *testing.T) {
			papers := realPapers(t, target.papers)
			folder, err := Fetch(t.Context(), target.model, nil)
			must(t, err)
			answers := referenceAnswers(t, folder, target.prompt, target.maxTokens, papers)
			for _, rows := range []int{1, batchRows} {
				g := openRows(t, target.model, Options{Prompt: target.prompt, MaxOutputTokens: target.maxTokens}, rows)
				equal, tokens, worst := 0, 0, 0.0
				for i, r := range decodePapers(t, g, papers, answers) {
					if raw, _ := g.writer().splitter.split(r); !slices.Equal(r.Tokens, answers[i].Tokens) || raw != answers[i].Text {
						t.Logf("paper %d (margin %g):\n%q, want\n%q", i, answers[i].Margin, raw, answers[i].Text)
						continue
					}
					equal, tokens, worst = equal+1, tokens+len(r.Tokens), max(worst, drift(r, answers[i]))
				}
				must(t, g.Close())
				t.Logf("batch %d: %d of %d equal, %d tokens, log-probabilities within %.1g", rows, equal, len(papers), tokens, worst)
				if equal < target.atLeast {
					t.Errorf("batch %d: want at least %d equal", rows, target.atLeast)
				}
			}
		})
	}
}

// realPapers returns the first n papers of the ACM training set.
func realPapers(t *testing.T, n int) []paper.Paper {
	t.Helper()
	f, err := os.Open(testenv.Shared(t, "data", "train", "acm", "part-00.jsonl.gz"))
	must(t, err)
	defer f.Close()
	text, err := gzip.NewReader(f)
	must(t, err)
	papers, lines := make([]paper.Paper, n), json.NewDecoder(text)
	for i := range papers {
		must(t, lines.Decode(&papers[i]))
	}
	return papers
}

func referenceAnswers(t *testing.T, folder, prompt string, maxTokens int, papers []paper.Paper) []answer {
	t.Helper()
	prompts := make([]string, len(papers))
	for i, p := range papers {
		prompts[i] = strings.NewReplacer("{title}", p.Title, "{abstract}", p.Abstract).Replace(prompt)
	}
	data, err := json.Marshal(prompts)
	must(t, err)
	limit := fmt.Sprint("--max-new-tokens=", maxTokens)
	return readJSON[[]answer](t, modeltest.Cached(t, "answers", [][]byte{[]byte(folder), []byte(limit), data}, func(path string) {
		file := filepath.Join(t.TempDir(), "prompts.json")
		must(t, os.WriteFile(file, data, 0o644))
		must(t, os.WriteFile(path, testenv.Python(t, modeltest.Testdata("reference.py"), folder, file, limit, "--batch=10"), 0o644))
	}))
}
