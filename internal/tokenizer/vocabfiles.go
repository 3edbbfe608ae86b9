package tokenizer

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// byteLevelSpec builds BART's and RoBERTa's tokenizer, or GPT-2's if the
// vocabulary has no start mark.
func (l *loader) byteLevelSpec(vocabPath, mergesPath string) (*spec, error) {
	level := &step{Type: "ByteLevel", AddPrefixSpace: new(false)}
	s := &spec{PreTokenizer: level, Model: modelSpec{Type: "BPE"}, Decoder: level}
	vocab := &s.Model.Vocab
	if err := l.read(vocabPath, func(data []byte) error { return unmarshal(data, &vocab.ids) }); err != nil {
		return nil, err
	}
	err := l.readLines(mergesPath, func(line string) error {
		if line == "" || strings.HasPrefix(line, "#version") {
			return nil
		}
		s.Model.Merges = append(s.Model.Merges, mergeSpec{})
		return s.Model.Merges[len(s.Model.Merges)-1].parse(line)
	})
	if err != nil {
		return nil, err
	}
	if _, ok := vocab.ids[string(byteChars[' '])]; !ok {
		return nil, fmt.Errorf("%s: a BPE vocabulary that is not byte-level is %w", vocabPath, errUnsupported)
	}
	if _, ok := vocab.ids["<s>"]; !ok {
		s.Added = specials("<|endoftext|>")
		return s, nil
	}
	s.Added = specials("<s>", "<pad>", "</s>", "<unk>", "<mask>")
	s.PostProcessor = template(*vocab, "<s>", "</s>")
	return s, nil
}

// wordPieceSpec builds BERT's tokenizer. Like transformers it lower-cases
// unless the settings say otherwise.
func (l *loader) wordPieceSpec(path string) (*spec, error) {
	s := &spec{
		Added:        specials("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"),
		Normaliser:   &step{Type: "BertNormalizer", CleanText: true, ChineseChars: true, Lowercase: true},
		PreTokenizer: &step{Type: "BertPreTokenizer"},
		Model:        modelSpec{Type: "WordPiece", UnkToken: "[UNK]", Prefix: "##"},
		Decoder:      &step{Type: "WordPiece", Prefix: "##", Cleanup: true},
	}
	err := l.readLines(path, func(line string) error {
		s.Model.Vocab.add(strings.TrimRightFunc(line, unicode.IsSpace), 0)
		return nil
	})
	s.PostProcessor = template(s.Model.Vocab, "[CLS]", "[SEP]")
	return s, err
}

func (l *loader) readLines(path string, parse func(line string) error) error {
	return l.read(path, func(data []byte) error {
		number := 0
		for line := range strings.Lines(strings.TrimPrefix(string(data), byteOrderMark)) {
			number++
			if !utf8.ValidString(line) {
				return fmt.Errorf("line %d is not UTF-8; save the file in that encoding", number)
			}
			if err := parse(strings.TrimRight(line, "\r\n")); err != nil {
				return fmt.Errorf("line %d: %w", number, err)
			}
		}
		return nil
	})
}
