package document

import (
	"iter"
	"strings"
)

// Acronyms yields the long and the short form of each definition such as
// "support vector machines (SVMs)". It goes by letters alone, not by case.
func (d *Document) Acronyms() iter.Seq2[Span, Span] {
	return func(yield func(long, short Span) bool) {
		for i := 2; i < len(d.Tokens); i++ {
			short := Span{i, i + 1}
			if d.Tokens[i].Kind != Content || d.Before(short).Text != "(" || d.After(short).Text != ")" {
				continue
			}
			if long, ok := d.longForm(d.Tokens[i].Lower, i-1); ok && !yield(long, short) {
				return
			}
		}
	}
}

// longForm looks among the words that end before token to for those that spell
// short. It prefers the start at which most letters are initials.
func (d *Document) longForm(short string, to int) (long Span, ok bool) {
	if len(short) > 2 {
		short = strings.TrimSuffix(short, "s")
	}
	most := 0
	for from := to - 1; from >= max(0, to-MaxPhraseTokens, to-len(short)-2); from-- {
		t := &d.Tokens[from]
		if t.Kind == Symbol || t.Sentence != d.Tokens[to].Sentence {
			break
		}
		if t.Kind != Content || t.Lower[0] != short[0] {
			continue
		}
		if n := initials(short, d.Tokens[from:to]); n > most {
			long, most = Span{from, to}, n
		}
	}
	return long, most > 0 && len(short) > 1
}

// initials returns 0 unless the letters of short occur in order in words, and
// otherwise how many of the words begin, in order, with one of them.
func initials(short string, words []Token) int {
	n, unspelt, unused := 0, short, short
	for i := range words {
		word := words[i].Lower
		if at := strings.IndexByte(unused, word[0]); at >= 0 {
			n, unused = n+1, unused[at+1:]
		}
		for j := 0; j < len(word) && unspelt != ""; j++ {
			if word[j] == unspelt[0] {
				unspelt = unspelt[1:]
			}
		}
	}
	if unspelt != "" {
		return 0
	}
	return n
}
