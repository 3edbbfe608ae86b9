package tokenizer

import (
	"errors"
	"fmt"
	"slices"
)

// marks returns the ids that a post-processor puts around a single sequence.
func (t *Tokenizer) marks(s *step) (start, end []int32, err error) {
	for _, s := range s.flatten() {
		var before, after []int32
		switch s.Type {
		case "ByteLevel": // it only trims offsets
		case "BertProcessing", "RobertaProcessing":
			before, after = []int32{markID(s.CLS)}, []int32{markID(s.SEP)}
		case "TemplateProcessing":
			if before, after, err = templateMarks(s); err != nil {
				return nil, nil, err
			}
		default:
			return nil, nil, unsupported("post-processor", s.Type)
		}
		start, end = append(before, start...), append(end, after...)
	}
	for _, id := range slices.Concat(start, end) {
		if id < 0 || int(id) >= t.Size() {
			return nil, nil, errors.New("a start or end mark of the post-processor is not in the vocabulary")
		}
	}
	return start, end, nil
}

// markID reads a pair such as ["</s>", 2].
func markID(pair []any) int32 {
	if len(pair) == 2 {
		if id, ok := pair[1].(float64); ok && id == float64(int32(id)) {
			return int32(id)
		}
	}
	return none
}

func templateMarks(s *step) (before, after []int32, err error) {
	side, sequences := &before, 0
	for _, item := range s.Single {
		if item.SpecialToken == nil {
			side = &after
			sequences++
			continue
		}
		token, ok := s.SpecialTokens[item.SpecialToken.ID]
		if !ok {
			return nil, nil, fmt.Errorf("the post-processor's template uses %.80q without defining it", item.SpecialToken.ID)
		}
		*side = append(*side, token.IDs...)
	}
	if sequences != 1 {
		return nil, nil, fmt.Errorf("the post-processor's template holds the text %d times, not once", sequences)
	}
	return before, after, nil
}

// template returns a post-processor that puts marks around a sequence. An empty
// mark is left out.
func template(p pieces, start, end string) *step {
	s := &step{Type: "TemplateProcessing", SpecialTokens: make(map[string]struct{ IDs []int32 })}
	mark := func(token string) {
		if id, ok := p.ids[token]; ok {
			s.SpecialTokens[token] = struct{ IDs []int32 }{[]int32{id}}
		}
		if token != "" {
			s.Single = append(s.Single, templateItem{SpecialToken: &struct{ ID string }{token}})
		}
	}
	mark(start)
	s.Single = append(s.Single, templateItem{})
	mark(end)
	return s
}
