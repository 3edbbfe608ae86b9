package tokentest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"paperpipe/internal/testenv"
)

// Source is a tokenizer and the library that is to load it.
type Source struct {
	// Library is "transformers" (a folder), "tokenizers" (a tokenizer.json) or
	// "sentencepiece" (a .model, its ids shifted as SciBART's are).
	Library string `json:"library"`
	Path    string `json:"path"`
	// Plain asks the tokenizers library to take special tokens for text.
	Plain bool `json:"plain"`
	// Decode asks for Decoded and Skipped too.
	Decode bool `json:"decode"`
}

// Answer is what a library made of some texts.
type Answer struct {
	IDs     [][]int32 // without start and end marks
	Decoded []string  // those ids as text
	Skipped []string  // the same without special tokens
	Wrapped []int32   // the last text with its marks, cut to WrapLimit
	Size    int
}

// WrapLimit is the length to which Answer.Wrapped is cut.
const WrapLimit = 8

// Encode returns an Answer for each source.
func Encode(t testing.TB, texts []string, sources ...Source) []Answer {
	t.Helper()
	var answers []Answer
	call(t, "encode", map[string]any{"texts": texts, "sources": sources, "limit": WrapLimit}, &answers)
	if len(answers) != len(sources) {
		t.Fatalf("%d answers for %d sources", len(answers), len(sources))
	}
	return answers
}

// Fetch returns the paths of files of the Hugging Face hub, each named as
// "owner/model/file". They are downloaded once.
func Fetch(t testing.TB, names ...string) (paths []string) {
	t.Helper()
	call(t, "fetch", map[string]any{"names": names}, &paths)
	return paths
}

// TrainSentencePiece has SentencePiece train a BPE model, with options named as
// in its trainer, and returns the path of the model.
func TrainSentencePiece(t testing.TB, texts []string, options map[string]any) (path string) {
	t.Helper()
	call(t, "train", map[string]any{"texts": texts, "options": options, "folder": t.TempDir()}, &path)
	return path
}

// CheckIDs fails the test unless encode gives the answer's ids for every text.
func (a Answer) CheckIDs(t testing.TB, texts []string, encode func(dst []int32, text string) []int32) {
	t.Helper()
	wrong := 0
	for i, text := range texts {
		if got := encode(nil, text); !slices.Equal(got, a.IDs[i]) {
			if wrong++; wrong <= 3 {
				t.Errorf("%+.300q\n got %v\nwant %v", text, got, a.IDs[i])
			}
		}
	}
	if wrong > 0 {
		t.Errorf("%d of %d texts have other ids", wrong, len(texts))
	}
}

func call(t testing.TB, function string, arguments map[string]any, result any) {
	t.Helper()
	if testing.Short() {
		t.Skip("-short leaves out the Python references")
	}
	data, err := json.Marshal(arguments)
	if err != nil {
		t.Fatal(err)
	}
	script := filepath.Join(testenv.Root(), "internal", "tokenizer", "tokentest", "reference.py")
	out := testenv.Python(t, script, function, WriteFile(t, t.TempDir(), "arguments.json", data))
	if err := json.Unmarshal(out, result); err != nil {
		t.Fatal(err)
	}
}

// WriteFile writes a file into dir and returns its path.
func WriteFile(t testing.TB, dir, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}
