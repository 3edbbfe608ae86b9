package feed

import (
	"errors"
	"slices"

	"paperpipe/internal/tokenizer"
)

// Marks are the tokens that have a part to play in a batch.
type Marks struct {
	Start []int32 `json:"start"` // before a text; T5 has none
	End   []int32 `json:"end"`
	Pad   int32   `json:"pad"`
	Mask  int32   `json:"mask"` // or -1
	// DecoderStart is [CLS] for BERT, the padding for T5, and the end mark for the others, as for BART.
	DecoderStart int32 `json:"decoder_start"`
	Size         int   `json:"size"` // of the vocabulary
	// Only a vocabulary of whole words has these.
	Unknown int32 `json:"unknown"`
	Null    int32 `json:"null"`

	ordinary []int32 // the tokens that noise may draw
}

// MarksOf finds a tokenizer's marks.
func MarksOf(t *tokenizer.Tokenizer) (Marks, error) {
	find := func(spellings ...string) int32 {
		for _, token := range spellings {
			if id, ok := t.ID(token); ok {
				return id
			}
		}
		return -1
	}
	probe, _ := t.Wrap([]int32{-1}, 0)
	at := slices.Index(probe, -1)
	m := Marks{Start: probe[:at:at], End: probe[at+1:], Pad: find("<pad>", "[PAD]"), Mask: find("<mask>", "[MASK]"), Size: t.Size()}
	switch {
	case len(m.End) == 0 || m.Pad < 0:
		return m, errors.New("the tokenizer lacks an end mark or a padding token; use one of the BART, T5 or BERT kind")
	case len(m.Start) == 0:
		m.DecoderStart = m.Pad
	case m.Start[0] == find("[CLS]"):
		m.DecoderStart = m.Start[0]
	default:
		m.DecoderStart = m.End[len(m.End)-1]
	}
	for id := range int32(t.Size()) {
		if ids := []int32{id}; t.Decode(ids, true) == t.Decode(ids, false) {
			m.ordinary = append(m.ordinary, id)
		}
	}
	return m, nil
}

// cut shortens a marked text in place, keeping its end marks.
func (m *Marks) cut(ids []int32, limit int) []int32 {
	if len(ids) <= limit {
		return ids
	}
	return append(ids[:limit-len(m.End)], ids[len(ids)-len(m.End):]...)
}
