package example

import (
	"paperpipe/internal/model/prompt"
	"paperpipe/internal/model/tagging"
	"paperpipe/internal/model/words"
	"paperpipe/internal/phrase/normalise"
	"paperpipe/paper"
)

// WordMaker is a Maker for a vocabulary of whole words. It is safe for concurrent use.
//
// A row's source is that of words.Source. Its target is each phrase after
// words.Present or words.Absent, and it has no words and tags for a tagger.
type WordMaker struct {
	maxTarget  int
	normaliser normalise.Normaliser
	prompter   *prompt.Words
}

// NewWordMaker returns a WordMaker, or says what is wrong with the settings.
func NewWordMaker(s Settings) (m *WordMaker, err error) {
	m = &WordMaker{maxTarget: s.MaxTarget}
	if m.normaliser, err = normalise.ByName(s.Normalise); err != nil {
		return nil, err
	}
	m.prompter, err = prompt.NewWords(prompt.Settings{Template: s.Prompt, Normaliser: m.normaliser, MaxTokens: s.MaxSource})
	return m, err
}

// Words returns those that a vocabulary is learned from: the source's and the phrases'.
func (m *WordMaker) Words(p *paper.Paper) []string {
	all, _ := m.prompter.Split(p)
	for _, g := range gold(p, m.normaliser, tagging.NewText(nil)) { // their order is of no account
		for _, word := range g.words {
			all = append(all, word.Text)
		}
	}
	return all
}

// Make returns a paper's example. A target that is too long loses its last phrases, whole.
func (m *WordMaker) Make(v *words.Vocabulary, p *paper.Paper) Row {
	text, cut := m.prompter.Split(p)
	source := v.Read(text)
	row := Row{ID: p.ID, Source: source.IDs, SourceCut: cut}
	for _, g := range gold(p, m.normaliser, tagging.NewText(tagging.Words(p, m.normaliser))) {
		mark := words.Present
		if g.first == absent {
			mark, row.Absent = words.Absent, append(row.Absent, g.text)
		} else {
			row.Present = append(row.Present, g.text)
		}
		if row.TargetCut = row.TargetCut || len(row.Target)+1+len(g.words) > m.maxTarget; row.TargetCut {
			continue
		}
		row.Target = append(row.Target, mark)
		for _, word := range g.words {
			row.Target = append(row.Target, source.ID(word.Text))
		}
	}
	return row
}
