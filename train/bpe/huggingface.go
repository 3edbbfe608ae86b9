package bpe

import (
	"bytes"
	"fmt"
	"slices"
)

// tokenizerHead is tokenizer.json up to the vocabulary. The normaliser does to
// spaces just what SentencePiece does. There are no added tokens, for the
// library would find them in a paper that mentions "<s>".
const tokenizerHead = `{
  "version": "1.0",
  "truncation": null,
  "padding": null,
  "added_tokens": [],
  "normalizer": {"type": "Sequence", "normalizers": [
    {"type": "Replace", "pattern": {"Regex": "\\A +|[ ▁]+\\z"}, "content": ""},
    {"type": "Replace", "pattern": {"Regex": " {2,}"}, "content": " "},
    {"type": "Prepend", "prepend": " "}
  ]},
  "pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "never", "split": true},
  "post_processor": {"type": "RobertaProcessing", "cls": ["<s>", 2], "sep": ["</s>", 3], "trim_offsets": false, "add_prefix_space": false},
  "decoder": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": true},
  "model": {
    "type": "BPE",
    "unk_token": "<unk>",
    "fuse_unk": true,
`

// TokenizerConfig is the tokenizer_config.json that goes with every vocabulary. It names the special tokens for transformers.
const TokenizerConfig = `{
  "tokenizer_class": "PreTrainedTokenizerFast",
  "unk_token": "<unk>",
  "pad_token": "<pad>",
  "bos_token": "<s>",
  "eos_token": "</s>",
  "mask_token": "<mask>",
  "model_input_names": ["input_ids", "attention_mask"]
}
`

// IsTokenizerJSON reports whether a file is one that TokenizerJSON made.
func IsTokenizerJSON(content []byte) bool { return bytes.HasPrefix(content, []byte(tokenizerHead)) }

// TokenizerJSON returns the content of tokenizer.json, which has the network's ids.
func (m *Model) TokenizerJSON() []byte {
	tokens := slices.Concat(reserved[:1], []string{"<pad>"}, reserved[1:], m.learned(), []string{"<mask>"})
	file := []byte(tokenizerHead + `    "vocab": {`)
	for id, token := range tokens {
		file = fmt.Appendf(appendQuoted(startItem(file, id), token), ": %d", id)
	}
	file = append(file, "\n    },\n    \"merges\": ["...)
	for i, pair := range m.merges {
		// No piece holds a space, so the form that old libraries need too is safe.
		file = appendQuoted(startItem(file, i), pair[0]+" "+pair[1])
	}
	return append(file, "\n    ]\n  }\n}\n"...)
}

func startItem(file []byte, index int) []byte {
	if index > 0 {
		file = append(file, ',')
	}
	return append(file, "\n      "...)
}

// appendQuoted writes valid UTF-8 as a JSON string.
func appendQuoted(file []byte, text string) []byte {
	file = append(file, '"')
	for _, b := range []byte(text) {
		switch {
		case b == '"', b == '\\':
			file = append(file, '\\', b)
		case b < ' ':
			file = fmt.Appendf(file, `\u%04x`, b)
		default:
			file = append(file, b)
		}
	}
	return append(file, '"')
}
