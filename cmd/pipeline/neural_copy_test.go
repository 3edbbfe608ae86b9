package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"paperpipe/internal/model"
	"paperpipe/internal/model/copier"
	"paperpipe/internal/phrase"
	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/storage/table"
	"paperpipe/internal/testenv"
	"paperpipe/paper"
)

// namingPapers are topical papers that also have a keyphrase whose first word is in no other paper.
func namingPapers(prefix string, n int) []jt.Record {
	papers, rng := topicalPapers(prefix, n), rand.New(rand.NewPCG(uint64(n), 3))
	for i, p := range papers {
		name := fmt.Sprintf("%s%dx method", prefix, i)
		topic := topics[i%len(topics)]
		// An absent phrase that starts with a word of the paper is learned in fewer steps.
		p["keywords"] = fmt.Sprintf("%s;%s;%s %s", name, topic[0], strings.Fields(topic[0])[1], topic[1])
		p["abstract"] = strings.Repeat("data ", rng.IntN(3)) + name + " " + p["abstract"].(string)
	}
	return papers
}

// copying returns the arguments that train a very small generator that copies. Its vocabulary has no room for a name.
func (w workshop) copying(recipe, output string, more ...string) []string {
	settings := map[string][]string{
		copier.CatSeq:      {"steps=120", "embedding=96", "dropout=0.05"},
		copier.ExHiRD:      {"steps=180", "embedding=96", "encoder_layers=2", "max_phrases=6", "max_phrase_words=3", "max_target_tokens=40"},
		copier.Transformer: {"steps=110", "decoder_layers=2"},
		copier.SetTrans:    {"steps=150", "max_phrases=6", "max_phrase_words=3"},
	}
	common := []string{
		"--input", w.path("naming.jsonl"), "tokenizer=", "vocab_words=27", "embedding=24", "max_target_tokens=16",
		"schedule=halving", "beta2=0.98", "score_papers=0",
	}
	return w.train(recipe, output, slices.Concat(common, settings[recipe], more)...)
}

func generate(t *testing.T, folder string, o model.Options, papers []paper.Paper) []model.Output {
	t.Helper()
	g, err := model.Open(t.Context(), folder, o)
	jt.Must(t, err)
	defer g.Close()
	outputs, err := g.Generate(t.Context(), papers)
	jt.Must(t, err)
	return outputs
}

func sameOutput(a, b model.Output) bool {
	return a.Truncated == b.Truncated && slices.EqualFunc(a.Phrases, b.Phrases, func(a, b phrase.Candidate) bool {
		return a.Text == b.Text && math.Abs(a.Score-b.Score) < 1e-3
	})
}

