package phrase

import (
	"strings"

	"paperpipe/internal/phrase/latex"
)

// Key returns the key that groups a phrase with its other spellings: its stems,
// without case, accents or punctuation. It is empty for a phrase with no words.
// Resolve goes further, and links the acronyms that a paper defines.
func Key(phrase string) string {
	l := lex(latex.Plain(phrase))
	return l.key(0, len(l.tokens), nil)
}

// key joins the stems of tokens from up to to. It leaves out an acronym that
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
			part, next = l.keyPart(i, to)
		}
		if key.Len() > 0 && (l.tokens[i].kind != character || l.tokens[i-1].kind != character) {
			key.WriteByte(' ')
		}
		key.WriteString(part)
		key.WriteString(fold(l.charge(next - 1)))
		i = next
	}
	return key.String()
}

// keyPart returns the stem of the word that starts at token i, and the token
// after it. Where writers disagree on whether there is one word or several
// ("non-linear", "U.S."), it takes one.
func (l *lexed) keyPart(i, to int) (part string, next int) {
	if l.isDotNet(i) {
		return ".net", i + 1
	}
	joined := fold(l.written(i))
	for next = i + 1; next < to && next-i < longestAcronym && l.tokens[next].kind == word; next++ {
		last, following := fold(l.written(next-1)), fold(l.written(next))
		prefixed := l.tokens[next].gap == 0 && (prefixes[last] || last == "e" && next == 1)
		dotted := l.tokens[next].gap == dot && l.tokens[i].kind == word && len(last) == 1 && len(following) == 1
		if !prefixed && !dotted {
			break
		}
		joined += following
	}
	if next == i+1 {
		return l.tokens[i].stem, next
	}
	return stem(joined), next
}

// isDotNet says whether token i is ".NET", the one common name that starts with a dot.
func (l *lexed) isDotNet(i int) bool {
	return strings.EqualFold(l.written(i), "net") && strings.HasSuffix(l.before(i), ".")
}
