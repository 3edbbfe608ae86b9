package model

import (
	"math"
	"strings"
	"unicode"

	"paperpipe/internal/model/decode"
	"paperpipe/internal/phrase"
	"paperpipe/internal/tokenizer"
)

// splitter turns a model's tokens into text and scored phrases.
type splitter struct {
	tokenizer *tokenizer.Tokenizer
	separator string
	// separatorID is the separator's token, or -1. If that is a control token, it alone is spelled out.
	separatorID int32
}

func newSplitter(t *tokenizer.Tokenizer, separator string) *splitter {
	id, ok := t.ID(separator)
	if !ok {
		id = -1
	}
	return &splitter{tokenizer: t, separator: separator, separatorID: id}
}

// span is the bytes of the output that one token had a part in.
type span struct {
	start, end int
	logProb    float32
}

// split cuts the text and not the tokens, since one token may hold both the
// end of a phrase and the separator, as ");" does.
func (s *splitter) split(r decode.Result) (raw string, phrases []phrase.Candidate) {
	raw, spans := s.spell(r)
	pieces := strings.Split(raw, s.separator)
	if r.Truncated {
		pieces = pieces[:len(pieces)-1]
	}
	at := 0
	for _, piece := range pieces {
		if text := strings.TrimSpace(piece); text != "" {
			start := at + len(piece) - len(strings.TrimLeftFunc(piece, unicode.IsSpace))
			phrases = append(phrases, phrase.Candidate{Text: text, Score: score(spans, start, start+len(text))})
		}
		at += len(piece) + len(s.separator)
	}
	return raw, phrases
}

// spell decodes the tokens and finds each one's place in the text. How a
// token is spelled depends on its neighbours, so it decodes every prefix.
func (s *splitter) spell(r decode.Result) (string, []span) {
	var ids []int32
	var spans []span
	for i, id := range r.Tokens {
		if id == s.separatorID || int(id) < s.tokenizer.Size() && !isControl(s.tokenizer, id) {
			ids, spans = append(ids, id), append(spans, span{logProb: r.LogProbs[i]})
		}
	}
	text := s.tokenizer.Decode(ids, false)
	at := 0
	for i := range ids {
		prefix := s.tokenizer.Decode(ids[:i+1], false)
		start := at
		for at < min(len(prefix), len(text)) && prefix[at] == text[at] {
			at++
		}
		// A token that holds only the first bytes of a character counts towards that character.
		spans[i].start, spans[i].end = start, max(at, start+1)
	}
	return text, spans
}

// score returns the geometric mean of the probabilities of the tokens that overlap the bytes from start to end.
func score(spans []span, start, end int) float64 {
	sum, n := 0.0, 0
	for _, s := range spans {
		if s.start < end && s.end > start {
			sum += float64(s.logProb)
			n++
		}
	}
	return min(1, math.Exp(sum/float64(max(n, 1))))
}
