package tokenizer

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxFileBytes is several times the largest published tokenizer. It spares us
// reading a file of weights given by mistake.
const maxFileBytes = 128 << 20

// Load reads a tokenizer.json, a SentencePiece .model file, or a model's
// folder. In a folder it takes the first there is of tokenizer.json,
// sentencepiece.bpe.model, spiece.model, vocab.json with merges.txt, and
// vocab.txt, together with the settings and added tokens saved beside it.
func Load(path string) (*Tokenizer, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("tokenizer: %w", err)
	}
	var l loader
	var s *spec
	if info.IsDir() {
		s, err = l.folder(path)
	} else {
		s, err = l.file(path, defaultSentinels)
	}
	if err != nil {
		return nil, fmt.Errorf("tokenizer: %w", err)
	}
	t, err := build(s)
	if err != nil {
		return nil, fmt.Errorf("tokenizer: %s: %w", path, err)
	}
	t.files = l.files
	return t, nil
}

// loader remembers which files were read.
type loader struct{ files []string }

// read hands a file's content to parse, and names the file in any error.
func (l *loader) read(path string, parse func([]byte) error) error {
	if info, err := os.Stat(path); err == nil && info.Size() > maxFileBytes {
		return fmt.Errorf("%s: over %d MB, too large for a tokenizer; check the path", path, maxFileBytes>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if bytes.HasPrefix(data, []byte("version https://git-lfs")) {
		return fmt.Errorf("%s: a Git LFS pointer, not the file itself; run `git lfs pull`", path)
	}
	if err := parse(data); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	l.files = append(l.files, path)
	return nil
}

func (l *loader) file(path string, sentinels int) (s *spec, err error) {
	err = l.read(path, func(data []byte) (err error) {
		if strings.HasSuffix(path, ".json") || bytes.HasPrefix(data, []byte("{")) {
			s, err = parseSpec(data)
		} else {
			s, err = sentencePieceSpec(data, sentinels)
		}
		return err
	})
	return s, err
}

func (l *loader) folder(dir string) (*spec, error) {
	c, err := l.settings(dir)
	if err != nil {
		return nil, err
	}
	s, err := l.vocabularyFiles(dir, c)
	if err != nil {
		return nil, err
	}
	c.apply(s)
	return s, nil
}

func (l *loader) vocabularyFiles(dir string, c *settings) (*spec, error) {
	in := func(name string) string { return filepath.Join(dir, name) }
	var s *spec
	var families []string // those for which the files mean what we take them to
	var err error
	switch {
	case exists(in("tokenizer.json")):
		return l.file(in("tokenizer.json"), 0)
	case exists(in("sentencepiece.bpe.model")):
		families = []string{"scibart", "bart"}
		s, err = l.file(in("sentencepiece.bpe.model"), 0)
	case exists(in("spiece.model")):
		families = []string{"t5", "mt5"}
		s, err = l.file(in("spiece.model"), c.sentinels())
	case exists(in("vocab.json")):
		families = []string{"bart", "roberta", "gpt2", "led", "longformer"}
		s, err = l.byteLevelSpec(in("vocab.json"), in("merges.txt"))
	case exists(in("vocab.txt")):
		families = []string{"bert", "distilbert", "electra", "unilm"}
		s, err = l.wordPieceSpec(in("vocab.txt"))
	default:
		return nil, fmt.Errorf("%s holds no tokenizer.json, sentencepiece.bpe.model, spiece.model, vocab.json or vocab.txt; "+
			"save the model's tokenizer into it", dir)
	}
	if err != nil {
		return nil, err
	}
	return s, l.checkFamily(dir, c.Class, families)
}

// checkFamily refuses a model that gives the same vocabulary files another
// meaning. Like transformers it goes by the tokenizer's class, or failing that
// by the model's type.
func (l *loader) checkFamily(dir, class string, families []string) error {
	what, name := "tokenizer class", class
	if path := filepath.Join(dir, "config.json"); class == "" && exists(path) {
		var config struct {
			Type string `json:"model_type"`
		}
		if err := l.read(path, func(data []byte) error { return unmarshal(data, &config) }); err != nil {
			return err
		}
		what, name = "model type", config.Type
	}
	family, _, _ := strings.Cut(strings.ToLower(name), "tokenizer")
	if name == "" || family == "encoder-decoder" || slices.Contains(families, family) {
		return nil
	}
	return fmt.Errorf("%s: without a tokenizer.json, %w", dir, unsupported(what, name))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
