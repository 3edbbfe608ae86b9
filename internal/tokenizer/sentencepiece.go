package tokenizer

import (
	"fmt"
	"slices"
	"strings"
)

// sentencePieceSpec translates a .model file. The file does not say how a
// network numbers its pieces, so two conventions are recognised by their first
// pieces: SciBART's for BPE, and T5's, with its sentinel tokens, for Unigram.
func sentencePieceSpec(data []byte, sentinels int) (*spec, error) {
	m, err := parseSentencePiece(data)
	if err != nil {
		return nil, err
	}
	if err := m.check(); err != nil {
		return nil, err
	}
	switch {
	case m.kind == modelBPE && m.startsWith("<unk>", "<s>", "</s>"):
		return m.sciBARTSpec()
	case m.kind == modelUnigram && m.startsWith("<pad>", "</s>", "<unk>"):
		return m.t5Spec(sentinels), nil
	default:
		return nil, fmt.Errorf("a SentencePiece model that is neither SciBART's kind nor T5's, and has no tokenizer.json, is %w", errUnsupported)
	}
}

func (m *sentencePieceModel) check() error {
	switch {
	case m.spaceAsSuffix:
		return unsupported("SentencePiece option", "treat_whitespace_as_suffix")
	case !m.escapeSpaces:
		return unsupported("SentencePiece option", "escape_whitespaces=false")
	case m.denormalises:
		return unsupported("SentencePiece option", "denormalization_rule_tsv")
	}
	seen := make(map[string]bool, len(m.pieces))
	for _, p := range m.pieces {
		if p.kind < pieceNormal || p.kind > pieceUser {
			return unsupported("byte or unused piece", p.text)
		}
		if seen[p.text] {
			return fmt.Errorf("piece %.80q is there twice", p.text)
		}
		seen[p.text] = true
	}
	return nil
}

func (m *sentencePieceModel) startsWith(texts ...string) bool {
	return len(m.pieces) >= len(texts) && slices.EqualFunc(m.pieces[:len(texts)], texts,
		func(p sentencePiece, text string) bool { return p.text == text && p.kind != pieceNormal })
}

// sciBARTSpec encodes as SentencePiece does, with <pad> put in at id 1 and
// <mask> at the end.
func (m *sentencePieceModel) sciBARTSpec() (*spec, error) {
	s := &spec{
		Added:      sciBARTSpecials(),
		Normaliser: m.normaliser(),
		Model:      modelSpec{Type: "BPE", UnkToken: "<unk>", FuseUnk: true, byScore: true},
		Decoder:    &step{Type: "Metaspace", Replacement: metaspace, AddPrefixSpace: &m.dummyPrefix},
	}
	vocab, splitWords := &s.Model.Vocab, true
	for i, p := range m.pieces {
		switch {
		case p.text == "<pad>", p.text == "<mask>":
			return nil, unsupported("beside SciBART's own, piece", p.text)
		case p.kind == pieceUser && (len(m.charMap) > 0 && !isVisibleASCII(p.text) || strings.Contains(p.text, metaspace)):
			return nil, unsupported("user-defined symbol", p.text)
		case p.kind == pieceUser:
			s.Added = append(s.Added, addedToken{Content: p.text, verbatim: true})
		case p.kind != pieceNormal && i > 2:
			s.Added = append(s.Added, addedToken{Content: p.text, Special: true})
		}
		if vocab.add(p.text, float64(p.score)); i == 0 {
			vocab.add("<pad>", 0)
		}
		splitWords = splitWords && strings.LastIndex(p.text, metaspace) <= 0
	}
	vocab.add("<mask>", 0)
	s.PreTokenizer = &step{Type: "Metaspace", Replacement: metaspace, PrependScheme: "never", Split: &splitWords}
	s.PostProcessor = template(*vocab, "<s>", "</s>")
	return s, nil
}

func isVisibleASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}

func (m *sentencePieceModel) normaliser() *step {
	var steps []*step
	if len(m.charMap) > 0 {
		steps = append(steps, &step{Type: sentencePieceMap, Charsmap: m.charMap})
	}
	if m.trimSpaces {
		steps = append(steps,
			&step{Type: "Replace", Pattern: pattern{Regex: outerSpaces}},
			&step{Type: "Replace", Pattern: pattern{Regex: spaceRuns}, Content: " "})
	}
	if m.dummyPrefix {
		steps = append(steps, &step{Type: "Prepend", Prepend: " "})
	}
	return &step{Type: "Sequence", Normalisers: steps}
}

func sciBARTSpecials() []addedToken {
	return append(specials("<unk>", "<pad>", "<s>", "</s>"), addedToken{Content: "<mask>", Special: true, StripLeft: true})
}

func hasSciBARTLayout(p pieces) bool {
	for i, token := range sciBARTSpecials() {
		if token.Content == "<mask>" {
			i = len(p.ids) - 1
		}
		if id, ok := p.ids[token.Content]; !ok || int(id) != i {
			return false
		}
	}
	return true
}

// t5Spec builds what transformers builds from T5's spiece.model.
func (m *sentencePieceModel) t5Spec(sentinels int) *spec {
	s := &spec{Model: modelSpec{Type: "Unigram", UnkID: new(int32(2))}}
	s.useT5Steps(m.charMap)
	for _, p := range m.pieces {
		s.Model.Vocab.add(p.text, float64(p.score))
		if p.kind != pieceNormal {
			s.Added = append(s.Added, addedToken{Content: p.text, Special: p.kind != pieceUser})
		}
	}
	for i := sentinels - 1; i >= 0; i-- {
		s.Added = append(s.Added, specials(fmt.Sprintf("<extra_id_%d>", i))...)
	}
	s.PostProcessor = template(s.Model.Vocab, "", "</s>")
	return s
}

// useT5Steps sets the steps that transformers gives every T5 tokenizer, whatever
// its tokenizer.json says.
func (s *spec) useT5Steps(charMap []byte) {
	s.Normaliser = &step{Type: "Precompiled", Charsmap: charMap}
	s.Decoder = &step{Type: "Metaspace", Replacement: metaspace}
	s.PreTokenizer = &step{Type: "Sequence", PreTokenizers: []*step{{Type: "WhitespaceSplit"}, s.Decoder}}
}

func specials(tokens ...string) []addedToken {
	added := make([]addedToken, len(tokens))
	for i, token := range tokens {
		added[i] = addedToken{Content: token, Special: true}
	}
	return added
}
