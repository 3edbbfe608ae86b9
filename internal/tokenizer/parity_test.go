package tokenizer

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"paperpipe/internal/tokenizer/tokentest"
)

// published lists the tokenizers that must match: the files that transformers
// reads of each, and the older ones that can stand in for tokenizer.json.
var published = []struct{ model, files, older string }{
	{"facebook/bart-large-cnn", "config.json tokenizer.json", "vocab.json merges.txt"},
	{"FacebookAI/roberta-base", "config.json tokenizer.json tokenizer_config.json", "vocab.json merges.txt"},
	{"google-t5/t5-small", "config.json tokenizer.json tokenizer_config.json", "spiece.model"},
	{"google/flan-t5-small", "config.json tokenizer.json tokenizer_config.json special_tokens_map.json", ""},
	{"google-bert/bert-base-uncased", "config.json tokenizer.json tokenizer_config.json", "vocab.txt"},
	{"google-bert/bert-base-cased", "config.json tokenizer.json tokenizer_config.json", "vocab.txt"},
}

// fetched maps "owner/model/file" to its path, so that Python starts only once for all of them.
var fetched = make(map[string]string)

func fetchPublished(t testing.TB) {
	var names []string
	for _, p := range published {
		for file := range strings.FieldsSeq(p.files + " " + p.older) {
			names = append(names, p.model+"/"+file)
		}
	}
	for i, path := range tokentest.Fetch(t, names...) {
		fetched[names[i]] = path
	}
}

// hubFolder copies some of a published model's files into a folder of their own.
func hubFolder(t testing.TB, model, files string) string {
	t.Helper()
	if len(fetched) == 0 {
		fetchPublished(t)
	}
	dir := t.TempDir()
	for file := range strings.FieldsSeq(files) {
		data, err := os.ReadFile(fetched[model+"/"+file])
		if err != nil {
			t.Fatal(err)
		}
		tokentest.WriteFile(t, dir, file, data)
	}
	return dir
}

func load(t testing.TB, path string) *Tokenizer {
	t.Helper()
	tok, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return tok
}

// checkParity compares us with Hugging Face on each named source.
func checkParity(t *testing.T, texts []string, sources map[string]tokentest.Source) {
	names := slices.Sorted(maps.Keys(sources))
	var list []tokentest.Source
	for _, name := range names {
		list = append(list, sources[name])
	}
	for i, want := range tokentest.Encode(t, texts, list...) {
		t.Run(names[i], func(t *testing.T) {
			tok := load(t, list[i].Path)
			encode := tok.NewEncoder().AppendMarked
			if list[i].Plain {
				encode = tok.NewEncoder().Append
			}
			want.CheckIDs(t, texts, encode)
			if tok.Size() != want.Size {
				t.Errorf("size %d, want %d", tok.Size(), want.Size)
			}
			if got, _ := tok.Wrap(want.IDs[len(texts)-1], tokentest.WrapLimit); !slices.Equal(got, want.Wrapped) {
				t.Errorf("wrapped %v, want %v", got, want.Wrapped)
			}
			for j := range want.Decoded {
				all, skipped := tok.Decode(want.IDs[j], false), tok.Decode(want.IDs[j], true)
				if all != want.Decoded[j] || skipped != want.Skipped[j] {
					t.Fatalf("%v decodes to %+q and %+q, want %+q and %+q", want.IDs[j], all, skipped, want.Decoded[j], want.Skipped[j])
				}
			}
		})
	}
}

func TestPublishedOnRealTexts(t *testing.T) {
	texts := tokentest.Real(t)
	sources := make(map[string]tokentest.Source)
	for _, p := range published {
		sources[p.model] = tokentest.Source{Library: "transformers", Path: hubFolder(t, p.model, p.files)}
	}
	checkParity(t, texts, sources)
}

func TestPublishedOnTrickyTexts(t *testing.T) {
	sources := make(map[string]tokentest.Source)
	folder := func(name, dir string) {
		sources[name] = tokentest.Source{Library: "transformers", Path: dir, Decode: true}
	}
	for _, p := range published {
		dir := hubFolder(t, p.model, p.files)
		folder(p.model, dir)
		sources[p.model+" file"] = tokentest.Source{Library: "tokenizers", Path: dir + "/tokenizer.json", Decode: true}
		if !strings.Contains(p.model, "t5") { // whose Unigram model finds "</s>" even so
			sources[p.model+" plain"] = tokentest.Source{Library: "tokenizers", Path: dir + "/tokenizer.json", Plain: true}
		}
	}
	folder("spiece.model", hubFolder(t, "google-t5/t5-small", "config.json spiece.model"))
	folder("vocab.txt", hubFolder(t, "google-bert/bert-base-uncased", "config.json vocab.txt"))
	folder("vocab.txt cased", hubFolder(t, "google-bert/bert-base-cased", "config.json tokenizer_config.json vocab.txt"))
	folder("vocab.json", hubFolder(t, "facebook/bart-large-cnn", "config.json vocab.json merges.txt"))

	dir := hubFolder(t, "FacebookAI/roberta-base", "config.json vocab.json merges.txt")
	tokentest.WriteFile(t, dir, "added_tokens.json", []byte(`{"[digit]": 50266, "[sep]": 50265}`))
	tokentest.WriteFile(t, dir, "tokenizer_config.json", []byte(`{"add_prefix_space": true}`))
	folder("added_tokens.json", dir)

	dir = hubFolder(t, "google-bert/bert-base-cased", "config.json tokenizer.json")
	tokentest.WriteFile(t, dir, "tokenizer_config.json", []byte(`{"do_lower_case": true, "strip_accents": false,
		"added_tokens_decoder": {"28996": {"content": "[digit]", "normalized": true, "special": false}}}`))
	folder("tokenizer_config.json", dir)

	checkParity(t, tokentest.Tricky(2000), sources)
}

