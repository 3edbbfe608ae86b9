package model

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"paperpipe/internal/model/crf"
	"paperpipe/internal/model/hub/hubtest"
	"paperpipe/internal/model/modeltest"
	"paperpipe/internal/model/tagging"
	"paperpipe/internal/testenv"
	"paperpipe/paper"
)

func readJSON[T any](t *testing.T, elem ...string) (v T) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(elem...))
	must(t, err)
	must(t, json.Unmarshal(data, &v))
	return v
}

func write(t *testing.T, folder, name, content string) {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o644))
}

// distance returns the greatest difference between two vectors.
func distance[T float32 | float64](a, b []T) (worst float64) {
	if len(a) != len(b) {
		return math.Inf(1)
	}
	for i := range a {
		worst = max(worst, math.Abs(float64(a[i]-b[i])))
	}
	return worst
}

// layer is the last layer that transformers gave for a text.
type layer struct {
	Text  string
	Rows  [][]float32
	Words []*int // of each row; nil for a mark
}

func openVectors(t *testing.T, name string, threads int) *Encoder {
	t.Helper()
	e, err := OpenEncoder(t.Context(), name, Options{Threads: threads})
	must(t, err)
	t.Cleanup(func() { must(t, e.Close()) })
	return e
}

// checkVectors encodes the texts in calls of that many, all at once, and returns the greatest difference.
func checkVectors(t *testing.T, e *Encoder, layers []layer, batch int, tolerance float64) (worst float64) {
	t.Helper()
	texts, got := make([][]tagging.Word, len(layers)), make([]Vectors, len(layers))
	for i, l := range layers {
		texts[i] = tagging.Split(l.Text, true)
	}
	var calls sync.WaitGroup
	for at := 0; at < len(texts); at += batch {
		calls.Go(func() {
			vectors, err := e.Encode(t.Context(), texts[at:min(at+batch, len(texts))])
			if copy(got[at:], vectors); err != nil {
				t.Error(err)
			}
		})
	}
	calls.Wait()
	for i, l := range layers {
		var marks []float32
		byWord, mean := make([][]float32, len(texts[i])), make([]float32, len(l.Rows[0]))
		for k, row := range l.Rows {
			if word := l.Words[k]; word == nil {
				marks = append(marks, row...)
			} else {
				byWord[*word] = append(byWord[*word], row...)
			}
			for j, x := range row {
				mean[j] += x / float32(len(l.Rows))
			}
		}
		worst = max(worst, distance(slices.Concat(got[i].Marks...), marks), distance(got[i].Mean(), mean))
		for word, want := range byWord {
			worst = max(worst, distance(slices.Concat(got[i].Span(word, word+1)...), want))
		}
		if worst > tolerance || got[i].Cut {
			t.Fatalf("batch %d, text %d: vectors differ by %g; cut is %v", batch, i, worst, got[i].Cut)
		}
	}
	return worst
}

func TestTinyEncodersMatchTransformers(t *testing.T) {
	needsPython(t)
	for _, name := range []string{"encoder-bert", "encoder-roberta", "encoder-distilbert"} {
		t.Run(name, func(t *testing.T) {
			folder := modeltest.Folder(t, name)
			e := openVectors(t, folder, 3)
			for _, batch := range []int{1, batchRows, 1000} {
				checkVectors(t, e, readJSON[[]layer](t, folder, "answers.json"), batch, 1e-3)
			}
			_, err := Open(t.Context(), folder, Options{})
			wantError(t, err, "it is an encoder")
		})
	}
}

func TestPublishedEncodersMatchTransformers(t *testing.T) {
	needsPython(t)
	names := []string{"sentence-transformers/all-MiniLM-L6-v2"}
	if *fullParity {
		names = append(names, "google-bert/bert-base-uncased", "FacebookAI/roberta-base", "distilbert/distilbert-base-uncased")
	}
	var texts []string
	for _, p := range modeltest.Papers(t) {
		texts = slices.Concat(texts, []string{p.Title + " " + p.Abstract}, strings.Split(p.Target, " ; "))
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			folder, err := Fetch(t.Context(), name, nil)
			must(t, err)
			script, err := os.ReadFile(modeltest.Testdata("vectors.py"))
			must(t, err)
			path := modeltest.Cached(t, "vectors", [][]byte{[]byte(folder), script, []byte(toJSON(t, texts))}, func(path string) {
				input := t.TempDir()
				write(t, input, "texts.json", toJSON(t, texts))
				write(t, "", path, string(testenv.Python(t, modeltest.Testdata("vectors.py"), folder, filepath.Join(input, "texts.json"))))
			})
			worst := checkVectors(t, openVectors(t, name, 1), readJSON[[]layer](t, path), batchRows, 1e-3)
			t.Logf("%d texts: vectors within %.1g", len(texts), worst)
		})
	}
}

