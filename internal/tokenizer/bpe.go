package tokenizer

import (
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"
)

// bpe starts from a word's characters and keeps joining the adjacent pair of
// the lowest rank, the leftmost on a tie.
type bpe struct {
	vocabulary   *vocabulary
	commonChars  [0x180]int32 // ASCII and the byte-level alphabet, without hashing
	merges       pairTable[merge]
	unknown      int32 // none drops unknown characters
	fuseUnknown  bool
	ignoreMerges bool // a word that is a piece is taken whole
}

type merge struct{ rank, id int32 }

func newBPE(m *modelSpec, v *vocabulary) (*bpe, error) {
	switch {
	case m.Dropout != 0:
		return nil, unsupported("BPE option", "dropout")
	case m.Prefix != "":
		return nil, unsupported("BPE option", "continuing_subword_prefix")
	case m.Suffix != "":
		return nil, unsupported("BPE option", "end_of_word_suffix")
	}
	b := &bpe{vocabulary: v, unknown: none, fuseUnknown: m.FuseUnk, ignoreMerges: m.IgnoreMerges}
	if m.UnkToken != "" {
		var err error
		if b.unknown, err = v.unknown(m.UnkToken); err != nil {
			return nil, err
		}
	}
	for r := range b.commonChars {
		b.commonChars[r] = b.lookUp(string(rune(r)))
	}
	if m.byScore {
		return b, b.mergeByScore(m.Vocab.scores)
	}
	return b, b.mergeByList(m.Merges)
}

func (b *bpe) lookUp(piece string) int32 {
	if id, ok := b.vocabulary.piece(piece); ok {
		return id
	}
	return none
}

func (b *bpe) mergeByList(list []mergeSpec) error {
	for rank, m := range list {
		left, right, joined := b.lookUp(m[0]), b.lookUp(m[1]), b.lookUp(m[0]+m[1])
		if left == none || right == none || joined == none {
			return fmt.Errorf("merge %d (%.80q + %.80q) needs a piece that the vocabulary lacks; the two must come from one tokenizer",
				rank+1, m[0], m[1])
		}
		b.merges.put(left, right, merge{int32(rank), joined})
	}
	return nil
}

// mergeByScore lets any two pieces join that spell a third, as SentencePiece
// does. Pieces of equal score have equal rank.
func (b *bpe) mergeByScore(scores []float64) error {
	falling := func(x, y float64) int { return cmp.Compare(y, x) }
	sorted := slices.SortedFunc(slices.Values(scores), falling)
	for id, piece := range b.vocabulary.plain {
		rank, _ := slices.BinarySearchFunc(sorted, scores[id], falling)
		for i, r := range piece {
			if b.lookUp(string(r)) == none {
				return unsupported("having a character that is no piece itself, piece", piece)
			}
			if left, right := b.lookUp(piece[:i]), b.lookUp(piece[i:]); left != none && right != none {
				b.merges.put(left, right, merge{int32(rank), id})
			}
		}
	}
	return nil
}

func (b *bpe) appendWord(e *Encoder, dst []int32, word string) []int32 {
	if b.ignoreMerges {
		if id := b.lookUp(word); id != none && !b.vocabulary.special[id] {
			return append(dst, id)
		}
	}
	start := len(dst)
	dst = b.appendChars(dst, word)
	return dst[:start+e.merger.merge(dst[start:], &b.merges)]
}

func (b *bpe) appendChars(dst []int32, word string) []int32 {
	afterUnknown := false
	for i, r := range word {
		var id int32
		if int(r) < len(b.commonChars) {
			id = b.commonChars[r]
		} else {
			id = b.lookUp(word[i : i+utf8.RuneLen(r)])
		}
		switch {
		case id != none:
			dst = append(dst, id)
		case b.unknown != none && (!afterUnknown || !b.fuseUnknown):
			dst = append(dst, b.unknown)
		}
		afterUnknown = id == none
	}
	return dst
}
