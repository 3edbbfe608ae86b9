package corpus

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"paperpipe/internal/run"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/vfs"
	"paperpipe/internal/tokenizer"
	"paperpipe/train/bpe"
)

// Tokenizer is the one that the shards are written with.
type Tokenizer struct {
	*tokenizer.Tokenizer
	Files  []store.File // its copy in the output
	Digest string

	entry string // the name of the file that it was loaded from, or "" for their folder
}

func newTokenizer(r *run.Run, t *tokenizer.Tokenizer, files []store.File, entry string) *Tokenizer {
	var sums []string
	for _, f := range files {
		sums = append(sums, f.SHA256)
	}
	slices.Sort(sums)
	r.Metrics.VocabSize = t.Size()
	return &Tokenizer{t, files, store.Fingerprint(sums), entry}
}

// OpenTokenizer loads --tokenizer and copies its files, so that the output stands alone. It returns nil if given is empty.
func OpenTokenizer(r *run.Run, given string) (*Tokenizer, error) {
	if given == "" {
		return nil, nil
	}
	path, err := findTokenizer(r, given)
	if err != nil {
		return nil, run.Named(fmt.Errorf("--tokenizer: %w", err))
	}
	t, err := tokenizer.Load(path)
	if err != nil {
		return nil, run.Named(fmt.Errorf("--tokenizer: %w", err))
	}
	contents, entry := map[string][]byte{}, ""
	for name, from := range tokenizerFiles(path, t.Files()) {
		if contents[name], err = os.ReadFile(from); err != nil {
			return nil, err
		}
		if from == path {
			entry = name
		}
	}
	if contents[tokenizerConfig] == nil && bpe.IsTokenizerJSON(contents[tokenizerJSON]) {
		contents[tokenizerConfig] = []byte(bpe.TokenizerConfig)
	}
	key := store.Key{"--tokenizer": store.Fingerprint(contents)}
	_, files, err := store.Do(r.Store, "the copy of the tokenizer", key, func(task *store.Task) (struct{}, error) {
		for _, name := range slices.Sorted(maps.Keys(contents)) {
			if err := task.WriteFile(tokenizerDir+"/"+name, contents[name]); err != nil {
				return struct{}{}, err
			}
		}
		return struct{}{}, nil
	})
	return newTokenizer(r, t, files, entry), err
}

// twins are the two files that come as a pair.
var twins = map[string]string{tokenizerJSON: sentencePieceFile, sentencePieceFile: tokenizerJSON}

// findTokenizer returns a local path of the tokenizer that the user means.
func findTokenizer(r *run.Run, path string) (string, error) {
	if !vfs.IsLink(path) {
		if info, err := vfs.Stat(vfs.Join(path, tokenizerDir)); err == nil && info.IsDir() {
			path = info.Path // the output of another run
		}
	}
	if !vfs.IsURL(path) {
		return path, nil
	}
	info, err := vfs.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.IsDir() {
		name := vfs.Base(path)
		files := map[string]string{name: path}
		if twin := twins[name]; twin != "" && !vfs.IsLink(path) {
			if found, err := vfs.Exists(vfs.Join(vfs.Dir(path), twin)); err != nil {
				return "", err
			} else if found {
				files[twin] = vfs.Join(vfs.Dir(path), twin)
			}
		}
		dir, err := fetch(r, files)
		return filepath.Join(dir, name), err
	}
	entries, err := vfs.ReadDir(path)
	if err != nil {
		return "", err
	}
	files := map[string]string{}
	for _, e := range entries { // a model's weights may lie beside them
		if name := vfs.Base(e.Path); !e.IsDir() && slices.Contains([]string{".json", ".model", ".txt"}, filepath.Ext(name)) {
			files[name] = e.Path
		}
	}
	return fetch(r, files)
}

// tokenizerFiles maps the names of the copies to the files that they come from.
func tokenizerFiles(given string, loaded []string) map[string]string {
	files := map[string]string{}
	for _, path := range loaded {
		name := filepath.Base(path)
		switch {
		case name == tokenizerJSON || name == sentencePieceFile:
			// These two come as a pair, of which only one was needed.
			for _, twin := range []string{tokenizerJSON, sentencePieceFile} {
				from := filepath.Join(filepath.Dir(path), twin)
				if _, err := os.Stat(from); err == nil {
					files[twin] = from
				}
			}
		case path == given && filepath.Ext(name) == ".json":
			name = tokenizerJSON
		case path == given && name != "spiece.model":
			name = sentencePieceFile
		}
		files[name] = path
	}
	return files
}
