// Package bpe trains a cased BPE vocabulary in the manner of SentencePiece,
// and writes it for both SentencePiece and Hugging Face's tokenizers.
//
// The two libraries encode differently: SentencePiece joins any two pieces that
// spell a third, Hugging Face only the pairs in its merge list. They agree on
// our vocabularies because training is exact. Until a merge crosses the ends of
// a stretch of text, that stretch is merged just as it would be alone; so the
// only two pieces that ever meet to spell a third are the two that made it in
// training.
package bpe

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"
)

// maxPieceChars is the most characters in a piece, its space included.
const maxPieceChars = 16

// Train learns a vocabulary of size pieces, counting <unk>, <s> and </s>, or of
// fewer if the corpus runs out of pairs. Every character of the corpus and of
// alphabet gets a piece, except NUL. The result depends on the counts alone,
// not on the order of counting.
func Train(ctx context.Context, c *Counts, size int, alphabet []rune) (*Model, error) {
	chars := characters(c, alphabet)
	if least := len(reserved) + len(chars); size < least {
		return nil, fmt.Errorf("a vocabulary of %d pieces is too small for the %d characters of the text and %d special tokens; ask for at least %d",
			size, len(chars), len(reserved), least)
	}
	t := newTrainer(c, chars)
	m := &Model{chars: chars}
	for m.pieces() < size {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		best := t.best()
		if best == 0 {
			break
		}
		p := t.pairs[best]
		m.merges = append(m.merges, [2]string{t.symbols[p.left].text, t.symbols[p.right].text})
		t.merge(best)
	}
	return m, nil
}

// characters returns the alphabet by falling count, then by code point.
func characters(c *Counts, required []rune) []rune {
	counts := map[rune]int64{' ': 0}
	for _, r := range required {
		if r != 0 && string(r) != metaspace && utf8.ValidRune(r) {
			counts[r] = 0
		}
	}
	var ascii [utf8.RuneSelf]int64
	for word, count := range c.all {
		for _, r := range word {
			if r < utf8.RuneSelf {
				ascii[r] += count
			} else {
				counts[r] += count
			}
		}
	}
	for r, count := range ascii {
		if count > 0 {
			counts[rune(r)] = count
		}
	}
	return slices.SortedFunc(maps.Keys(counts), func(a, b rune) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
}