func TestGeneratorsThatCopy(t *testing.T) {
	w := newWorkshop(t)
	jt.Write(t, w.path("naming.jsonl"), jt.Lines(namingPapers("train", 240)...))
	unseen := namingPapers("test", 8)
	test := jt.Write(t, w.path("test.jsonl"), jt.Lines(unseen...))
	var folders []string
	for _, recipe := range copier.Architectures {
		out := t.TempDir()
		pipeline(t, w.copying(recipe, recipe)...)
		pipeline(t, "run", "keyphrase", "--model", w.path(recipe), "--input", test, "--output", out, "--workers", "1")
		// A third of the gold has a word that no training paper had.
		rows := jt.Rows[table.Paper](t, out, "papers/*/*.parquet")
		if f1 := readMetrics(t, out).Scores["all"]["@M"].F1; f1 < 0.9 || rows[0].RawOutput == nil || !strings.Contains(*rows[0].RawOutput, " ; ") {
			t.Errorf("%s has an F1 of %.2f, and first finds %q", recipe, f1, rows[0].Keyphrases)
		}
		t.Logf("%s ends at a loss of %v", recipe, readMetrics(t, w.path(recipe)).Learning.ValidLoss)
		folders = append(folders, w.path(recipe))
	}

	papers := []paper.Paper{{Tokenised: true}, {Title: "<sep> qq", Abstract: strings.Repeat("zz <unk> graph </s> ", 10), Tokenised: true}}
	for _, p := range unseen {
		papers = append(papers, paper.Paper{Title: p["title"].(string) + " .", Abstract: p["abstract"].(string), Tokenised: true})
	}
	t.Run("as PyTorch would, in any company", func(t *testing.T) { checkAgainstPyTorch(t, w, folders, papers) })
	t.Run("exclusion", func(t *testing.T) { checkExclusion(t, w.path("exhird-wild"), papers) })
	t.Run("damage", func(t *testing.T) { checkDamage(t, w.path("settrans"), papers) })

	// With no learning, a model that starts from another is that model, whatever sizes its recipe had.
	pipeline(t, w.copying("catseq", "again", "--base", w.path("catseq"), "width=64", "learning_rate=0", "steps=1", "score_papers=5")...)
	card, _ := os.ReadFile(w.path("again/README.md"))
	if before, after := jt.Snapshot(t, w.path("catseq")), jt.Snapshot(t, w.path("again")); before["model.safetensors"] != after["model.safetensors"] ||
		!strings.Contains(string(card), "On 5 validation papers") || !strings.Contains(string(card), "width: 32") {
		t.Errorf("the weights changed, or the card is wrong:\n%s", card)
	}
	pipeline(t, "run", "examples", "--input", test, "--output", w.path("words"), "--words", "20")
	pipeline(t, "run", "examples", "--input", test, "--output", w.path("subwords"), "--tokenizer", w.path("wordpiece"))
	ready := func(recipe, shards string, more ...string) []string {
		return append([]string{"run", "train", "--recipe", recipe, "--size", "tiny", "--input", w.path(shards), "--output", w.path("refused")}, more...)
	}
	fails(t, exitUsage, "other words than those of catseq", ready("catseq", "words", "--base", w.path("catseq")))
	fails(t, exitUsage, "it is a catseq model", ready("exhird", "words", "--base", w.path("catseq")))
	fails(t, exitUsage, "examples --words N", ready("catseq", "subwords"))
	fails(t, exitUsage, "examples --tokenizer NAME", ready("bart", "words"))
	fails(t, exitUsage, "is for ExHiRD", []string{"run", "keyphrase", "--input", test, "--output", w.path("refused"), "--exclusion-window", "4"})
}

func checkAgainstPyTorch(t *testing.T, w workshop, folders []string, papers []paper.Paper) {
	var texts [][2]string
	for _, p := range papers {
		texts = append(texts, [2]string{p.Title, p.Abstract})
	}
	encoded, _ := json.Marshal(texts)
	var wanted map[string][]model.Output
	script := append([]string{"-B", "testdata/predict_copy.py", jt.Write(t, w.path("texts.json"), encoded)}, folders...)
	jt.Must(t, json.Unmarshal(testenv.Python(t, script...), &wanted))
	if len(wanted) != 2*len(folders) {
		t.Fatalf("PyTorch ran %d models", len(wanted))
	}
	for name, want := range wanted {
		for _, o := range []model.Options{{Threads: 1}, {Threads: 2, Batch: 3}, {Threads: 1, Batch: 1}} {
			for i, got := range generate(t, w.path(name), o, papers) {
				if !sameOutput(got, want[i]) {
					t.Errorf("%s, paper %d: Go gives %v (cut off: %t) and PyTorch %v (%t)", name, i, got.Phrases, got.Truncated, want[i].Phrases, want[i].Truncated)
				}
			}
		}
	}
	for _, name := range copier.Architectures {
		rounded, wild := model.Options{Precision: "int8", Threads: 1}, w.path(name+"-wild")
		if together, alone := generate(t, wild, rounded, papers)[2:3], generate(t, wild, rounded, papers[2:3]); !reflect.DeepEqual(together, alone) {
			t.Errorf("%s in int8 gives %v in company and %v alone", name, together, alone)
		}
		sameText := func(a, b phrase.Candidate) bool { return a.Text == b.Text }
		if got, want := generate(t, w.path(name), rounded, papers)[2].Phrases, wanted[name][2].Phrases; !slices.EqualFunc(got, want, sameText) {
			t.Errorf("%s in int8 gives %v and PyTorch %v", name, got, want)
		}
		whole := generate(t, w.path(name), model.Options{}, papers[2:3])[0]
		if cut := generate(t, w.path(name), model.Options{MaxOutputTokens: 2}, papers[2:3])[0]; whole.Truncated || !cut.Truncated || cut.Raw == "" ||
			slices.ContainsFunc(cut.Phrases, func(p phrase.Candidate) bool { return strings.Contains(p.Text, " ") }) {
			t.Errorf("%s writes %+v, and in two tokens %+v", name, whole, cut)
		}
	}
}