func TestTinyTaggersMatchTransformers(t *testing.T) {
	needsPython(t)
	for _, name := range []string{"bert", "bert-crf", "roberta-crf", "distilbert", "bart", "t5-crf"} {
		t.Run(name, func(t *testing.T) {
			folder := modeltest.Folder(t, "tagger-"+name)
			answers := readJSON[[]struct {
				Text          string
				Tags          []tagging.Tag
				Probabilities []crf.Scores
			}](t, folder, "answers.json")
			hubtest.New(t).Publish("a/b", "main", filesOf(t, folder))
			g := openRows(t, "a/b", Options{Threads: 2}, batchRows)
			papers, seen := make([]paper.Paper, len(answers)), map[tagging.Tag]bool{}
			for i, a := range answers {
				papers[i] = paper.Paper{Abstract: a.Text, Tokenised: true}
				for _, tag := range a.Tags {
					seen[tag] = true
				}
			}
			if len(seen) < crf.Tags || g.Writes() {
				t.Fatalf("the answers have only the tags %v, or the tagger writes", seen)
			}
			for _, batch := range []int{1, batchRows} {
				var outputs []Output
				for some := range slices.Chunk(papers, batch) {
					outputs = append(outputs, generate(t, g, some...)...)
				}
				for i, out := range outputs {
					if !slices.Equal(out.Tagged.Tags, answers[i].Tags) || out.InputCut || out.Raw != "" {
						t.Fatalf("batch %d, paper %d: tags\n%v, want\n%v", batch, i, out.Tagged.Tags, answers[i].Tags)
					}
					for word, want := range answers[i].Probabilities {
						if got := out.Tagged.Probabilities[word]; distance(got[:], want[:]) > 1e-3 {
							t.Fatalf("batch %d, paper %d, word %d: probabilities %v, want %v", batch, i, word, got, want)
						}
					}
				}
			}
		})
	}
}

func TestTaggedPhrases(t *testing.T) {
	tagged := Tagged{
		Words: slices.Concat(tagging.Split("On real-time C", false), tagging.Split("code runs", false)),
		Tags:  []tagging.Tag{0, 1, 2, 2, 1, 2, 0},
	}
	for i, p := range []float64{.9, .1, .8, .8, .5, .3, .9} {
		tagged.Probabilities = append(tagged.Probabilities, crf.Scores{})
		tagged.Probabilities[i][tagged.Tags[i]] = p
	}
	if got, want := fmt.Sprintf("%.4v", tagged.phrases()), "[{real 0.4} {C 0.5} {code 0.3}]"; got != want || tagged.phrases()[0].Text != "real-time" {
		t.Errorf("got %v, want %s", tagged.phrases(), want)
	}
}

// Each word must get just what some window alone gives it, and have context on both sides there.
func TestLongTextsAreReadInWindows(t *testing.T) {
	needsPython(t)
	const room = 40
	folder := modeltest.Folder(t, "encoder-bert")
	write(t, folder, settingsFile, fmt.Sprintf(`{"max_input_tokens": %d}`, room+2))
	var words []tagging.Word
	for _, p := range randomPapers(200) {
		words = append(words, tagging.Word{Text: string('a' + rune(len(p.Abstract)%26))}) // of one token
	}
	texts := [][]tagging.Word{words}
	for start := range words {
		texts = append(texts, words[start:min(start+room, len(words))])
	}
	got, err := openVectors(t, folder, 2).Encode(t.Context(), texts)
	must(t, err)
	for word := range words {
		found := false
		for start := max(0, word-room+1); start <= word && !found; start++ {
			central := (start == 0 || word-start >= room/8) && (start+room >= len(words) || start+room-word > room/8)
			found = central && distance(got[0].Rows[word], got[1+start].Rows[word-start]) < 1e-4
		}
		if !found {
			t.Errorf("word %d is from no window that has it near the middle", word)
		}
	}
}

func TestTaggerOnOddPapers(t *testing.T) {
	needsPython(t)
	folder := modeltest.Folder(t, "tagger-bert-crf")
	write(t, folder, settingsFile, `{"max_input_tokens": 64}`)
	g := openRows(t, folder, Options{}, batchRows)
	for name, c := range map[string]struct {
		paper paper.Paper
		words int
		cut   bool
	}{
		"empty":                      {paper.Paper{}, 0, false},
		"nothing that has a token":   {paper.Paper{Title: "\u200b"}, 0, false},
		"a soft hyphen":              {paper.Paper{Title: "\u200bnet\u00adwork", Abstract: "[SEP]"}, 5, false},
		"a word longer than windows": {paper.Paper{Abstract: "a " + strings.Repeat("t", 90) + " a"}, 3, true},
		"just fits":                  {paper.Paper{Abstract: strings.Repeat("a ", maxTaggedTokens)}, maxTaggedTokens, false},
		"too many tokens":            {paper.Paper{Abstract: strings.Repeat("tt ", maxTaggedTokens)}, maxTaggedTokens / 2, true},
		"a book":                     {paper.Paper{Abstract: strings.Repeat("é ", 1<<23)}, maxTaggedTokens, true},
	} {
		out := generate(t, g, c.paper)[0]
		if words := out.Tagged.Words; len(words) != c.words || out.InputCut != c.cut || c.words > 0 && !words[0].Opens {
			t.Errorf("%s: %d words, cut %v", name, len(words), out.InputCut)
		}
		for _, p := range out.Phrases {
			if !(p.Score > 0 && p.Score <= 1) {
				t.Fatalf("%s: %+v", name, p)
			}
		}
	}

	raw, name := paper.Paper{Title: "IEEE 802", Abstract: "Re-use."}, g.Name()
	must(t, os.Remove(filepath.Join(folder, crfFile)))
	if openRows(t, folder, Options{}, 1).Name() == name {
		t.Error("the name ignores the CRF")
	}
	write(t, folder, settingsFile, `{"version": 2, "family": "tagger", "normalise": "kp20k"}`)
	g = openRows(t, folder, Options{}, 1)
	if got, want := tagging.Spell(generate(t, g, raw)[0].Tagged.Words), "ieee [digit] . re use ."; got != want {
		t.Errorf("the model read %q, want %q", got, want)
	}
	must(t, g.Close())
	_, err := g.Generate(t.Context(), []paper.Paper{raw})
	wantError(t, err, "closed")
}

