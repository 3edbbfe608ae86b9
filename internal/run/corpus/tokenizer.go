package corpus

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"paperpipe/internal/run"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/internal/storage/vfs"
	"paperpipe/internal/tokenizer"
	"paperpipe/paper"
)

// tokenizing is the tokenizer that the shards are written with.
type tokenizing struct {
	*tokenizer.Tokenizer
	digest string
	// One for each core, made when first wanted. A sync.Pool would drop their warm caches at each collection.
	encoders chan *encoder

	files []store.File
	entry string // the name of the file that it was loaded from, or "" for their folder
}

func newTokenizing(t *tokenizer.Tokenizer, digest string, cores int) *tokenizing {
	encoders := make(chan *encoder, cores)
	for range cores {
		encoders <- nil
	}
	return &tokenizing{Tokenizer: t, digest: digest, encoders: encoders}
}

type encoder struct {
	*tokenizer.Encoder
	text []byte
}

// rows returns the tokens of some papers, which share no memory with them.
func (e *encoder) rows(papers []paper.Paper) []table.Tokens {
	size, idBytes := 0, 0
	for i := range papers {
		size, idBytes = size+len(papers[i].Title)+len(papers[i].Abstract), idBytes+len(papers[i].ID)
	}
	ids := make([]int32, 0, size/4) // one allocation usually serves the batch
	var names strings.Builder
	names.Grow(idBytes)
	rows := make([]table.Tokens, len(papers))
	for i := range papers {
		p, start := &papers[i], len(ids)
		text := p.Abstract
		if p.Title != "" {
			e.text = append(append(append(e.text[:0], p.Title...), ' '), text...)
			text = unsafe.String(&e.text[0], len(e.text))
		}
		ids = e.Append(ids, text)
		names.WriteString(p.ID)
		rows[i] = table.Tokens{ID: names.String()[names.Len()-len(p.ID):], IDs: ids[start:]}
	}
	return rows
}

func (j *job) useTokenizer(t *tokenizer.Tokenizer, files []store.File, entry string) {
	var sums []string
	for _, f := range files {
		sums = append(sums, f.SHA256)
	}
	j.tokens = newTokenizing(t, store.Fingerprint(sums), j.StageWorkers(1))
	j.tokens.files, j.tokens.entry = files, entry
	j.files = append(j.files, files...)
	j.Metrics.VocabSize = t.Size()
}

// reuseTokenizer loads --tokenizer and copies its files, so that the output stands alone.
func (j *job) reuseTokenizer() error {
	path, err := j.findTokenizer(j.o.Tokenizer)
	if err != nil {
		return run.Named(fmt.Errorf("--tokenizer: %w", err))
	}
	t, err := tokenizer.Load(path)
	if err != nil {
		return run.Named(fmt.Errorf("--tokenizer: %w", err))
	}
	contents, entry := map[string][]byte{}, ""
	for name, from := range tokenizerFiles(path, t.Files()) {
		if contents[name], err = os.ReadFile(from); err != nil {
			return err
		}
		if from == path {
			entry = name
		}
	}
	key := store.Key{"--tokenizer": store.Fingerprint(contents)}
	_, files, err := store.Do(j.Store, "the copy of the tokenizer", key, func(task *store.Task) (struct{}, error) {
		for _, name := range slices.Sorted(maps.Keys(contents)) {
			if err := task.WriteFile(tokenizerDir+"/"+name, contents[name]); err != nil {
				return struct{}{}, err
			}
		}
		return struct{}{}, nil
	})
	j.useTokenizer(t, files, entry)
	return err
}

// twins are the two files that come as a pair.
var twins = map[string]string{tokenizerJSON: sentencePieceFile, sentencePieceFile: tokenizerJSON}

// findTokenizer returns a local path of the tokenizer that the user means.
func (j *job) findTokenizer(path string) (string, error) {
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
		dir, err := fetch(j.Run, files)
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
	return fetch(j.Run, files)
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
