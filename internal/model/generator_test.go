package model

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"paperpipe/internal/model/modeltest"
	"paperpipe/internal/phrase"
	"paperpipe/paper"
)

func texts(phrases []phrase.Candidate) []string {
	var out []string
	for _, p := range phrases {
		out = append(out, p.Text)
	}
	return out
}

func TestTrainedModelGivesItsPhrases(t *testing.T) {
	needsPython(t)
	folder := modeltest.Folder(t, modeltest.Keyphrases)
	g := openRows(t, folder, Options{}, batchRows)
	for _, p := range modeltest.Papers(t) {
		doc := paper.Paper{Title: p.Title, Abstract: p.Abstract}
		out, want := generate(t, g, doc)[0], strings.Split(p.Target, " ; ")
		if out.Raw != p.Target || !slices.Equal(texts(out.Phrases), want) || out.Truncated || out.InputCut {
			t.Fatalf("got %+v, want %q", out, p.Target)
		}
		for _, c := range out.Phrases {
			if c.Score < 0.9 || c.Score > 1 {
				t.Errorf("learned phrase %q scores %g", c.Text, c.Score)
			}
		}

		// A limit that just holds the end token cuts nothing; one less loses the last phrase.
		tokens := len(g.writer().splitter.tokenizer.NewEncoder().Append(nil, p.Target)) + 2
		for limit, want := range map[int][]string{tokens: want, tokens - 1: want[:len(want)-1]} {
			out := generate(t, openRows(t, folder, Options{MaxOutputTokens: limit}, 1), doc)[0]
			if !slices.Equal(texts(out.Phrases), want) || out.Truncated != (limit < tokens) {
				t.Errorf("with %d of %d tokens: got %+v, want %q", limit, tokens, out, want)
			}
		}
	}
}

func TestOutputDoesNotDependOnBatchMates(t *testing.T) {
	m := newToy()
	m.config["exponential_decay_length_penalty"] = []float64{2, 1.1}
	m.config["repetition_penalty"] = 2
	folder, papers := m.save(t), randomPapers(100)
	alone, lengths := openRows(t, folder, Options{Threads: 1}, 1), map[int]bool{}
	var want []Output
	for _, p := range papers {
		out := generate(t, alone, p)[0]
		want, lengths[len(out.Raw)] = append(want, out), true
	}
	if len(lengths) < 5 {
		t.Fatalf("outputs have only %d lengths, so rows hardly change places", len(lengths))
	}
	for _, threads := range []int{1, 2, maxLanesAndMore} {
		g := openRows(t, folder, Options{Threads: threads}, batchRows)
		for _, n := range []int{100, 0, 37} { // later calls find the caches dirty
			for i, got := range generate(t, g, papers[:n]...) {
				if got.Raw != want[i].Raw || got.Truncated != want[i].Truncated || got.InputCut != want[i].InputCut {
					t.Fatalf("%d threads, paper %d of %d: got %+v, want %+v", threads, i, n, got, want[i])
				}
			}
		}
	}
}

func TestUnalignedWeights(t *testing.T) {
	m, papers := newToy(), randomPapers(3)
	want := generate(t, openRows(t, m.save(t), Options{}, batchRows), papers...)
	m.indent = 3 // early versions of safetensors did not pad the header
	for i, got := range generate(t, openRows(t, m.save(t), Options{}, batchRows), papers...) {
		if got.Raw != want[i].Raw {
			t.Errorf("got %q, want %q", got.Raw, want[i].Raw)
		}
	}
}

func TestCancelStopsAndLeavesTheModelUsable(t *testing.T) {
	m := newToy()
	m.config["min_length"] = 500
	g := openRows(t, m.save(t), Options{MaxOutputTokens: 400}, batchRows)
	papers := randomPapers(5000)
	want := generate(t, g, papers[0])[0]

	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(100*time.Millisecond, cancel)
	if _, err := g.Generate(ctx, papers); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want a cancellation", err)
	}
	if got := generate(t, g, papers[0])[0]; got.Raw != want.Raw {
		t.Errorf("after a cancelled call: got %q, want %q", got.Raw, want.Raw)
	}
	must(t, g.Close())
	_, err := g.Generate(t.Context(), papers[:1])
	wantError(t, err, "closed")
}

func TestDivergedWeightsAreAnError(t *testing.T) {
	m := newToy()
	m.scale = math.NaN()
	_, err := openRows(t, m.save(t), Options{}, 1).Generate(t.Context(), randomPapers(1))
	wantError(t, err, "not numbers")
}

func TestNameFollowsWeightsAndSettingsOnly(t *testing.T) {
	name := func(o Options, change func(*toy)) string {
		m := newToy()
		change(m)
		return openRows(t, m.save(t), o, 1).Name()
	}
	same := func(*toy) {}
	base := name(Options{}, same)
	if !regexp.MustCompile(`^toy@[0-9a-f]{12}$`).MatchString(base) {
		t.Errorf("name is %q", base)
	}
	if got := name(Options{Threads: 3, Precision: "fp32", Device: "cpu", Prompt: defaultPrompt}, same); got != base {
		t.Errorf("in another folder, with the defaults spelled out: %q, want %q", got, base)
	}
	for what, got := range map[string]string{
		"prompt":    name(Options{Prompt: "{abstract}"}, same),
		"precision": name(Options{Precision: "int8"}, same),
		"limit":     name(Options{MaxOutputTokens: 9}, same),
		"weights":   name(Options{}, func(m *toy) { m.seed++ }),
		"tokenizer": name(Options{}, func(m *toy) { slices.Reverse(m.pieces[20:]) }),
		"separator": name(Options{}, func(m *toy) { m.files[settingsFile] = `{"separator": ","}` }),
		"rules":     name(Options{}, func(m *toy) { m.files[generationFile] = `{"bos_token_id": 0, "max_length": 25}` }),
	} {
		if got == base {
			t.Errorf("the name ignores the %s", what)
		}
	}
}