func TestBadFamilies(t *testing.T) {
	needsPython(t)
	chain := func(scale float64, shape ...int) string {
		return (&toy{tensors: map[string][]int{"start": {3}, "end": {3}, "transitions": shape}, scale: scale}).weights(t)
	}
	for _, c := range []struct {
		fixture, file, old, new string // with no old, the file is replaced
		options                 Options
		want                    string
	}{
		{fixture: "tagger-bert", options: Options{Prompt: "{title}"}, want: "this is a tagger"},
		{fixture: "tagger-bert", file: configFile, old: `"1": "B"`, new: `"1": "B-PER"`, want: "its labels are [B-PER, I, O]"},
		{fixture: "tagger-bert", file: configFile, old: `"1": "B"`, new: `"1": "B", "3": "B"`, want: "not of keyphrases"},
		{fixture: "tagger-bert", file: configFile, old: `"is_decoder": false`, new: `"is_decoder": true`, want: "left to right"},
		{fixture: "tagger-bert", file: configFile, old: `{`, new: `{"position_embedding_type": "relative_key",`, want: "only absolute"},
		{fixture: "tagger-bert", file: settingsFile, new: `{"family": "masked"}`, want: "describes a tagger model"},
		{fixture: "tagger-bert", file: settingsFile, new: `{"max_input_tokens": 2}`, want: "leave no room"},
		{fixture: "tagger-roberta-crf", file: settingsFile, new: `{"max_input_tokens": 513}`, want: "reads at most 512"},
		{fixture: "tagger-bert", file: crfFile, new: chain(1, 5, 5), want: `crf.safetensors: it needs a float32 tensor "transitions"`},
		{fixture: "tagger-bert", file: crfFile, new: chain(math.NaN(), 3, 3), want: "not numbers"},
		{fixture: "tagger-bert", file: crfFile, new: "damaged!", want: "crf.safetensors: the header"},
		{fixture: "masked-bert", file: settingsFile, new: `{}`, want: `"family": "masked"`},
		{fixture: "masked-bert", file: settingsFile, new: `{"family": "masked", "max_input_tokens": 465}`, want: "share 512 tokens"},
		{fixture: "encoder-bert", file: settingsFile, new: `{"family": "masked"}`, want: `lack tensor "cls.predictions`},
		{fixture: "encoder-distilbert", file: settingsFile, new: `{"family": "masked"}`, want: "bert and roberta can"},
		{fixture: "pair-bert", file: configFile, old: `"model_type": "bert"`, new: `"model_type": "t5"`, want: `decoder: model_type "t5"`},
		{fixture: "pair-bert", file: configFile, new: `{"model_type": "encoder-decoder"}`, want: `lacks the key "encoder"`},
	} {
		folder := modeltest.Folder(t, c.fixture)
		if c.old != "" {
			c.new = strings.Replace(filesOf(t, folder)[c.file], c.old, c.new, 1)
		}
		if c.file != "" {
			write(t, folder, c.file, c.new)
		}
		_, err := Open(t.Context(), folder, c.options)
		wantError(t, err, c.want)
	}
}

func TestPickledWeightsGiveTheSameOutput(t *testing.T) {
	needsPython(t)
	base, variants, papers := modeltest.Folder(t, "masked-bert"), modeltest.Folder(t, "pickled"), randomPapers(3)
	want := generate(t, openRows(t, base, Options{}, batchRows), papers...)
	folders, err := filepath.Glob(filepath.Join(variants, "good-*"))
	if err != nil || len(folders) != 15 {
		t.Fatalf("%d variants: %v", len(folders), err)
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			files := filesOf(t, folder)
			for name, content := range filesOf(t, base) {
				if name != "model.safetensors" {
					files[name] = content
				}
			}
			hubtest.New(t).Publish("a/b", "main", files)
			for i, got := range generate(t, openRows(t, "a/b", Options{}, batchRows), papers...) {
				if got.Raw != want[i].Raw || !slices.Equal(got.Phrases, want[i].Phrases) {
					t.Errorf("got %+v, want %+v", got, want[i])
				}
			}
		})
	}
}
