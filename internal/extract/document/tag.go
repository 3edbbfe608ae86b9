package document

import (
	"sync"

	"paperpipe/internal/extract/pos"
)

// Tag is a part of speech. The order runs from the least to the most likely
// to end a keyphrase, so that a tree can split on it.
type Tag uint8

// The parts of speech.
const (
	Other Tag = iota
	Determiner
	Preposition
	Conjunction
	Adverb
	Verb
	Participle
	Numeral
	Adjective
	Gerund
	Noun
	PluralNoun
	ProperNoun
)

// IsNoun reports whether t is any kind of noun.
func (t Tag) IsNoun() bool { return t >= Noun }

// Nominal reports whether t is a noun or an adjective.
func (t Tag) Nominal() bool { return t >= Noun || t == Adjective }

var pennTags = map[string]Tag{
	"DT": Determiner, "PRP$": Determiner, "IN": Preposition, "TO": Preposition, "CC": Conjunction,
	"RB": Adverb, "RBR": Adverb, "RBS": Adverb,
	"VB": Verb, "VBP": Verb, "VBZ": Verb, "MD": Verb, "VBD": Participle, "VBN": Participle, "VBG": Gerund,
	"CD": Numeral, "JJ": Adjective, "JJR": Adjective, "JJS": Adjective,
	"NN": Noun, "FW": Noun, "NNS": PluralNoun, "NNP": ProperNoun, "NNPS": ProperNoun,
}

var byNumber = sync.OnceValue(func() (tags []Tag) {
	for _, name := range pos.Names() {
		tags = append(tags, pennTags[name])
	}
	return tags
})

// Tag gives each token its part of speech. A hyphenated word is tagged whole.
func (d *Document) Tag() {
	words, spans, tags, simpler := make([]string, 0, 64), make([]Span, 0, 64), make([]pos.Tag, 0, 64), byNumber()
	for i := 0; i < len(d.Tokens); {
		s := Span{i, i + 1}
		for d.After(s).Joint == Hyphen {
			s.To++
		}
		words, spans = append(words, d.taggerSpelling(s)), append(spans, s)
		if i = s.To; i < len(d.Tokens) && !d.OpensSentence(i) {
			continue
		}
		tags = pos.Sentence(tags, words)
		for w, s := range spans {
			for j := s.From; j < s.To; j++ {
				d.Tokens[j].setTag(simpler[tags[w]])
			}
		}
		words, spans = words[:0], spans[:0]
	}
}

func (t *Token) setTag(tag Tag) {
	switch {
	case t.Kind == Symbol, t.Kind == Function && tag > Participle:
		t.Tag = Other
	case t.Kind == Number && t.Joint != Hyphen:
		t.Tag = Numeral
	case t.Name, t.InName && tag < Noun:
		t.Tag = Noun
	default:
		t.Tag = tag
	}
}

// taggerSpelling hides capitals that say nothing about a word, which the
// tagger would take for the mark of a name.
func (d *Document) taggerSpelling(s Span) string {
	t := &d.Tokens[s.From]
	switch {
	case s.Len() > 1:
		return t.Lower + "-" + d.Tokens[s.To-1].Lower
	case t.Kind == Number:
		return "10"
	case t.Kind == Possessive:
		return "'s"
	case t.Kind == Symbol && len(t.Text) > 3, t.Name, t.InName && t.function:
		return "X" // a name to the tagger
	case d.Cased && (t.AllCapitals() || s.From >= d.TitleLen && !d.OpensSentence(s.From)):
		return t.Text
	}
	return t.Lower
}
