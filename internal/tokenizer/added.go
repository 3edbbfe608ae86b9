package tokenizer

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// addedToken is a token that is cut out of the text before the model sees it.
type addedToken struct {
	ID         *int32 `json:"id"`
	Content    string `json:"content"`
	Special    bool   `json:"special"`
	Normalised bool   `json:"normalized"`
	SingleWord bool   `json:"single_word"`
	StripLeft  bool   `json:"lstrip"`
	StripRight bool   `json:"rstrip"`

	// verbatim marks a SentencePiece user symbol, which is looked for in the
	// normalised text without being normalised itself.
	verbatim bool
}

// matcher finds added tokens, leftmost and longest first.
type matcher struct {
	tokens   []addedToken
	index    trie
	starts   [256]bool
	hasPlain bool // whether any token is not special
}

func (t *Tokenizer) indexAdded(added []addedToken) {
	e := &Encoder{t: t, buffers: make([][]byte, len(t.normalisers))}
	for _, token := range added {
		id := t.ids[token.Content]
		token.ID, token.Special = &id, t.special[id]
		switch {
		case token.verbatim:
			t.normalised.add(token.Content, token)
		case token.Normalised:
			t.normalised.add(e.normalise(token.Content), token)
		default:
			t.raw.add(token.Content, token)
		}
	}
}

func (m *matcher) add(text string, token addedToken) {
	if text == "" {
		return
	}
	m.index.insert(text, int32(len(m.tokens)))
	m.tokens = append(m.tokens, token)
	m.starts[text[0]] = true
	m.hasPlain = m.hasPlain || !token.Special
}

// find returns the first added token in text[from:] and the bytes it takes up,
// with the spaces it absorbs. Without one it returns none and the text's end.
// Special tokens count only in marked text.
func (m *matcher) find(text string, from int, marked bool) (id int32, start, end int) {
	if len(m.tokens) == 0 || !marked && !m.hasPlain {
		return none, len(text), len(text)
	}
	for start = from; start < len(text); start++ {
		if !m.starts[text[start]] {
			continue
		}
		i, length := m.index.longest(text[start:])
		if length == 0 {
			continue
		}
		token, end := &m.tokens[i], start+length
		if token.Special && !marked || token.SingleWord && touchesWord(text, start, end) {
			start = end - 1
			continue
		}
		if token.StripLeft {
			start = from + len(strings.TrimRightFunc(text[from:start], unicode.IsSpace))
		}
		if token.StripRight {
			end = len(text) - len(strings.TrimLeftFunc(text[end:], unicode.IsSpace))
		}
		return *token.ID, start, end
	}
	return none, len(text), len(text)
}

func touchesWord(text string, start, end int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:start])
	after, _ := utf8.DecodeRuneInString(text[end:])
	return isWordChar(before) || isWordChar(after)
}
