package tokenizer

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"paperpipe/internal/tokenizer/wordkey"
)

// metaspace is how SentencePiece vocabularies spell a space.
const metaspace = "▁"

// preTokenizer cuts normalised text into words. Any number of splitters may be
// followed by one step, Metaspace or ByteLevel, that also respells the words.
// Respelling is left until a word misses the cache.
type preTokenizer struct {
	splitters []splitter
	prefix    prefixRule
	space     string                // what, besides " ", already counts as the prefix
	wordEnd   func(text string) int // the length of the first word, at least 1
	plain     wordkey.Rule          // cuts plain text so that it gets the same ids; zero if none does
	spell     func(dst []byte, word string) []byte
}

// A splitter returns the bounds of the first word of a text that is not empty.
// Without a word both are the text's length.
type splitter func(text string) (start, end int)

// prefixRule says which parts get a space before them if they have none.
type prefixRule int

const (
	prefixNever prefixRule = iota
	prefixFirst
	prefixAlways
)

func (p *preTokenizer) needsPrefix(text string, first bool) bool {
	wanted := p.prefix == prefixAlways || p.prefix == prefixFirst && first
	return wanted && text[0] != ' ' && !strings.HasPrefix(text, p.space)
}

func newPreTokenizer(s, normaliser *step, m model) (preTokenizer, error) {
	p := preTokenizer{wordEnd: func(text string) int { return len(text) }}
	for _, s := range s.flatten() {
		if p.spell != nil {
			return p, unsupported("after Metaspace or ByteLevel, pre-tokenizer", s.Type)
		}
		switch s.Type {
		case "WhitespaceSplit":
			p.splitters = append(p.splitters, splitByClass(spaceOrNot))
		case "Whitespace":
			p.splitters = append(p.splitters, splitByClass(wordOrNot))
		case "BertPreTokenizer":
			p.splitters = append(p.splitters, splitByClass(bertClass))
		case "ByteLevel":
			p.useByteLevel(s)
		case "Metaspace":
			if err := p.useMetaspace(s, m); err != nil {
				return p, err
			}
		default:
			return p, unsupported("pre-tokenizer", s.Type)
		}
	}
	// Hugging Face takes "first" to mean the first character before normalising,
	// which we do not track.
	if p.prefix == prefixFirst && mayDropStart(normaliser) {
		return p, unsupported("after a normaliser that strips text, prepend_scheme", "first")
	}
	return p, nil
}

func (p *preTokenizer) useByteLevel(s *step) {
	p.space, p.spell = " ", spellBytes
	if orTrue(s.AddPrefixSpace) {
		p.prefix = prefixAlways
	}
	if orTrue(s.UseRegex) {
		p.wordEnd, p.plain = byteLevelWordEnd, wordkey.ByClass
	}
}

func (p *preTokenizer) useMetaspace(s *step, m model) (err error) {
	p.space, p.spell = metaspace, replacer(" ", metaspace)
	if orTrue(s.Split) {
		cuts := newSeams(m)
		if p.wordEnd = cuts.wordEnd; cuts.partScripts() {
			p.plain = wordkey.ByScript
		}
	}
	p.prefix, err = metaspacePrefix(s)
	return err
}

func metaspacePrefix(s *step) (prefixRule, error) {
	switch {
	case s.Replacement != metaspace:
		return 0, unsupported("Metaspace replacement", s.Replacement)
	case !orTrue(s.AddPrefixSpace), s.PrependScheme == "never":
		return prefixNever, nil
	case s.PrependScheme == "first":
		return prefixFirst, nil
	case s.PrependScheme == "always", s.PrependScheme == "":
		return prefixAlways, nil
	default:
		return 0, unsupported("prepend_scheme", s.PrependScheme)
	}
}

// class sorts characters for splitting: a word is a run of one class.
type class uint8

const (
	classSpace class = iota
	classLetter
	classNumber
	classOther
	classAlone // each such character is a word
)

// classifier is a function from character to class, with ASCII in a table.
type classifier struct {
	ascii [utf8.RuneSelf]class
	of    func(rune) class
}

func newClassifier(of func(rune) class) *classifier {
	c := &classifier{of: of}
	for r := range c.ascii {
		c.ascii[r] = of(rune(r))
	}
	return c
}

// at returns the class and length of the character at text[i].
func (c *classifier) at(text string, i int) (class, int) {
	if b := text[i]; b < utf8.RuneSelf {
		return c.ascii[b], 1
	}
	r, size := utf8.DecodeRuneInString(text[i:])
	return c.of(r), size
}

// runEnd returns where the characters of a class, from text[i] on, end.
func (c *classifier) runEnd(text string, i int, want class) int {
	for i < len(text) {
		if b := text[i]; b < utf8.RuneSelf {
			if c.ascii[b] != want {
				break
			}
			i++
			continue
		}
		got, size := c.at(text, i)
		if got != want {
			break
		}
		i += size
	}
	return i
}

func splitByClass(of func(rune) class) splitter {
	c := newClassifier(of)
	return func(text string) (start, end int) {
		start = c.runEnd(text, 0, classSpace)
		if start == len(text) {
			return start, start
		}
		first, size := c.at(text, start)
		if first == classAlone {
			return start, start + size
		}
		return start, c.runEnd(text, start+size, first)
	}
}

func spaceOrNot(r rune) class {
	if unicode.IsSpace(r) {
		return classSpace
	}
	return classOther
}

func wordOrNot(r rune) class {
	if isWordChar(r) {
		return classLetter
	}
	return spaceOrNot(r)
}

// isWordChar is \w in Unicode regular expressions.
func isWordChar(r rune) bool {
	return unicode.In(r, unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc,
		unicode.Other_Alphabetic, unicode.Join_Control)
}
