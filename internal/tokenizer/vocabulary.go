package tokenizer

import (
	"errors"
	"fmt"
)

// maxUnusedIDs bounds the gaps in a vocabulary, and so the memory that a small
// file can ask for.
const maxUnusedIDs = 1 << 16

// vocabulary holds the model's pieces and the added tokens.
type vocabulary struct {
	ids     map[string]int32
	tokens  []string // by id; empty for an unused id
	special []bool   // by id
	pieces  int      // ids from here on belong to added tokens alone
}

// newVocabulary takes over p's map.
func newVocabulary(p pieces, added []addedToken) (vocabulary, error) {
	if len(p.ids) == 0 {
		return vocabulary{}, errors.New("the tokenizer has no vocabulary")
	}
	v := vocabulary{ids: p.ids}
	for token, id := range p.ids {
		if id < 0 || int(id) >= len(p.ids)+maxUnusedIDs {
			return vocabulary{}, fmt.Errorf("token %.80q has id %d in a vocabulary of %d", token, id, len(p.ids))
		}
		v.pieces = max(v.pieces, int(id)+1)
	}
	v.tokens = make([]string, v.pieces, v.pieces+len(added))
	for token, id := range p.ids {
		if v.tokens[id] != "" {
			return vocabulary{}, fmt.Errorf("two tokens have id %d", id)
		}
		v.tokens[id] = token
	}
	v.special = make([]bool, v.pieces, v.pieces+len(added))
	for _, token := range added {
		if err := v.add(token); err != nil {
			return vocabulary{}, err
		}
	}
	return v, nil
}

// add numbers a new token after the others. Hugging Face does so whatever id
// the file states, so a file that states another is at odds with itself.
func (v *vocabulary) add(token addedToken) error {
	if token.Content == "" {
		return errors.New("an added token is empty")
	}
	id, known := v.ids[token.Content]
	if !known {
		id = int32(len(v.tokens))
		v.ids[token.Content] = id
		v.tokens = append(v.tokens, token.Content)
		v.special = append(v.special, false)
	}
	if token.ID != nil && *token.ID != id {
		return fmt.Errorf("added token %.80q claims id %d, but its place in the vocabulary is %d; save the tokenizer again",
			token.Content, *token.ID, id)
	}
	v.special[id] = v.special[id] || token.Special
	return nil
}

// piece returns the id of a token that belongs to the model itself.
func (v *vocabulary) piece(token string) (int32, bool) {
	id, ok := v.ids[token]
	return id, ok && int(id) < v.pieces
}

// plain yields the pieces that plain text may give: all but the special ones.
func (v *vocabulary) plain(yield func(int32, string) bool) {
	for id, token := range v.tokens[:v.pieces] {
		if token != "" && !v.special[id] && !yield(int32(id), token) {
			return
		}
	}
}

// unknown returns the id of the token that stands for what a model cannot spell.
func (v *vocabulary) unknown(token string) (int32, error) {
	id, ok := v.piece(token)
	if !ok {
		return none, fmt.Errorf("the vocabulary lacks its unknown token %.80q", token)
	}
	return id, nil
}