func TestBadCheckpoints(t *testing.T) {
	set := func(key string, v any) func(*toy) { return func(m *toy) { m.config[key] = v } }
	file := func(name, content string) func(*toy) { return func(m *toy) { m.files[name] = content } }
	for want, change := range map[string]func(*toy){
		"no config.json":                          file(configFile, ""),
		"config.json: line 2":                     file(configFile, "{\n,}"),
		"config.json is over the limit":           file(configFile, strings.Repeat(" ", maxSmallFile+1)),
		`model_type "gpt2", is not supported`:     set("model_type", "gpt2"),
		"it is a tagger":                          set("architectures", []string{"RobertaForTokenClassification"}),
		"BartForSequenceClassification, does not": set("architectures", []string{"BartForSequenceClassification"}),
		"encoder_layers is 1000000000":            set("encoder_layers", 1_000_000_000),
		"decoder_attention_heads is 0":            set("decoder_attention_heads", 0),
		"not a multiple":                          set("decoder_attention_heads", 3),
		`activation "mish"`:                       set("activation_function", "mish"),
		"calls for [8]":                           set("decoder_ffn_dim", 8),
		"config.json: token 9999":                 set("forced_bos_token_id", 9999),
		"has no tokens":                           set("bad_words_ids", [][]int{{}}),
		"no model.safetensors":                    file("model.safetensors", ""),
		"git lfs pull":                            file("model.safetensors", "version https://git-lfs.github.com/spec/v1\n"),
		"model.safetensors: the header claims":    file("model.safetensors", "<!DOCTYPE html>"),
		"holds no tokenizer.json":                 file("tokenizer.json", ""),
		"lacks decoder_start_token_id":            file(generationFile, "{}"),
		`pipeline.json: unknown key "promt"`:      file(settingsFile, `{"promt": "{title}"}`),
		"reads at most 512 tokens":                file(settingsFile, `{"max_input_tokens": 513}`),
		"writes at most 512 tokens":               file(settingsFile, `{"max_output_tokens": 513}`),
		"leaves no room":                          file(settingsFile, `{"prompt": "keyphrases: {title}", "max_input_tokens": 8}`),
		"pytorch_model.bin: no header":            func(m *toy) { m.files["model.safetensors"], m.files["pytorch_model.bin"] = "", "x" },
		`lack tensor "model.decoder.layers.0.fc2`: func(m *toy) { delete(m.tensors, "model.decoder.layers.0.fc2.bias") },
		"cut off before the tensor ends":          func(m *toy) { w := m.weights(t); m.files["model.safetensors"] = w[:len(w)-1] },
		"106 tokens and they have 105":            func(m *toy) { m.pieces = append(m.pieces, "extra") },
		"ends a text with token 3":                func(m *toy) { m.pieces[2], m.pieces[3] = m.pieces[3], m.pieces[2] },
		"105 tokens and they have 2000": func(m *toy) {
			m.config["vocab_size"], m.tensors["model.shared.weight"][0] = 2000, 2000
		},
		`no embedding for the tokenizer's "<mask>"`: func(m *toy) {
			m.pieces, m.files[settingsFile] = append(m.pieces, "<mask>"), `{"prompt": "{title}<mask>"}`
		},
	} {
		m := newToy()
		change(m)
		folder := m.save(t)
		_, err := Open(t.Context(), folder, Options{})
		wantError(t, err, folder, want)
	}

	folder := newToy().save(t)
	_, err := Open(t.Context(), filepath.Join(folder, "model.safetensors"), Options{})
	wantError(t, err, "give --model the folder")
	_, err = Open(t.Context(), filepath.Join(folder, "absent"), Options{})
	wantError(t, err, "no such folder")
}

func TestWarnings(t *testing.T) {
	for want, change := range map[string]func(*toy){
		"not a known keyphrase generator": func(*toy) {},
		"pre-trained only":                func(m *toy) { m.config["architectures"] = []string{"BartModel"} },
		"[do_sample num_beams]":           func(m *toy) { m.config["num_beams"], m.config["do_sample"] = 4, true },
		"":                                func(m *toy) { m.files[settingsFile], m.config["num_beams"] = "{}", 1 },
	} {
		m := newToy()
		change(m)
		log, logger := newLog()
		openRows(t, m.save(t), Options{Log: logger}, 1)
		if got := log.String(); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("log is %q, want %q", got, want)
		}
	}
}

func TestValidate(t *testing.T) {
	must(t, Options{}.Validate())
	must(t, Options{Threads: 2, Precision: "fp32", Device: "cpu", Prompt: `{"text": "{title}"}`, MaxOutputTokens: 1}.Validate())
	for want, o := range map[string]Options{
		"--precision int8 is for the CPU":       {Precision: "int8", Device: "cuda"},
		"--precision fp16 is for --device cuda": {Precision: "fp16"},
		"--batch is -1":                         {Batch: -1},
		`--device "tpu" is unknown`:             {Device: "tpu"},
		"--prompt: {body} is unknown":           {Prompt: "{title} {body}"},
		"neither {title} nor {abstract}":        {Prompt: "keyphrases:"},
		"--max-output-tokens is -1":             {MaxOutputTokens: -1},
		"from 1 to 4096":                        {MaxOutputTokens: 5000},
		"threads is -1":                         {Threads: -1},
	} {
		wantError(t, o.Validate(), want)
		_, err := Open(t.Context(), "./unread", o)
		wantError(t, err, want)
	}
}
