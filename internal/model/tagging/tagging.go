// Package tagging is keyphrase extraction as sequence labelling: a paper's
// words, their subwords, and the B, I and O tags that mark phrases among them.
// Training examples and serving share it, so that a tagger reads what it was taught to read.
package tagging

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"paperpipe/internal/phrase/normalise"
	"paperpipe/internal/phrase/porter"
	"paperpipe/internal/tokenizer"
	"paperpipe/paper"
)

// Tag is a word's part in a phrase. Its values are the label ids of the taggers trained here.
type Tag int32

const (
	Outside Tag = iota
	Begin
	Inside
	// Ignore marks a token that has no tag: a start or end mark, or any subword of a word but its first.
	Ignore Tag = -100
)

// Word is a run of letters and digits, or one other character. In normalised text it is one token.
type Word struct {
	Text   string
	Joined bool // no space stands before it
	Opens  bool // it is the first of the title or of the abstract, so no phrase runs into it
}

// Words returns those of a paper's title and then its abstract, with no separator.
func Words(p *paper.Paper, n normalise.Normaliser) []Word {
	if p.Tokenised {
		return slices.Concat(Split(p.Title, true), Split(p.Abstract, true))
	}
	tokenised := n != normalise.None
	return slices.Concat(Split(n.Title(p.Title), tokenised), Split(n.Body(p.Abstract), tokenised))
}

// Split cuts text at white space and, unless it is tokenised already, around punctuation.
func Split(text string, tokenised bool) (words []Word) {
	for field := range strings.FieldsSeq(text) {
		for joined := false; field != ""; joined = true {
			end := len(field)
			if !tokenised {
				end = wordEnd(field)
			}
			words, field = append(words, Word{field[:end], joined, len(words) == 0}), field[end:]
		}
	}
	return words
}

func wordEnd(field string) int {
	switch end := strings.IndexFunc(field, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) }); end {
	case -1:
		return len(field)
	case 0:
		_, size := utf8.DecodeRuneInString(field)
		return size
	default:
		return end
	}
}

// Spell joins words as the text had them.
func Spell(words []Word) string {
	var text strings.Builder
	for i, w := range words {
		if i > 0 && !w.Joined {
			text.WriteByte(' ')
		}
		text.WriteString(w.Text)
	}
	return text.String()
}

// Encode returns the words' subwords, without start and end marks. Word i is
// ids[starts[i]:starts[i+1]], which is empty if the tokenizer drops all of it.
// Each word is encoded alone and after a space, as transformers does for split words.
func Encode(e *tokenizer.Encoder, words []Word) (ids []int32, starts []int) {
	starts = make([]int, len(words)+1)
	for i, w := range words {
		ids = e.AppendSpaced(ids, w.Text)
		starts[i+1] = len(ids)
	}
	return ids, starts
}

// Stems returns each word's Porter stem, in lower case.
func Stems(words []Word) []string {
	stems := make([]string, len(words))
	for i, w := range words {
		stems[i] = porter.Stem(strings.ToLower(w.Text))
	}
	return stems
}

// Text is some words, ready to be searched for phrases.
type Text struct {
	words  []Word
	stems  []string
	places map[string][]int
}

// NewText indexes words by their stems.
func NewText(words []Word) *Text {
	t := &Text{words, Stems(words), make(map[string][]int, len(words))}
	for i, stem := range t.stems {
		t.places[stem] = append(t.places[stem], i)
	}
	return t
}

// Find returns each word at which a phrase with these stems starts.
func (t *Text) Find(stems []string) (starts []int) {
	if len(stems) == 0 {
		return nil
	}
	for _, at := range t.places[stems[0]] {
		end := at + len(stems)
		if end <= len(t.stems) && slices.Equal(t.stems[at:end], stems) &&
			!slices.ContainsFunc(t.words[at+1:end], func(w Word) bool { return w.Opens }) {
			starts = append(starts, at)
		}
	}
	return starts
}

// Label tags every occurrence of some phrases, given by their stems. Where two
// overlap the later phrase overwrites the earlier, as in DeepKPG.
func (t *Text) Label(phrases [][]string) []Tag {
	tags := make([]Tag, len(t.words))
	for _, stems := range phrases {
		for _, at := range t.Find(stems) {
			tags[at] = Begin
			for i := 1; i < len(stems); i++ {
				tags[at+i] = Inside
			}
		}
	}
	return tags
}

// Span is the words from Start up to End.
type Span struct{ Start, End int }

// Spans reads the phrases off the words' tags. An Inside with no phrase open opens one.
func Spans(words []Word, tags []Tag) (spans []Span) {
	for i, tag := range tags {
		switch last := len(spans) - 1; {
		case tag == Inside && last >= 0 && spans[last].End == i && !words[i].Opens:
			spans[last].End++
		case tag == Begin || tag == Inside:
			spans = append(spans, Span{i, i + 1})
		}
	}
	return spans
}