// checkExclusion needs a model that repeats itself unless it is stopped.
func checkExclusion(t *testing.T, folder string, papers []paper.Paper) {
	for _, window := range []int{0, 1, 4} {
		nearest := math.MaxInt // two phrases that start with one word
		for _, output := range generate(t, folder, model.Options{ExclusionWindow: &window}, papers) {
			seen := map[string]int{}
			for i, p := range output.Phrases {
				first := strings.Fields(p.Text)[0]
				if before, ok := seen[first]; ok {
					nearest = min(nearest, i-before)
				}
				seen[first] = i
			}
		}
		if nearest != window+1 {
			t.Errorf("with a window of %d, a first word comes again after %d phrases", window, nearest)
		}
	}
}

func checkDamage(t *testing.T, folder string, papers []paper.Paper) {
	swap := func(from, to string) func([]byte) []byte {
		return func(content []byte) []byte { return bytes.Replace(content, []byte(from), []byte(to), 1) }
	}
	half := func(content []byte) []byte { return content[:len(content)/2] }
	for _, c := range []struct {
		file, want string
		change     func([]byte) []byte // nil to remove it
	}{
		{"words.json", "has no words.json", nil},
		{"words.json", "words.json: it is damaged", half},
		{"words.json", "not the vocabulary that config.json names", swap(`"graph"`, `"giraffe"`)},
		{"words.json", "upgrade pipeline", swap(`"format_version": 1`, `"format_version": 2`)},
		{"config.json", "upgrade pipeline", swap(`"format_version": 1`, `"format_version": 2`)},
		{"config.json", "where config.json calls for", swap(`"max_phrases": 6`, `"max_phrases": 8`)},
		{"config.json", "multiple of heads", swap(`"heads": 4`, `"heads": 0`)},
		{"config.json", "the weights lack tensor", swap(`"decoder_layers": 1`, `"decoder_layers": 2`)},
		{"pipeline.json", "has no pipeline.json", nil},
		{"pipeline.json", "describes a copy model", swap(`"copy"`, `"seq2seq"`)},
		{"model.safetensors", "model.safetensors", half},
		{"model.safetensors", "are not numbers", func(content []byte) []byte {
			return append(content[:len(content)-400], bytes.Repeat([]byte{0xff}, 400)...)
		}},
	} {
		damaged := t.TempDir()
		jt.Must(t, os.CopyFS(damaged, os.DirFS(folder)))
		path := filepath.Join(damaged, c.file)
		content, err := os.ReadFile(path)
		jt.Must(t, err)
		if jt.Must(t, os.Remove(path)); c.change != nil {
			jt.Write(t, path, c.change(content))
		}
		g, err := model.Open(t.Context(), damaged, model.Options{})
		if err == nil {
			_, err = g.Generate(t.Context(), papers)
			_ = g.Close()
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.file, err, c.want)
		}
	}
	if _, err := model.Open(t.Context(), folder, model.Options{ExclusionWindow: new(1)}); err == nil || !strings.Contains(err.Error(), "is for ExHiRD") {
		t.Errorf("a window for SetTrans gives %v", err)
	}
}
