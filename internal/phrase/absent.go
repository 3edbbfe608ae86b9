package phrase

import (
	"regexp"
	"slices"
	"strings"

	"paperpipe/internal/phrase/names"
	"paperpipe/paper"
)

// absent writes a phrase that the text does not hold. It reports false for one
// with a placeholder that the text cannot fill: "ieee [digit]" tells a reader
// nothing, and "ieee" alone is another phrase.
func (d *document) absent(p lexed) (paper.Keyphrase, bool) {
	if d.tokenised {
		return paper.Keyphrase{Phrase: d.spellTokenised(&p)}, true
	}
	p = d.fillNumbers(p)
	if slices.ContainsFunc(p.tokens, token.placeholder) {
		return paper.Keyphrase{}, false
	}
	phrase := p.rewrite(func(k int) string { return d.restoreCase(&p, k) })
	return paper.Keyphrase{Phrase: closeUp(singleSpaced(phrase))}, true
}

// rewrite returns the text with each token replaced.
func (l *lexed) rewrite(replace func(i int) string) string {
	var out strings.Builder
	for i := range l.tokens {
		out.WriteString(l.before(i))
		out.WriteString(replace(i))
	}
	out.WriteString(l.before(len(l.tokens)))
	return out.String()
}

// spellTokenised changes only the numbers of a phrase, to the text's mark for
// them. The gold of such a text is spelt that way.
func (d *document) spellTokenised(p *lexed) string {
	return singleSpaced(p.rewrite(func(k int) string {
		if d.digitMark != "" && p.tokens[k].numeric() && p.wholeWord(k) {
			return d.digitMark
		}
		return p.written(k)
	}))
}

// fillNumbers replaces each digit mark by the number that the text has beside
// the same word: "ieee [digit] networks" takes its number from "IEEE 802".
func (d *document) fillNumbers(p lexed) lexed {
	for range longestPhrase {
		from := slices.IndexFunc(p.tokens, func(t token) bool { return t.kind == digitMark })
		if from < 0 || len(p.tokens) > longestPhrase {
			break
		}
		to := from + 1
		for p.continuesNumber(to) {
			to++
		}
		filled, ok := d.fill(&p, from-1, to)
		if !ok {
			if filled, ok = d.fill(&p, from, to+1); !ok {
				break
			}
		}
		p = lex(filled)
	}
	return p
}

// fill returns p with its tokens from up to to replaced by their occurrence. It
// fails if they have none, or if the text offers a choice of numbers.
func (d *document) fill(p *lexed, from, to int) (string, bool) {
	if from < 0 || to > len(p.tokens) {
		return "", false
	}
	part := lex(p.span(from, to))
	o := d.locate(&part)
	if o == nil || names.FunctionWord(fold(p.written(from))) || names.FunctionWord(fold(p.written(to-1))) {
		return "", false
	}
	key := d.key(o.first(), o.end(), nil)
	for other := range d.occurrences(&part) {
		if d.key(other.first(), other.end(), nil) != key {
			return "", false
		}
	}
	found := d.spell(&part, o, d.tokens[o.first()].start, d.tokens[o.end()-1].end)
	return p.text[:p.tokens[from].start] + found + p.text[p.tokens[to-1].end:], true
}

// restoreCase gives a model's lower-case word the capitals of an acronym or a
// name, if the text or our own list knows it as one.
func (d *document) restoreCase(p *lexed, k int) string {
	offered, t := p.written(k), p.tokens[k]
	if d.tokenised || t.kind != word || capitals(offered) > 0 {
		return offered
	}
	folded := fold(offered)
	if len(strings.TrimRight(folded, "+#*")) == 1 {
		if len(folded) > 1 || t.glued && folded == "d" { // C++, 3D
			return strings.ToUpper(folded)
		}
		return offered
	}
	switch u := d.usage(t.stem, folded); {
	case u.lower || names.FunctionWord(folded):
		return offered
	case u.alone:
		return copyCase(offered, u.written)
	}
	return knownSpelling(offered)
}

// tokenizerSpaces matches punctuation with the spaces that a tokenizer put round it.
var tokenizerSpaces = regexp.MustCompile(` ?[-/] ?| ['’] ?s\b|[(\[] | [)\]%]|\d \. ?\d|\d\. \d`)

// closeUp undoes tokenising, and trims punctuation that no phrase ends with.
func closeUp(phrase string) string {
	if strings.ContainsAny(phrase, "-/'’()[]%.,:") {
		phrase = tokenizerSpaces.ReplaceAllStringFunc(phrase, func(s string) string { return strings.ReplaceAll(s, " ", "") })
		for _, mark := range [...]string{",", ":", ".", "'"} {
			phrase = strings.ReplaceAll(phrase, " "+mark+" ", mark+" ")
		}
	}
	phrase = strings.Trim(phrase, ` ,;:!?-•"“”`)
	if dotted := strings.Count(phrase[max(0, len(phrase)-3):], ".") == 2 && !strings.HasSuffix(phrase, ".."); !dotted {
		phrase = strings.TrimRight(phrase, " .")
	}
	return strings.TrimPrefix(phrase, ". ")
}
