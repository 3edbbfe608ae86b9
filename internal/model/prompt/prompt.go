// Package prompt turns a paper into a generator's input. Training examples and
// serving share it, so that a model reads what it was taught to read.
package prompt

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"paperpipe/internal/phrase/normalise"
	"paperpipe/internal/tokenizer"
	"paperpipe/paper"
)

// maxBytesPerToken bounds how much of a paper is read to fill the input.
// English takes 4 or 5 bytes a token.
const maxBytesPerToken = 64

// A template is a prompt cut at its placeholders: text, a placeholder, text, and so on to a last text.
type template []string

var placeholder = regexp.MustCompile(`\{[A-Za-z_]+\}`)

// Check reports what is wrong with a template.
func Check(prompt string) error {
	_, err := parseTemplate(prompt)
	return err
}

func parseTemplate(prompt string) (template, error) {
	var t template
	at := 0
	for _, span := range placeholder.FindAllStringIndex(prompt, -1) {
		name := prompt[span[0]:span[1]]
		if name != "{title}" && name != "{abstract}" {
			return nil, fmt.Errorf("%.40s is unknown; use {title} and {abstract}", name)
		}
		t, at = append(t, prompt[at:span[0]], name), span[1]
	}
	if len(t) == 0 {
		return nil, errors.New(`it has neither {title} nor {abstract}; write one such as "keyphrases: {title}. {abstract}"`)
	}
	return append(t, prompt[at:]), nil
}

// fill returns the template's parts with a paper's text in place.
func (t template) fill(title, abstract string) []string {
	parts := slices.Clone(t)
	for i := 1; i < len(parts); i += 2 {
		if parts[i] == "{title}" {
			parts[i] = title
		} else {
			parts[i] = abstract
		}
	}
	return parts
}

// Prompter encodes papers. It serves one goroutine at a time.
type Prompter struct {
	tokenizer  *tokenizer.Tokenizer
	encoder    *tokenizer.Encoder
	normaliser normalise.Normaliser
	template   template
	marked     bool // whether the template holds a control token
	closing    int  // tokens in the template's last text
	room       int  // tokens that fit between the start and end marks
	vocab      int
}

// Settings say how a model reads papers.
type Settings struct {
	Template   string
	Normaliser normalise.Normaliser
	MaxTokens  int // start and end marks included
	Vocab      int // how many embeddings the model has
}

// New returns a Prompter, or says why the template does not suit the model.
func New(t *tokenizer.Tokenizer, s Settings) (*Prompter, error) {
	marks, _ := t.Wrap(nil, 0)
	p := &Prompter{tokenizer: t, encoder: t.NewEncoder(), normaliser: s.Normaliser, room: s.MaxTokens - len(marks), vocab: s.Vocab}
	var err error
	if p.template, err = parseTemplate(s.Template); err != nil {
		return nil, err
	}
	bare := strings.Join(p.template.fill("", ""), "")
	p.marked = p.hasMarks(bare)
	p.closing = len(p.encoder.AppendMarked(nil, p.template[len(p.template)-1]))
	ids := p.encoder.AppendMarked(nil, bare)
	if max(len(ids), p.closing) >= p.room {
		return nil, fmt.Errorf("the prompt leaves no room for a paper in the model's %d input tokens; shorten it", s.MaxTokens)
	}
	if err := p.checkKnown(append(ids, marks...)); err != nil {
		return nil, fmt.Errorf("prompt: %w", err)
	}
	return p, nil
}

// Encode returns the ids for a paper, and whether some of its text was left out.
func (p *Prompter) Encode(doc *paper.Paper) (ids []int32, cut bool, err error) {
	title, abstract, cut := p.template.read(doc, p.normaliser, p.room)
	ids = p.tokenise(title, abstract)
	if len(ids) > p.room {
		// An instruction that follows the paper must still reach the model.
		ids, cut = slices.Concat(ids[:p.room-p.closing], ids[len(ids)-p.closing:]), true
	}
	ids, _ = p.tokenizer.Wrap(ids, 0)
	return ids, cut, p.checkKnown(ids)
}

// read normalises as much of a paper as might fill that many tokens, and says whether the template misses the rest.
func (t template) read(doc *paper.Paper, n normalise.Normaliser, tokens int) (title, abstract string, cut bool) {
	title, abstract = clip(doc.Title, tokens), clip(doc.Abstract, tokens)
	cut = len(title) < len(doc.Title) && slices.Contains(t, "{title}") ||
		len(abstract) < len(doc.Abstract) && slices.Contains(t, "{abstract}")
	if !doc.Tokenised {
		title, abstract = n.Title(title), n.Body(abstract)
	}
	return title, abstract, cut
}

// clip drops the part of a long text that could not fit in the input anyway.
func clip(text string, tokens int) string {
	end := tokens * maxBytesPerToken
	if len(text) <= end {
		return text
	}
	for back := 1; back < utf8.UTFMax && !utf8.RuneStart(text[end]); back++ {
		end--
	}
	return text[:end]
}

// tokenise honours the control tokens of the template and none of the paper's.
// It encodes the prompt whole wherever it can, since tokens may span its joints.
func (p *Prompter) tokenise(title, abstract string) []int32 {
	parts := p.template.fill(title, abstract)
	switch {
	case !p.marked:
		return p.encoder.Append(nil, strings.Join(parts, ""))
	case !p.hasMarks(title + abstract):
		return p.encoder.AppendMarked(nil, strings.Join(parts, ""))
	}
	var ids []int32
	for i := 0; i+1 < len(parts); i += 2 {
		text := strings.TrimRight(parts[i], " ") // a space belongs to the word after it
		ids = p.encoder.AppendMarked(ids, text)
		ids = p.encoder.Append(ids, parts[i][len(text):]+parts[i+1])
	}
	return p.encoder.AppendMarked(ids, parts[len(parts)-1])
}

func (p *Prompter) hasMarks(text string) bool {
	return !slices.Equal(p.encoder.Append(nil, text), p.encoder.AppendMarked(nil, text))
}

func (p *Prompter) checkKnown(ids []int32) error {
	for _, id := range ids {
		if int(id) >= p.vocab {
			return fmt.Errorf("the weights have no embedding for the tokenizer's %q", p.tokenizer.Decode([]int32{id}, false))
		}
	}
	return nil
}
