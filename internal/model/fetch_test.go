package model

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"paperpipe/internal/model/hub/hubtest"
	"paperpipe/internal/model/modeltest"
	"paperpipe/paper"
)

func filesOf(t *testing.T, folder string) hubtest.Files {
	t.Helper()
	entries, err := os.ReadDir(folder)
	must(t, err)
	files := hubtest.Files{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		must(t, err)
		files[entry.Name()] = string(data)
	}
	return files
}

// TestModelByName serves a fixture of each published generator's architecture under its name.
func TestModelByName(t *testing.T) {
	needsPython(t)
	doc := paper.Paper{Title: "Flash memory", Abstract: "We prune the tree."}
	for name, c := range map[string]struct{ fixture, input string }{
		"taln-ls2n/bart-base-kp20k":                    {"bart", "<s>Flash memory<s>We prune the tree.</s>"},
		"bloomberg/KeyBART":                            {"bart", "<s>Flash memory We prune the tree.</s>"},
		"ml6team/keyphrase-generation-keybart-inspec":  {"bart", "<s>Flash memory We prune the tree.</s>"},
		"ml6team/keyphrase-generation-t5-small-inspec": {"t5", "Flash memory We prune the tree.</s>"},
		"uclanlp/scibart-base":                         {"scibart", "<s> Flash memory We prune the tree.</s>"},
		"owner/with-settings":                          {modeltest.Keyphrases, "<s>flash memory . [sep] we prune the tree .</s>"},
	} {
		t.Run(name, func(t *testing.T) {
			files := filesOf(t, modeltest.Folder(t, c.fixture))
			hubtest.New(t).Publish(name, "main", files)
			log, logger := newLog()
			g := openRows(t, name, Options{Log: logger}, 1)
			ids, _, err := g.writer().prompter.Encode(&doc)
			must(t, err)
			if got := g.writer().splitter.tokenizer.Decode(ids, false); got != c.input {
				t.Errorf("the model reads %q, want %q", got, c.input)
			}
			marked, _, err := g.writer().prompter.Encode(&paper.Paper{Abstract: "a </s> b"})
			must(t, err)
			if end := len(marked) - 1; slices.Index(marked, marked[end]) != end {
				t.Errorf("a paper's own </s> became the end mark: %v", marked)
			}
			if out := generate(t, g, doc)[0]; out.Raw == "" || !strings.HasPrefix(g.Name(), name+"@") {
				t.Errorf("%s wrote %+v", g.Name(), out)
			}
			if untuned := c.fixture == "scibart"; untuned != (log.Len() > 0) || untuned != strings.Contains(log.String(), "pre-trained only") {
				t.Errorf("the warnings are %q", log)
			}

			t.Setenv("HF_HUB_OFFLINE", "1")
			folder, err := Fetch(t.Context(), name, nil)
			must(t, err)
			if got := openRows(t, folder, Options{}, 1).Name(); got != g.Name() {
				t.Errorf("by its cache folder the model is %s, not %s", got, g.Name())
			}
		})
	}
}

func TestPickledModelUsesTheHubsConversion(t *testing.T) {
	converted := filesOf(t, newToy().save(t))
	h := hubtest.New(t)
	main := h.Publish("a/b", "main", hubtest.Files{
		configFile: converted[configFile], "tokenizer.json": converted["tokenizer.json"], "pytorch_model.bin": "pickle",
	})
	proposal := h.Publish("a/b", "refs/pr/4", converted)
	offer := func(author, parent string) {
		h.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
			switch r.URL.EscapedPath() {
			case "/api/models/a/b/discussions":
				fmt.Fprintf(w, `{"discussions": [{"num": 4, "title": %q, "author": {"name": %q}}]}`, "Adding `safetensors` variant of this model", author)
			case "/api/models/a/b/commits/refs%2Fpr%2F4":
				fmt.Fprintf(w, `[{"id": %q}, {"id": %q}]`, proposal, parent)
			default:
				return false
			}
			return true
		})
	}
	refused := func() {
		t.Helper()
		if folder, err := Fetch(t.Context(), "a/b", nil); err != nil || filesOf(t, folder)["pytorch_model.bin"] != "pickle" {
			t.Errorf("got %s, %v; want the pickled weights", folder, err)
		}
	}
	refused() // a mirror without the API
	offer("stranger", main)
	refused()
	offer("SFconvertbot", strings.Repeat("f", 40)) // of older weights
	refused()
	offer("SFconvertbot", main)
	for _, offline := range []string{"0", "1"} {
		t.Setenv("HF_HUB_OFFLINE", offline)
		if folder, err := Fetch(t.Context(), "a/b", nil); err != nil || filepath.Base(folder) != proposal {
			t.Errorf("offline %s: got %s, %v", offline, folder, err)
		}
	}
}

func TestBadRepositoriesAreRefusedBeforeTheirWeights(t *testing.T) {
	for want, change := range map[string]func(hubtest.Files){
		"it is a tagger": func(f hubtest.Files) {
			f[configFile] = `{"model_type": "bert", "architectures": ["BertForTokenClassification"]}`
		},
		"it is an encoder":         func(f hubtest.Files) { f[configFile] = `{"model_type": "bert"}` },
		`"gpt2", is not supported`: func(f hubtest.Files) { f[configFile] = `{"model_type": "gpt2"}` },
		"no tokenizer.json on the": func(f hubtest.Files) { delete(f, "tokenizer.json") },
		"no model.safetensors on":  func(f hubtest.Files) { delete(f, "model.safetensors") },
		"not a file beside the index": func(f hubtest.Files) {
			delete(f, "model.safetensors")
			f["model.safetensors.index.json"] = `{"weight_map": {"x": "../../x.safetensors"}}`
		},
	} {
		files, h := filesOf(t, newToy().save(t)), hubtest.New(t)
		change(files)
		h.Publish("a/b", "main", files)
		_, err := Open(t.Context(), "a/b", Options{})
		wantError(t, err, "model a/b", want)
		if slices.ContainsFunc(h.Requests(), func(r *http.Request) bool { return strings.HasSuffix(h.Storage.URL, r.Host) }) {
			t.Errorf("%s: the weights were downloaded", want)
		}
	}
}

func TestFetchBaseTakesAnyArchitecture(t *testing.T) {
	h := hubtest.New(t)
	small := hubtest.Files{configFile: `{"model_type": "unilm"}`, "vocab.txt": "[UNK]", cardFile: "license: mit"}
	all := hubtest.Files{"pytorch_model.bin.index.json": `{"weight_map": {"x": "1.bin"}}`, "1.bin": "pickle"}
	maps.Copy(all, small)
	h.Publish("a/b", "main", all)
	fetched := func(weights bool, want hubtest.Files) {
		t.Helper()
		folder, err := FetchBase(t.Context(), "a/b", weights, nil)
		must(t, err)
		if got := filesOf(t, folder); !maps.Equal(got, want) {
			t.Errorf("weights %v: got %v, want %v", weights, got, want)
		}
	}
	fetched(false, small)
	fetched(true, all)

	// The tokenizer of a newer commit does not cost offline runs their weights.
	newer := hubtest.Files{configFile: "{}", "vocab.txt": "[UNK]\nnew"}
	h.Publish("a/b", "main", newer)
	fetched(false, newer)
	t.Setenv("HF_HUB_OFFLINE", "1")
	fetched(true, all)
}
