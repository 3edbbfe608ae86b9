// Package phrase turns what a model offers into keyphrases that a reader can
// use and an analyst can group. docs/extractors.md gives the rules.
package phrase

import (
	"paperpipe/internal/phrase/latex"
	"paperpipe/paper"
)

// Resolve finds each candidate in the paper and spells it as the paper does. It
// keeps their order, and drops a candidate that has no words, that repeats an
// earlier one's stem, or that has a placeholder which the text cannot fill. It
// is safe in parallel.
func Resolve(title, abstract string, candidates []Candidate) []paper.Keyphrase {
	if len(candidates) == 0 {
		return nil
	}
	d := newDocument(title, abstract)
	phrases := make([]paper.Keyphrase, 0, len(candidates))
	seen := make(map[string]bool, len(candidates))
	for _, c := range candidates {
		p := lex(stripMarks(c.Text))
		k, ok := d.resolve(p)
		if !ok {
			continue
		}
		if k.Phrase = latex.Plain(k.Phrase); k.Phrase != p.text {
			p = lex(k.Phrase)
		}
		k.Stem, k.Score = p.key(0, len(p.tokens), d.acronyms), c.Score
		if k.Stem != "" && !seen[k.Stem] {
			seen[k.Stem] = true
			phrases = append(phrases, k)
		}
	}
	return phrases
}

func (d *document) resolve(p lexed) (paper.Keyphrase, bool) {
	if len(p.tokens) == 0 {
		return paper.Keyphrase{}, false
	}
	o := d.locate(&p)
	if o == nil {
		if mended := d.mend(&p); mended != p.text {
			p = lex(mended)
			o = d.locate(&p)
		}
	}
	if o == nil {
		return d.absent(p)
	}
	if d.cutsName(o) {
		whole := lex(d.withWholeNames(o))
		if wider := d.locate(&whole); wider != nil {
			p, o = whole, wider
		}
	}
	return d.present(&p, o), true
}
