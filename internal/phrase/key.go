package phrase

import (
	"strings"
	"unicode"

	"paperpipe/internal/phrase/latex"
	"paperpipe/internal/phrase/names"
	"paperpipe/paper"
)

// Key returns the key that groups a phrase with its other spellings: its words
// in the singular and in American spelling, run together without case, accents
// or punctuation. It is empty for a phrase with no words. Resolve and Restem go
// further, and link the acronyms that a paper defines.
func Key(phrase string) string {
	l := lex(latex.Plain(phrase))
	return l.key(0, len(l.tokens), nil)
}

// Restem gives the stored phrases of a paper the keys that Resolve gives them.
// Two of them may then share a key.
func Restem(title, abstract string, phrases []paper.Keyphrase) {
	text := lex(title + boundary + abstract)
	acronyms := text.acronyms()
	for i := range phrases {
		p := lex(phrases[i].Phrase)
		phrases[i].Stem = p.key(0, len(p.tokens), acronyms)
	}
}

// key joins the keys of tokens from up to to. It leaves out an acronym that
// stands in brackets after its long form, and spells out those in acronyms.
func (l *lexed) key(from, to int, acronyms map[string]string) string {
	var key strings.Builder
	for i := from; i < to; {
		if _, end, ok := l.definitionAt(i); ok && end <= to {
			i = end
			continue
		}
		part, next := l.spellOut(i, to, acronyms)
		if next == i {
			part, next = l.wordKey(i, from, to), i+1
		}
		if i > from && l.tokens[i].numeric() && l.tokens[i-1].numeric() { // 2.10 is not 21.0
			key.WriteByte('.')
		}
		key.WriteString(part)
		if sign := l.charge(next - 1); sign != "" {
			key.WriteString(names.PlainSign(sign))
		}
		i = next
	}
	return key.String()
}

// wordKey returns the key of token i of the phrase that runs from token from up to to.
func (l *lexed) wordKey(i, from, to int) string {
	written := l.written(i)
	switch {
	case l.tokens[i].kind != word:
		return l.tokens[i].stem
	case l.isDotNet(i):
		return ".net"
	case isAcronymInS(written) && !inCapitals(l.span(from, to)):
		return fold(written)
	case strings.EqualFold(written, "aids") && (i == from || l.tokens[i-1].stem == "hiv"): // but "hearing aids"
		return "aids"
	case i > from && l.tokens[i-1].stem == "type" && romanNumerals[l.tokens[i].stem] != "":
		return romanNumerals[l.tokens[i].stem]
	}
	return *baseForms.Of(written)
}

var romanNumerals = map[string]string{"i": "1", "ii": "2", "iii": "3", "iv": "4"}

// isAcronymInS is true of "ARDS", whose last letter makes no plural.
func isAcronymInS(word string) bool {
	const longest = 6
	return strings.HasSuffix(word, "S") && len(word) <= longest
}

// inCapitals is true of "STEM CELLS", where capitals mark no acronym.
func inCapitals(phrase string) bool {
	const shortest = 7
	return len(phrase) >= shortest && strings.Contains(phrase, " ") && !strings.ContainsFunc(phrase, unicode.IsLower)
}

// isDotNet says whether token i is ".NET", the one common name that starts with a dot.
func (l *lexed) isDotNet(i int) bool {
	return strings.EqualFold(l.written(i), "net") && strings.HasSuffix(l.before(i), ".")
}
