// Package example turns a labelled paper into what a model learns from: a
// generator's source and target, and a tagger's words and tags.
package example

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"paperpipe/internal/model/prompt"
	"paperpipe/internal/model/tagging"
	"paperpipe/internal/phrase/normalise"
	"paperpipe/internal/tokenizer"
	"paperpipe/paper"
)

// Version changes whenever the same paper and settings give another row.
const Version = 1

const (
	// Separator stands between the phrases of a target, with a space on either side.
	Separator = ";"
	// DefaultPrompt is the paper's.
	DefaultPrompt = "{title} [sep] {abstract}"

	// KP20k's training data has no longer phrases.
	maxPhraseWords = 6
	// Tokenised benchmarks list this among the gold phrases, to end the present ones.
	presentEnd = "<peos>"
)

// Settings say how papers become examples. They are in the manifest under these names.
type Settings struct {
	Prompt    string `json:"prompt"`
	Normalise string `json:"normalise"`
	MaxSource int    `json:"max-source-tokens"`
	MaxTarget int    `json:"max-target-tokens"`
}

// SettingsIn returns those of a manifest.
func SettingsIn(manifest map[string]any) (s Settings, err error) {
	encoded, err := json.Marshal(manifest)
	if err == nil {
		err = json.Unmarshal(encoded, &s)
	}
	return s, err
}

// Row is a row of `examples`. Each list of ids has the tokenizer's start and end marks.
type Row struct {
	ID        string   `parquet:"id"`
	Source    []int32  `parquet:"source,list" parquet-element:",dict"`
	Target    []int32  `parquet:"target,list" parquet-element:",dict"`
	Words     []int32  `parquet:"words,list" parquet-element:",dict"`
	Tags      []int32  `parquet:"tags,list" parquet-element:",dict"`
	Present   []string `parquet:"present,list"`
	Absent    []string `parquet:"absent,list"`
	SourceCut bool     `parquet:"source_truncated"`
	TargetCut bool     `parquet:"target_truncated"`
}

// Maker serves one goroutine at a time.
type Maker struct {
	settings   Settings
	normaliser normalise.Normaliser
	tokenizer  *tokenizer.Tokenizer
	encoder    *tokenizer.Encoder
	prompter   *prompt.Prompter
	marks      int // start and end marks together
	opening    int // start marks
}

// NewMaker returns a Maker, or says what is wrong with the settings.
func NewMaker(t *tokenizer.Tokenizer, s Settings) (m *Maker, err error) {
	probe, _ := t.Wrap([]int32{-1}, 0)
	m = &Maker{settings: s, tokenizer: t, encoder: t.NewEncoder(), marks: len(probe) - 1, opening: slices.Index(probe, -1)}
	if m.opening == m.marks {
		return nil, errors.New("the tokenizer puts no end mark after a text, so a model could not learn to stop; use one of the BART, T5 or BERT kind")
	}
	if s.MaxTarget <= m.marks {
		return nil, fmt.Errorf("%d target tokens leave no room beside the start and end marks", s.MaxTarget)
	}
	if m.normaliser, err = normalise.ByName(s.Normalise); err != nil {
		return nil, err
	}
	m.prompter, err = prompt.New(t, prompt.Settings{Template: s.Prompt, Normaliser: m.normaliser, MaxTokens: s.MaxSource, Vocab: t.Size()})
	return m, err
}

// Make returns a paper's example.
func (m *Maker) Make(p *paper.Paper) (row Row, err error) {
	row.ID = p.ID
	if row.Source, row.SourceCut, err = m.prompter.Encode(p); err != nil {
		return row, err
	}
	words := tagging.Words(p, m.normaliser)
	text := tagging.NewText(words)
	var present [][]string
	for _, g := range gold(p, m.normaliser, text) {
		if g.first == absent {
			row.Absent = append(row.Absent, g.text)
		} else {
			row.Present, present = append(row.Present, g.text), append(present, g.stems)
		}
	}
	row.Target, row.TargetCut = m.target(slices.Concat(row.Present, row.Absent))
	kept := min(len(words), m.settings.MaxSource)
	row.Words, row.Tags = m.align(words[:kept], text.Label(present))
	return row, nil
}

const absent = math.MaxInt

type goldPhrase struct {
	text  string
	words []tagging.Word
	stems []string
	first int // the word at which it first occurs, or absent
}

// gold returns the distinct phrases in target order: the present ones, then the absent ones.
func gold(p *paper.Paper, normaliser normalise.Normaliser, text *tagging.Text) (phrases []goldPhrase) {
	seen := map[string]bool{"": true}
	tokenised := p.Tokenised || normaliser != normalise.None
	for _, phrase := range p.Gold {
		if phrase == presentEnd {
			continue
		}
		if !p.Tokenised {
			phrase = normaliser.Phrase(phrase)
		}
		words := tagging.Split(strings.ReplaceAll(phrase, Separator, ","), tokenised)
		g := goldPhrase{tagging.Spell(words), words, tagging.Stems(words), absent}
		key := strings.Join(g.stems, " ")
		if seen[key] || normaliser == normalise.KP20k && len(words) > maxPhraseWords {
			continue
		}
		seen[key] = true
		if starts := text.Find(g.stems); len(starts) > 0 {
			g.first = starts[0]
			if normaliser == normalise.KPTimes {
				g.first = 0 // news keeps its editors' order
			}
		}
		phrases = append(phrases, g)
	}
	slices.SortStableFunc(phrases, func(a, b goldPhrase) int { return cmp.Compare(a.first, b.first) })
	return phrases
}

// target drops whole phrases from the end until the rest fit, so that no model learns to stop inside one.
func (m *Maker) target(phrases []string) (ids []int32, cut bool) {
	for n := min(len(phrases), m.settings.MaxTarget); ; n-- {
		ids, cut = m.tokenizer.Wrap(m.encoder.Append(nil, strings.Join(phrases[:n], " "+Separator+" ")), m.settings.MaxTarget)
		if !cut || n == 1 {
			return ids, cut || n < len(phrases)
		}
	}
}

// align gives each word's tag to its first subword.
func (m *Maker) align(words []tagging.Word, tags []tagging.Tag) (ids, aligned []int32) {
	ids, starts := tagging.Encode(m.encoder, words)
	ids, _ = m.tokenizer.Wrap(ids, m.settings.MaxSource)
	aligned = slices.Repeat([]int32{int32(tagging.Ignore)}, len(ids))
	for i := range words {
		if starts[i] < min(starts[i+1], len(ids)-m.marks) {
			aligned[m.opening+starts[i]] = int32(tags[i])
		}
	}
	return ids, aligned
}
