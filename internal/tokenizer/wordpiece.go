package tokenizer

import (
	"strings"
	"unicode/utf8"
)

// wordPiece takes the longest piece again and again. A word that it cannot
// finish, or that is too long, is unknown as a whole.
type wordPiece struct {
	first, later trie
	unknown      int32
	maxChars     int
}

const defaultMaxWordChars = 100

func newWordPiece(m *modelSpec, v *vocabulary) (*wordPiece, error) {
	unknown, err := v.unknown(m.UnkToken)
	if err != nil {
		return nil, err
	}
	w := &wordPiece{unknown: unknown, maxChars: defaultMaxWordChars}
	if m.MaxWordChars != nil {
		w.maxChars = *m.MaxWordChars
	}
	for id, piece := range v.plain {
		w.first.insert(piece, id)
		if rest, ok := strings.CutPrefix(piece, m.Prefix); ok {
			w.later.insert(rest, id)
		}
	}
	return w, nil
}

func (w *wordPiece) appendWord(_ *Encoder, dst []int32, word string) []int32 {
	if len(word) > w.maxChars && utf8.RuneCountInString(word) > w.maxChars {
		return append(dst, w.unknown)
	}
	start := len(dst)
	for pieces := &w.first; word != ""; pieces = &w.later {
		id, length := pieces.longest(word)
		if length == 0 {
			return append(dst[:start], w.unknown)
		}
		dst, word = append(dst, id), word[length:]
	}
	return dst
}
