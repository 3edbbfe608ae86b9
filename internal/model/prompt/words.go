package prompt

import (
	"fmt"
	"slices"
	"strings"

	"paperpipe/internal/model/tagging"
	"paperpipe/internal/phrase/normalise"
	"paperpipe/paper"
)

// Words is a Prompter for a model that reads whole words. It is safe for concurrent use.
type Words struct {
	normaliser normalise.Normaliser
	template   template
	closing    int // words in the template's last text
	room       int // words that fit before the end mark
}

// NewWords returns a Words, or says why the template does not suit the model. It has no use for the settings' Vocab.
func NewWords(s Settings) (*Words, error) {
	t, err := parseTemplate(s.Template)
	if err != nil {
		return nil, err
	}
	w := &Words{normaliser: s.Normaliser, template: t, closing: len(strings.Fields(t[len(t)-1])), room: s.MaxTokens - 1}
	if len(strings.Fields(strings.Join(t.fill("", ""), " "))) >= w.room {
		return nil, fmt.Errorf("the prompt leaves no room for a paper in the model's %d input tokens; shorten it", s.MaxTokens)
	}
	return w, nil
}

// Split returns the words for a paper, and whether some of its text was left out.
// The template's own text is cut at white space alone, so that [sep] is one word.
func (w *Words) Split(doc *paper.Paper) (words []string, cut bool) {
	title, abstract, cut := w.template.read(doc, w.normaliser, w.room)
	tokenised := doc.Tokenised || w.normaliser != normalise.None
	for i, part := range w.template.fill(title, abstract) {
		for _, word := range tagging.Split(part, tokenised || i%2 == 0) {
			words = append(words, word.Text)
		}
	}
	if len(words) > w.room {
		return slices.Concat(words[:w.room-w.closing], words[len(words)-w.closing:]), true
	}
	return words, cut
}
