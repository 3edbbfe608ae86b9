package tokenizer

import (
	"encoding/binary"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"

	"paperpipe/internal/tokenizer/tokentest"
)

func protoField(number protowire.Number, parts ...string) string {
	return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), strings.Join(parts, "")))
}

// protoPieces writes pieces of one kind and equal scores.
func protoPieces(kind byte, texts ...string) (file string) {
	for _, text := range texts {
		file += protoField(1, protoField(1, text), string([]byte{3 << 3, kind}))
	}
	return file
}

// tinyCharMap maps "A" to "a".
func tinyCharMap() string {
	units := make([]uint32, 256)
	units['A'] = 'A' | 1<<8 | 1<<10
	units['A'^1] = 1 << 31
	data, _ := binary.Append(binary.LittleEndian.AppendUint32(nil, 1024), binary.LittleEndian, units)
	return string(data) + "a\x00"
}

var (
	tinySciBART = protoPieces(pieceUnknown, "<unk>") + protoPieces(pieceControl, "<s>", "</s>") +
		protoPieces(pieceNormal, "aa", "▁", "a") + protoField(2, "\x18\x02") + protoField(3, protoField(2, tinyCharMap()))
	tinyT5 = protoPieces(pieceControl, "<pad>", "</s>") + protoPieces(pieceUnknown, "<unk>") +
		protoPieces(pieceNormal, "▁", "a") + protoField(2) + protoField(3, protoField(2, tinyCharMap()))
)

func folderOf(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		tokentest.WriteFile(t, dir, name, []byte(content))
	}
	return dir
}

func TestLoadFolders(t *testing.T) {
	for name, c := range map[string]struct {
		files map[string]string
		text  string
		want  []int32
	}{
		"byte order mark": {map[string]string{"tokenizer.json": byteOrderMark + tinyWordPiece}, "aaa", []int32{1, 3, 5, 2}},
		"Windows lines": {map[string]string{"vocab.txt": byteOrderMark + "[UNK]\r\n[CLS]\r\n[SEP]\r\nA\r\na\r\n",
			"tokenizer_config.json": `{"do_lower_case": false, "unk_token": {"content": "[UNK]"}, "bos_token": null, "extra_special_tokens": {}}`,
		}, "A a", []int32{1, 3, 4, 2}},
		"merges": {map[string]string{"vocab.json": byteVocabulary("aa", "<s>", "</s>"), "merges.txt": "#version: 0.2\r\na a\r\n"},
			"aaa", []int32{257, 256, 'a', 258}},
		"SciBART": {map[string]string{"sentencepiece.bpe.model": tinySciBART, "added_tokens.json": `{"[sep]": 8}`,
			"tokenizer_config.json": `{"tokenizer_class": "SciBartTokenizer"}`,
		}, " aAa ?? <mask> a", []int32{2, 5, 4, 6, 5, 0, 7, 5, 6, 3}},
		"T5": {map[string]string{"spiece.model": tinyT5, "tokenizer_config.json": `{"extra_ids": 2}`}, "A<extra_id_0>", []int32{3, 4, 6, 1}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := folderOf(t, c.files)
			tok := load(t, dir)
			if got, _ := tok.Wrap(tok.NewEncoder().AppendMarked(nil, c.text), 0); !slices.Equal(got, c.want) {
				t.Errorf("got %v, want %v", got, c.want)
			}
			want, _ := filepath.Glob(filepath.Join(dir, "*"))
			if got := slices.Sorted(slices.Values(tok.Files())); !slices.Equal(got, want) {
				t.Errorf("read %v, want %v", got, want)
			}
		})
	}
}

