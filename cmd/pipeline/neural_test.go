package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"paperpipe/internal/model/modeltest"
	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/storage/table"
	"paperpipe/internal/testenv"
)

var (
	// Each topic has a phrase that is in its papers, and one that is not.
	topics  = [][2]string{{"graph cuts", "vision"}, {"hash tables", "storage"}, {"sensor nets", "radio"}, {"type rules", "logic"}}
	fillers = strings.Fields("we show that a new way is fast on all the data")
)

func topicalPapers(prefix string, n int) (papers []jt.Record) {
	rng := rand.New(rand.NewPCG(uint64(n), 9))
	words := func(n int) string {
		chosen := make([]string, n)
		for i := range chosen {
			chosen[i] = fillers[rng.IntN(len(fillers))]
		}
		return strings.Join(chosen, " ")
	}
	for i := range n {
		topic := topics[i%len(topics)]
		papers = append(papers, jt.Record{
			"id": fmt.Sprint(prefix, i), "title": words(2), "keywords": topic[0] + ";" + topic[1],
			"abstract": words(1+rng.IntN(3)) + " " + topic[0] + " " + words(1+rng.IntN(3)),
		})
	}
	return papers
}

// workshop is a folder with labelled papers, and a WordPiece vocabulary for them.
type workshop string

func newWorkshop(t *testing.T) workshop {
	needsReferences(t)
	t.Parallel()
	w := workshop(t.TempDir())
	jt.Write(t, w.path("train.jsonl"), jt.Lines(topicalPapers("train", 240)...))
	tokens := append(strings.Fields("[PAD] [UNK] [CLS] [SEP] [MASK] [ ] sep . ; graph cut hash table sensor net type rule ##s vision storage radio logic"), fillers...)
	jt.Write(t, w.path("wordpiece/vocab.txt"), []byte(strings.Join(tokens, "\n")))
	jt.Write(t, w.path("wordpiece/config.json"), []byte(`{"model_type": "bert"}`)) // as in hub models with no tokenizer_config.json
	return w
}

func (w workshop) path(name string) string { return filepath.Join(string(w), name) }

// train returns the arguments that train a very small model. A setting of the form KEY=VALUE is given to --set.
func (w workshop) train(recipe, output string, more ...string) []string {
	args := []string{"run", "train", "--recipe", recipe, "--size", "tiny", "--output", w.path(output), "--workers", "1"}
	if !slices.Contains(more, "--input") {
		args = append(args, "--input", w.path("train.jsonl"))
	}
	for _, arg := range append([]string{
		"tokenizer=" + w.path("wordpiece"), "width=32", "heads=4", "feed_forward=64", "encoder_layers=1", "decoder_layers=1", "positions=128",
		"max_source_tokens=64", "max_target_tokens=32", "micro_batch=16", "steps=150", "warmup_steps=10", "learning_rate=1e-2",
	}, more...) {
		if strings.Contains(arg, "=") {
			args = append(args, "--set")
		}
		args = append(args, arg)
	}
	return args
}

