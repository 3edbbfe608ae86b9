// Package document turns a paper into what every extractor works on: tokens,
// sentences, parts of speech, candidate phrases and a graph of words.
//
// Raw text and the benchmarks' lower-cased, tokenised form give the same
// stems: a hyphen or slash between words is no token, but a mark on the word
// after it. So statistics gathered on one form hold for the other.
package document

import (
	"strings"

	"paperpipe/paper"
)

// MaxTokens is how much of a paper is read: about forty printed pages.
const MaxTokens = 20_000

// maxTitleTokens leaves room for the abstract when a whole text was filed as the title.
const maxTitleTokens = MaxTokens / 2

// Kind sorts tokens by the part they can play in a phrase.
type Kind uint8

// The kinds of token.
const (
	Symbol     Kind = iota // punctuation, mathematics, markup, addresses: never in a phrase
	Content                // a word with a meaning of its own
	Function               // "the", "of", "is": never at the edge of a phrase
	Number                 // no letters
	Possessive             // 's
)

// Joint says how a token is tied to the one before it.
type Joint uint8

// The joints.
const (
	Apart Joint = iota
	Hyphen
	Slash
)

// Token is a word, one part of a hyphenated word, a scientific name or a symbol.
type Token struct {
	Text       string // as written, but for LaTeX within a word
	Lower      string
	Spelling   Key // of Lower
	Stem       Key // of the Porter stem; of the text itself for a symbol
	Start, End int // in bytes, into the title or the abstract
	Sentence   int
	Kind       Kind
	Joint      Joint
	Tag        Tag  // Other until Document.Tag has run
	Name       bool // a scientific name with punctuation of its own: "Cr(VI)", "CD4+", "E. coli"
	InName     bool // continues the name before it: "A" in "hepatitis A"

	filler, link, function bool // whether those lists have it
}

// Document is a paper in tokens: the title's, then the abstract's.
type Document struct {
	Tokens    []Token
	TitleLen  int // in tokens
	Sentences int
	Cased     bool // whether capitals tell anything: the text has both cases
	Cut       bool // whether the paper ran past MaxTokens

	title, abstract string
}

// New reads a paper. Its time is linear in the text, up to MaxTokens.
func New(p *paper.Paper) *Document {
	d := &Document{title: p.Title, abstract: p.Abstract}
	d.Tokens = make([]Token, 0, min((len(p.Title)+len(p.Abstract))/5+4, MaxTokens))
	d.read(p.Title, maxTitleTokens)
	d.TitleLen = len(d.Tokens)
	d.read(p.Abstract, MaxTokens)
	d.dropCopyright()
	d.Cased = mixedCase(d.Tokens)
	d.markHeadings()
	d.markFunctionWords()
	if n := len(d.Tokens); n > 0 {
		d.Sentences = d.Tokens[n-1].Sentence + 1
	}
	return d
}

// Span is the tokens from From up to, and without, To. It lies in one sentence.
type Span struct{ From, To int }

// Len returns the number of tokens in s.
func (s Span) Len() int { return s.To - s.From }

// Text returns s exactly as the paper has it.
func (d *Document) Text(s Span) string {
	field := d.abstract
	if s.From < d.TitleLen {
		field = d.title
	}
	return field[d.Tokens[s.From].Start:d.Tokens[s.To-1].End]
}

// Before returns the token before s in its sentence, or an empty symbol.
func (d *Document) Before(s Span) *Token { return d.beside(s.From, s.From-1) }

// After returns the token after s in its sentence, or an empty symbol.
func (d *Document) After(s Span) *Token { return d.beside(s.To-1, s.To) }

var edge Token

func (d *Document) beside(i, j int) *Token {
	if j < 0 || j >= len(d.Tokens) || d.Tokens[j].Sentence != d.Tokens[i].Sentence {
		return &edge
	}
	return &d.Tokens[j]
}

// OpensSentence reports whether token i is the first of its sentence.
func (d *Document) OpensSentence(i int) bool {
	return i == 0 || d.Tokens[i-1].Sentence != d.Tokens[i].Sentence
}

// Capitalised reports whether t starts with a capital letter.
func (t *Token) Capitalised() bool { return t.Text != t.Lower && startsUpper(t.Text) }

// AllCapitals reports whether t is written like "GPU" or "GPUs".
func (t *Token) AllCapitals() bool {
	if t.Text == t.Lower {
		return false
	}
	text := strings.TrimSuffix(t.Text, "s")
	return len(text) > 1 && !hasLower(text)
}

func mixedCase(tokens []Token) bool {
	var upper, lower bool
	for i := range tokens {
		upper = upper || tokens[i].Text != tokens[i].Lower
		lower = lower || hasLower(tokens[i].Text)
	}
	return upper && lower
}