func TestLoadRefuses(t *testing.T) {
	edit := func(source, old, with string) map[string]string {
		return map[string]string{"tokenizer.json": strings.Replace(source, old, with, 1)}
	}
	model := func(content string) map[string]string { return map[string]string{"sentencepiece.bpe.model": content} }
	for want, files := range map[string]map[string]string{
		"holds no tokenizer.json":              {"config.json": "{}"},
		"tokenizer.json: line 2":               {"tokenizer.json": tinyWordPiece[:150]},
		"git lfs pull":                         {"spiece.model": "version https://git-lfs.github.com/spec/v1\n"},
		"no vocabulary":                        {"tokenizer.json": "{}"},
		`normaliser "Nmt"`:                     edit(tinyWordPiece, "BertNormalizer", "Nmt"),
		`pattern "\\s+"`:                       edit(tinyWordPiece, `"BertNormalizer"`, `"Replace", "pattern": {"Regex": "\\s+"}`),
		"character map is cut short":           edit(tinyWordPiece, `"BertNormalizer"`, `"Precompiled", "precompiled_charsmap": "/wAAAA=="`),
		`pre-tokenizer "Split"`:                edit(tinyWordPiece, "BertPreTokenizer", "Split"),
		`prepend_scheme "first"`:               edit(tinyWordPiece, `"BertPreTokenizer"`, `"Metaspace", "replacement": "▁", "prepend_scheme": "first"`),
		`post-processor "Other"`:               edit(tinyWordPiece, "BertProcessing", "Other"),
		`decoder "CTC"`:                        edit(tinyWordPiece, "WordPiece", "CTC"),
		"mark of the post-processor":           edit(tinyWordPiece, `["[CLS]", 1]`, `["[CLS]", 7]`),
		"two tokens have id 3":                 edit(tinyWordPiece, `".": 6`, `".": 3`),
		"has id 2000000000":                    edit(tinyWordPiece, `".": 6`, `".": 2000000000`),
		`lacks its unknown token "?"`:          edit(tinyWordPiece, "[UNK]", "?"),
		`model "WordLevel"`:                    edit(tinyUnigram, "Unigram", "WordLevel"),
		"unk_id":                               edit(tinyUnigram, `"unk_id": 0`, `"unk_id": 6`),
		"byte_fallback":                        edit(tinyUnigram, `"unk_id"`, `"byte_fallback": true, "unk_id"`),
		"dropout":                              edit(tinyByteBPE, `"merges"`, `"dropout": 0.1, "merges"`),
		`merge 1 ("a" + "b")`:                  edit(tinyByteBPE, `"a a"`, `"a b"`),
		"claims id 300":                        edit(tinyByteBPE, "259", "300"),
		"merges.txt: no such file":             {"vocab.json": byteVocabulary()},
		"merges.txt: line 2":                   {"vocab.json": byteVocabulary("aa"), "merges.txt": "a a\naa\n"},
		"not byte-level":                       {"vocab.json": `{"a": 0}`, "merges.txt": ""},
		"vocab.txt: line 2 is not UTF-8":       {"vocab.txt": "[UNK]\ncaf\xe9\n"},
		`tokenizer class "PegasusTokenizer"`:   {"spiece.model": tinyT5, "tokenizer_config.json": `{"tokenizer_class": "PegasusTokenizer"}`},
		`model type "pegasus"`:                 {"spiece.model": tinyT5, "config.json": `{"model_type": "pegasus"}`},
		"not a whole SentencePiece model":      model(tinySciBART[:20]),
		"neither SciBART's kind nor T5's":      model(tinySciBART + protoField(2, "\x18\x01")),
		`byte or unused piece "<0x00>"`:        model(tinySciBART + protoPieces(6, "<0x00>")),
		`piece "a" is there twice`:             model(tinySciBART + protoPieces(pieceNormal, "a")),
		`that is no piece itself, piece "aab"`: model(tinySciBART + protoPieces(pieceNormal, "aab")),
	} {
		dir := folderOf(t, files)
		if _, err := Load(dir); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), dir) {
			t.Errorf("got %v, want an error with the path and %q", err, want)
		}
	}
}

// checkSound requires of a tokenizer that loaded that it encodes any text, to
// ids within its vocabulary, and the same from a warm cache.
func checkSound(t *testing.T, tok *Tokenizer, text string) {
	e := tok.NewEncoder()
	for _, encode := range []func([]int32, string) []int32{e.Append, e.AppendMarked} {
		ids := encode(nil, text)
		if again := encode(nil, text); !slices.Equal(again, ids) {
			t.Fatalf("first %v, then %v", ids, again)
		}
		ids, _ = tok.Wrap(ids, 0)
		if slices.ContainsFunc(ids, func(id int32) bool { return id < 0 || int(id) >= tok.Size() }) {
			t.Fatalf("ids %v in a vocabulary of %d", ids, tok.Size())
		}
		if decoded := tok.Decode(ids, false); !utf8.ValidString(decoded) {
			t.Fatalf("decoded to invalid UTF-8: %q", decoded)
		}
	}
}

const fuzzText = " Aaa's  cafe\u0301.\t中文 <s></s> [SEP] <mask>▁\xff"

func FuzzParse(f *testing.F) {
	for _, seed := range []string{tinyWordPiece, tinyUnigram, tinyByteBPE} {
		f.Add([]byte(seed), fuzzText)
	}
	for _, steps := range variants {
		f.Add(variant(f, []string{"a"}, steps), fuzzText)
	}
	f.Fuzz(func(t *testing.T, file []byte, text string) {
		if tok, err := Parse(file); err == nil {
			checkSound(t, tok, text)
		}
	})
}

func FuzzSentencePiece(f *testing.F) {
	f.Add([]byte(tinySciBART+protoPieces(pieceUser, "[sep]")), fuzzText)
	f.Add([]byte(tinyT5), fuzzText)
	f.Fuzz(func(t *testing.T, file []byte, text string) {
		s, err := sentencePieceSpec(file, 2)
		if err != nil {
			return
		}
		if tok, err := build(s); err == nil {
			checkSound(t, tok, text)
		}
	})
}