// variant returns a tokenizer.json with a Unigram model in which every character
// of texts is a piece, so that the ids show all that the other steps did.
func variant(t testing.TB, texts []string, steps string) []byte {
	chars := map[rune]bool{'▁': true}
	for _, text := range texts {
		for _, r := range text + strings.ToLower(text) + string(unicodeForms["NFKD"](nil, text)) {
			chars[r] = true
		}
	}
	vocab := [][2]any{{"?unknown", 0}}
	for _, r := range slices.Sorted(maps.Keys(chars)) {
		vocab = append(vocab, [2]any{string(r), -5})
	}
	// Pairs show where words end.
	for _, a := range "▁ae.'1<" {
		for _, b := range "▁ae.'1<st" {
			vocab = append(vocab, [2]any{string([]rune{a, b}), -6})
		}
	}
	data, err := json.Marshal(vocab)
	if err != nil {
		t.Fatal(err)
	}
	for i := range 4 {
		steps = strings.ReplaceAll(steps, fmt.Sprint("ID", i), fmt.Sprint(len(vocab)+i))
	}
	return fmt.Appendf(nil, `{%s, "model": {"type": "Unigram", "unk_id": 0, "vocab": %s}}`, steps, data)
}

func added(id, content, flags string) string {
	token := fmt.Sprintf(`{"id": %s, "content": %q`, id, content)
	for _, flag := range []string{"special", "normalized", "single_word", "lstrip", "rstrip"} {
		token += fmt.Sprintf(`, %q: %t`, flag, strings.Contains(flags, flag))
	}
	return token + "}"
}

// variants exercises the steps and options that no published tokenizer above has.
var variants = map[string]string{
	"NFC":  `"normalizer": {"type": "NFC"}`,
	"NFKC": `"normalizer": {"type": "NFKC"}, "pre_tokenizer": {"type": "Whitespace"}`,
	"ALBERT's normaliser": `"normalizer": {"type": "Sequence", "normalizers": [{"type": "Replace", "pattern": {"String": "aa"}, "content": "\""},
		{"type": "NFKD"}, {"type": "StripAccents"}, {"type": "Lowercase"}, {"type": "Strip", "strip_left": true, "strip_right": true}]}`,
	"first prefix": `"added_tokens": [` + added("ID0", "<s>", "special") + `],
		"normalizer": {"type": "Sequence", "normalizers": [{"type": "Strip", "strip_left": false, "strip_right": true},
			{"type": "Replace", "pattern": {"Regex": " {2,}"}, "content": "▁"}]},
		"pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first"}`,
	"unsplit": `"normalizer": {"type": "Prepend", "prepend": "▁"},
		"pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "never", "split": false},
		"decoder": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "never"},
		"post_processor": {"type": "BertProcessing", "cls": ["a", 1], "sep": ["b", 2]}`,
	"added tokens": `"added_tokens": [` + strings.Join([]string{
		added("ID0", "THE", "normalized single_word"), added("ID1", "[sep]", "lstrip rstrip"),
		added("ID2", "<mask>", "special lstrip"), added("ID3", "aaa", ""),
	}, ",") + `], "normalizer": {"type": "Lowercase"}, "pre_tokenizer": {"type": "Metaspace", "replacement": "▁"}`,
}

func TestVariants(t *testing.T) {
	texts := tokentest.Tricky(2000)
	sources := make(map[string]tokentest.Source)
	for name, steps := range variants {
		file := tokentest.WriteFile(t, t.TempDir(), "tokenizer.json", variant(t, texts, steps))
		sources[name] = tokentest.Source{Library: "tokenizers", Path: file, Decode: name != "added tokens"}
		sources[name+" plain"] = tokentest.Source{Library: "tokenizers", Path: file, Plain: true}
	}
	checkParity(t, texts, sources)
}

// SciBART's own file is not to be had here, so SentencePiece trains its like.
func TestSentencePieceBPE(t *testing.T) {
	texts := tokentest.Tricky(4000)
	corpus := slices.DeleteFunc(slices.Clone(texts[:2000]), func(text string) bool { return strings.Contains(text, "\x00") })
	for name, options := range map[string]map[string]any{
		"defaults":           {},
		"rare characters":    {"character_coverage": 0.98},
		"pieces with spaces": {"split_by_whitespace": false},
		"spaces kept":        {"remove_extra_whitespaces": false, "add_dummy_prefix": false, "normalization_rule_name": "identity"},
		"symbols":            {"user_defined_symbols": "[sep],[digit]", "control_symbols": "[CLS]"},
	} {
		t.Run(name, func(t *testing.T) {
			options["vocab_size"] = 1000
			file := tokentest.TrainSentencePiece(t, corpus, options)
			want := tokentest.Encode(t, texts, tokentest.Source{Library: "sentencepiece", Path: file})[0]
			tok := load(t, path.Dir(file))
			want.CheckIDs(t, texts, tok.NewEncoder().Append)
			for token, want := range map[string]int32{"<unk>": 0, "<pad>": 1, "<s>": 2, "</s>": 3, "<mask>": 1001} {
				if got, ok := tok.ID(token); !ok || got != want {
					t.Errorf("%s has id %d, want %d", token, got, want)
				}
			}
		})
	}
}
