// Package tokenizer turns text into a model's token ids and back, with the ids
// that Hugging Face's tokenizers (or, for SciBART, SentencePiece) would give.
//
// Text passes through the same steps as there: added tokens are cut out, the
// rest is normalised and split into words, and a model (BPE, Unigram or
// WordPiece) splits each word into pieces. Every kind of file is first
// translated into a spec, the shape of tokenizer.json, and a spec that asks for
// anything not implemented here is refused.
package tokenizer

import (
	"errors"
	"fmt"
	"slices"
)

// Tokenizer is immutable, and so safe for concurrent use.
type Tokenizer struct {
	vocabulary
	files []string

	raw         matcher // added tokens looked for before normalising
	normalisers []normaliser
	normalised  matcher // and after
	pre         preTokenizer
	model       model
	start, end  []int32 // the marks around a sequence
	decoder     decoder
}

// A model splits one word into pieces. Its scratch space is in the Encoder.
type model interface {
	appendWord(e *Encoder, dst []int32, word string) []int32
}

// Size returns the largest id plus one.
func (t *Tokenizer) Size() int { return len(t.tokens) }

// ID returns the id of a token, spelled as in the vocabulary.
func (t *Tokenizer) ID(token string) (int32, bool) {
	id, ok := t.ids[token]
	return id, ok
}

// Files returns the paths of the files that Load read.
func (t *Tokenizer) Files() []string { return slices.Clone(t.files) }

// Wrap returns a copy of ids between the model's start and end marks. It drops
// ids from the end so that the whole is at most limit long, and says whether it
// did. The marks always stay. A limit of zero or less means none.
func (t *Tokenizer) Wrap(ids []int32, limit int) (wrapped []int32, cut bool) {
	room := max(limit-len(t.start)-len(t.end), 0)
	if limit > 0 && len(ids) > room {
		ids, cut = ids[:room], true
	}
	return slices.Concat(t.start, ids, t.end), cut
}

// Decode returns the text that ids spell. Ids outside the vocabulary are left
// out: some models have more output rows than tokens.
func (t *Tokenizer) Decode(ids []int32, skipSpecial bool) string {
	tokens := make([]string, 0, len(ids))
	for _, id := range ids {
		if id < 0 || int(id) >= len(t.tokens) || t.tokens[id] == "" || skipSpecial && t.special[id] {
			continue
		}
		tokens = append(tokens, t.tokens[id])
	}
	return t.decoder(tokens)
}

func build(s *spec) (*Tokenizer, error) {
	t := new(Tokenizer)
	var err error
	if t.vocabulary, err = newVocabulary(s.Model.Vocab, s.Added); err != nil {
		return nil, err
	}
	if t.normalisers, err = newNormalisers(s.Normaliser); err != nil {
		return nil, err
	}
	if t.model, err = t.newModel(&s.Model); err != nil {
		return nil, err
	}
	if t.pre, err = newPreTokenizer(s.PreTokenizer, s.Normaliser, t.model); err != nil {
		return nil, err
	}
	if t.start, t.end, err = t.marks(s.PostProcessor); err != nil {
		return nil, err
	}
	if t.decoder, err = newDecoder(s.Decoder); err != nil {
		return nil, err
	}
	t.indexAdded(s.Added)
	return t, nil
}

func (t *Tokenizer) newModel(m *modelSpec) (model, error) {
	if m.ByteFallback {
		return nil, unsupported("model option", "byte_fallback")
	}
	switch kind := m.kind(); kind {
	case "BPE":
		return newBPE(m, &t.vocabulary)
	case "Unigram":
		return newUnigram(m, &t.vocabulary)
	case "WordPiece":
		return newWordPiece(m, &t.vocabulary)
	default:
		return nil, unsupported("model", kind)
	}
}

// errUnsupported ends the error for a sound file that needs a feature which this
// package lacks.
var errUnsupported = errors.New("not supported; use a tokenizer of the BART, RoBERTa, T5, BERT or SciBART kind")

func unsupported(what, name string) error {
	return fmt.Errorf("%s %.80q is %w", what, name, errUnsupported)
}
