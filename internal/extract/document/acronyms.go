package document

import (
	"iter"
	"strings"

	"paperpipe/internal/phrase/names"
)

// Acronyms yields the long and the short form of each definition such as
// "support vector machines (SVMs)", and of each species that is also abbreviated.
func (d *Document) Acronyms() iter.Seq2[Span, Span] {
	return func(yield func(long, short Span) bool) {
		var abbreviated map[string]int // species, by their epithets
		for i := range d.Tokens {
			t := &d.Tokens[i]
			if t.Name && strings.HasPrefix(t.Text[1:], ". ") {
				if abbreviated == nil {
					abbreviated = map[string]int{}
				}
				abbreviated[t.Lower[len("e. "):]] = i
			} else if t.Text == "(" {
				if long, short, ok := d.definitionAt(i); ok && !yield(long, short) {
					return
				}
			}
		}
		for i := 1; i < len(d.Tokens) && len(abbreviated) > 0; i++ {
			if j, ok := abbreviated[d.Tokens[i].Lower]; ok && d.Tokens[i-1].Text[0] == d.Tokens[j].Text[0] && !yield(Span{i - 1, i + 1}, Span{j, j + 1}) {
				return
			}
		}
	}
}

// definitionAt looks for an acronym in the bracket that opens at token i.
func (d *Document) definitionAt(i int) (long, short Span, ok bool) {
	if after := d.After(Span{i, i + 1}); after.Kind != Content {
		return long, short, false
	}
	short = Span{i + 1, i + 2}
	for short.Len() < 3 && d.After(short).Joint == Hyphen {
		short.To++
	}
	if end := d.After(short).Text; end != ")" && end != "," && end != ";" {
		return long, short, false
	}
	from := i
	for i-from < MaxPhraseTokens && d.Before(Span{from, i + 1}).Kind != Symbol {
		from--
	}
	words := make([]string, 0, MaxPhraseTokens)
	for j := from; j < i; j++ {
		words = append(words, d.Tokens[j].Lower)
	}
	first, ok := names.LongForm(d.Text(short), words)
	return Span{from + first, i}, short, ok
}