func TestEveryFamilyLearnsAndIsServedAsPyTorchWould(t *testing.T) {
	w := newWorkshop(t)
	pipeline(t, "run", "prep", "--input", w.path("train.jsonl"), "--output", w.path("corpus"), "--language", "any", "--vocab-size", "200")
	pipeline(t, "run", "examples", "--input", w.path("train.jsonl"), "--output", w.path("examples"), "--tokenizer", w.path("corpus"))
	pipeline(t, w.train("scibart-pretrain", "pretrained", "--input", w.path("corpus"), "max_source_tokens=16", "steps=100")...)
	if loss := readMetrics(t, w.path("pretrained")).Learning.TrainLoss; loss[99].Loss > loss[0].Loss/2 {
		t.Errorf("pre-training took the loss from %.2f to %.2f", loss[0].Loss, loss[99].Loss)
	}

	unseen := topicalPapers("test", 12)
	test := jt.Write(t, w.path("test.jsonl"), jt.Lines(unseen...))
	served := map[string]string{}
	for _, args := range [][]string{
		{"scibart", "--input", w.path("examples"), "--base", w.path("pretrained"), "steps=200"},
		{"t5", "tokenizer=" + modeltest.Folder(t, "t5"), "prompt={abstract}", "steps=300"},
		{"bert-g", "steps=400", "label_smoothing=0"},
		{"roberta-g", "--input", w.path("examples"), "steps=400", "label_smoothing=0.01"},
		{"b2r-2+10", "--base", w.path("bert-g"), "steps=200"},
		{"tagger-roberta-crf", "--base", w.path("roberta-g"), "steps=40"},
		{"tagger-encoder-frozen", "--base", w.path("b2r-2+10"), "learning_rate=0.1"},
		{"tagger-encoder", "--base", w.path("scibart"), "steps=40"},
	} {
		recipe, out := args[0], t.TempDir()
		pipeline(t, w.train(recipe, recipe, args[1:]...)...)
		pipeline(t, "verify", w.path(recipe))
		pipeline(t, "run", "keyphrase", "--model", w.path(recipe), "--input", test, "--output", out, "--workers", "1")
		scores, tagger := readMetrics(t, out).Scores, strings.HasPrefix(recipe, "tagger")
		if present, absent := scores["present"]["@M"].F1, scores["absent"]["@M"].F1; present < 0.9 || !tagger && absent < 0.9 {
			t.Errorf("%s has an F1 of %.2f for present phrases and %.2f for absent ones, at a loss of %v",
				recipe, present, absent, readMetrics(t, w.path(recipe)).Learning.ValidLoss)
		}
		served[w.path(recipe)] = out
	}
	w.compareWithPyTorch(t, unseen, served)

	card, err := os.ReadFile(w.path("scibart/README.md"))
	jt.Must(t, err)
	for _, part := range []string{"weights of `pretrained`, for which no licence was found", "| `train.jsonl` | KP20k | 240 |", "| absent | 33.3 | 100.0 |", "learning_rate: 0.01"} {
		if !strings.Contains(string(card), part) || strings.Contains(string(card), string(w)) {
			t.Errorf("the model card lacks %q, or names a path:\n%s", part, card)
		}
	}
	if logs, _ := filepath.Glob(w.path("scibart/logs/events.out.tfevents.*")); len(logs) != 1 {
		t.Errorf("the TensorBoard logs are %q", logs)
	}
	fails(t, exitUsage, "another tokenizer than that of bert-g", w.train("bert-g", "mixed", "--input", w.path("examples"), "--base", w.path("bert-g")))
	fails(t, exitUsage, `has model_type "bart", and recipe bert-g takes`, w.train("bert-g", "mixed", "--base", w.path("scibart")))
}

// compareWithPyTorch takes the output of keyphrase for each model's folder.
func (w workshop) compareWithPyTorch(t *testing.T, papers []jt.Record, served map[string]string) {
	var texts [][2]any
	for _, p := range papers {
		texts = append(texts, [2]any{p["title"].(string) + " .", p["abstract"]})
	}
	encoded, _ := json.Marshal(texts)
	script := slices.AppendSeq([]string{"-B", "testdata/predict.py", jt.Write(t, w.path("texts.json"), encoded)}, maps.Keys(served))
	var want map[string][][]string
	jt.Must(t, json.Unmarshal(testenv.Python(t, script...), &want))
	for folder, out := range served {
		var got [][]string
		for _, p := range jt.Rows[table.Paper](t, out, "papers/*/*.parquet") {
			got = append(got, p.Keyphrases)
		}
		if name := filepath.Base(folder); !slices.EqualFunc(got, want[name], slices.Equal) {
			t.Errorf("%s: Go gives %q and PyTorch %q", name, got, want[name])
		}
	}
}

// fails runs the command, which must end with this code and message.
func fails(t *testing.T, code int, message string, args []string) {
	t.Helper()
	out, err := exec.Command("pipeline", args...).CombinedOutput()
	if codeOf(err) != code || !strings.Contains(string(out), message) {
		t.Errorf("exit code %d, want %d and %q:\n%s", codeOf(err), code, message, out)
	}
}

func TestTheLoopInTheDocsTrains(t *testing.T) {
	w := newWorkshop(t)
	pipeline(t, "run", "prep", "--input", w.path("train.jsonl"), "--output", w.path("corpus"), "--language", "any", "--vocab-size", "200")
	page, err := os.ReadFile("../../docs/training.md")
	jt.Must(t, err)
	_, loop, _ := strings.Cut(string(page), "```python\n")
	loop, _, _ = strings.Cut(loop, "```")
	const before = `
import os, sys, torch, transformers as hf
os.chdir(sys.argv[1])
os.environ["PIPELINE_CACHE"] = "cache"
torch.manual_seed(0)
halves = {f"{half}_{k}": v for half in ("encoder", "decoder") for k, v in dict(layers=1, attention_heads=1, ffn_dim=8).items()}
model = hf.BartForConditionalGeneration(hf.BartConfig(vocab_size=202, d_model=8, **halves)).eval()
optimizer = torch.optim.Adam(model.parameters(), 0.05)
`
	var steps int
	var loss float64
	_, err = fmt.Sscan(string(testenv.Python(t, "-c", before+loop+`print(batch["step"][0].as_py() + 1, model(**tensors).loss.item())`, string(w))), &steps, &loss)
	if err != nil || steps != 20 || loss > 4 { // guessing among 202 tokens costs 5.3
		t.Errorf("the loss is %.2f after %d steps: %v", loss, steps, err)
	}
}
