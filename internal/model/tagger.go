package model

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"paperpipe/internal/model/crf"
	"paperpipe/internal/model/tagging"
	"paperpipe/internal/model/window"
	"paperpipe/internal/phrase"
	"paperpipe/internal/phrase/normalise"
	"paperpipe/paper"
)

// A tagger reads this much of a paper, which is several times a full text.
const (
	maxTaggedTokens = 1 << 16
	maxTaggedBytes  = 16 * maxTaggedTokens // of the title, and of the abstract
)

// Tagged is what a tagger made of each word.
type Tagged struct {
	// Words are those that the model read, in the form that it read them.
	Words []tagging.Word
	// Tags is the most likely sequence, from which Output.Phrases come.
	Tags []tagging.Tag
	// Probabilities has, for each word, that of each tagging.Tag. Under a CRF they are the marginals.
	Probabilities []crf.Scores
}

// tagger marks phrases among a paper's words.
type tagger struct {
	reader     *window.Reader
	normaliser normalise.Normaliser
	labels     labels
	chain      crf.Chain
}

func newTagger(c *checkpoint, o Options) (*tagger, error) {
	t := &tagger{labels: c.labels, chain: c.chain}
	var err error
	if t.normaliser, err = c.settings.normaliser(); err != nil {
		return nil, err
	}
	t.reader, err = c.openReader(o, maxTaggedTokens)
	return t, err
}

func (t *tagger) generate(ctx context.Context, papers []paper.Paper) ([]Output, error) {
	outputs, words := make([]Output, len(papers)), make([][]tagging.Word, len(papers))
	for i, p := range papers {
		outputs[i].InputCut = max(len(p.Title), len(p.Abstract)) > maxTaggedBytes
		p.Title, p.Abstract = clip(p.Title), clip(p.Abstract)
		if words[i] = tagging.Words(&p, t.normaliser); len(words[i]) > maxTaggedTokens {
			words[i], outputs[i].InputCut = slices.Clone(words[i][:maxTaggedTokens]), true
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	texts, err := t.reader.Read(ctx, words)
	if err != nil {
		return nil, err
	}
	for i, text := range texts {
		tagged := t.tag(words[i], text)
		outputs[i] = Output{Phrases: tagged.phrases(), Tagged: tagged, InputCut: outputs[i].InputCut || text.Cut}
	}
	return outputs, nil
}

func clip(text string) string {
	if len(text) <= maxTaggedBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxTaggedBytes], "")
}

// tag decodes the logits of each word's first subword. A word that has none,
// such as a soft hyphen, is left out, as it is in training.
func (t *tagger) tag(words []tagging.Word, text window.Text) *Tagged {
	tagged := new(Tagged)
	var emissions []crf.Scores
	opens, joined := false, true
	for i, w := range words[:len(text.Starts)-1] {
		opens, joined = opens || w.Opens, joined && w.Joined
		if text.Starts[i] < text.Starts[i+1] {
			tagged.Words = append(tagged.Words, tagging.Word{Text: w.Text, Opens: opens, Joined: joined})
			emissions = append(emissions, t.labels.byTag(text.Rows[text.Starts[i]]))
			opens, joined = false, true
		}
	}
	tagged.Tags, tagged.Probabilities = t.chain.Best(emissions), t.chain.Marginals(emissions)
	return tagged
}

// phrases scores each span by the geometric mean of its tags' probabilities.
func (t *Tagged) phrases() (phrases []phrase.Candidate) {
	for _, s := range tagging.Spans(t.Words, t.Tags) {
		sum := 0.0
		for i := s.Start; i < s.End; i++ {
			sum += math.Log(t.Probabilities[i][t.Tags[i]])
		}
		score := min(1, math.Exp(sum/float64(s.End-s.Start)))
		phrases = append(phrases, phrase.Candidate{Text: tagging.Spell(t.Words[s.Start:s.End]), Score: score})
	}
	return phrases
}

func (t *tagger) close() error { return t.reader.Close() }

var errTaggerOptions = errors.New("--prompt and --max-output-tokens are for models that write text, and this is a tagger")
