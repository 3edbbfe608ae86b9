package tokenizer

import (
	"errors"
	"slices"
	"unicode/utf8"
)

// unknownPenalty is how far an unknown character scores below the rarest piece.
const unknownPenalty = 10

// unigram splits a word into the pieces with the highest total score.
type unigram struct {
	pieces       trie
	scores       []float64
	unknown      int32
	unknownScore float64
}

// latticeNode is the best way found to reach a byte of the word: its total
// score and its last piece. A length of zero means that there is none yet.
type latticeNode struct {
	score      float64
	id, length int32
}

func newUnigram(m *modelSpec, v *vocabulary) (*unigram, error) {
	scores := m.Vocab.scores
	if m.UnkID == nil || *m.UnkID < 0 || int(*m.UnkID) >= len(scores) {
		return nil, errors.New("a Unigram model needs a list of scored pieces, and an unk_id within it")
	}
	u := &unigram{scores: scores, unknown: *m.UnkID, unknownScore: slices.Min(scores) - unknownPenalty}
	for id, piece := range v.plain {
		u.pieces.insert(piece, id)
	}
	return u, nil
}

func (u *unigram) appendWord(e *Encoder, dst []int32, word string) []int32 {
	e.lattice = slices.Grow(e.lattice[:0], len(word)+1)[:len(word)+1]
	clear(e.lattice)
	for start, r := range word {
		u.extend(e.lattice[start:], word[start:], utf8.RuneLen(r))
	}
	first := len(dst)
	for end := len(word); end > 0; end -= int(e.lattice[end].length) {
		id := e.lattice[end].id
		if id != u.unknown || len(dst) == first || dst[len(dst)-1] != id {
			dst = append(dst, id)
		}
	}
	slices.Reverse(dst[first:])
	return dst
}

// extend tries every piece that begins text, whose first character is charLength long.
func (u *unigram) extend(lattice []latticeNode, text string, charLength int) {
	try := func(id int32, length int, score float64) {
		score += lattice[0].score
		if best := &lattice[length]; best.length == 0 || score > best.score {
			*best = latticeNode{score, id, int32(length)}
		}
	}
	known := false
	u.pieces.prefixes(text, func(id int32, length int) {
		try(id, length, u.scores[id])
		known = known || length == charLength
	})
	if !known {
		try(u.unknown, charLength, u.unknownScore)
	}
}
