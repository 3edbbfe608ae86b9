package model

import (
	"fmt"
	"slices"

	"paperpipe/internal/tokenizer"
)

// spareRows returns how many of its embeddings a model may have no token for.
// Tables are often padded to a multiple of up to 128, and large ones reserve more.
func spareRows(vocab int) int { return max(128, vocab/64) }

// checkFit refuses a tokenizer that was not made for weights with that many
// embeddings and those end tokens. It would give fluent nonsense.
func checkFit(t *tokenizer.Tokenizer, vocab int, end []int32) error {
	const advice = "put the tokenizer that the model was trained with in its folder"
	// Only control tokens may lie past the embeddings, as <mask> does in facebook/bart-large-cnn.
	tooLarge := false
	for id := vocab; id < t.Size() && !tooLarge; id++ {
		tooLarge = !isControl(t, int32(id))
	}
	if tooLarge || t.Size() < vocab-spareRows(vocab) {
		return fmt.Errorf("the tokenizer does not fit the weights: it has %d tokens and they have %d embeddings; %s",
			t.Size(), vocab, advice)
	}
	marks, _ := t.Wrap(nil, 0)
	if len(marks) > 0 && len(end) > 0 && !slices.Contains(end, marks[len(marks)-1]) && isControl(t, end[0]) {
		return fmt.Errorf("the tokenizer does not fit the weights: it ends a text with token %d and the model with %d; "+
			"%s, or correct eos_token_id",
			marks[len(marks)-1], end[0], advice)
	}
	return nil
}

// isControl reports whether a token is a mark such as </s>, which is no part of any text.
func isControl(t *tokenizer.Tokenizer, id int32) bool {
	ids := []int32{id}
	return t.Decode(ids, true) == "" && t.Decode(ids, false) != ""
}
