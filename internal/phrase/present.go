package phrase

import (
	"regexp"
	"strings"

	"paperpipe/paper"
)

// present describes a phrase by its occurrence.
func (d *document) present(p *lexed, o occurrence) paper.Keyphrase {
	start, end := d.bounds(p, o)
	k := paper.Keyphrase{
		Phrase: d.spell(p, o, start, end), Present: true,
		Field: "title", Start: d.chars(start, o.first()), End: d.chars(end, o.first()),
	}
	if o.first() >= d.abstractToken {
		offset := d.chars(d.abstractStart, d.abstractToken)
		k.Field, k.Start, k.End = "abstract", k.Start-offset, k.End-offset
	}
	return k
}

// spell writes an occurrence without the capitals that it owes to its place.
// Where the text has only a relative of the model's word ("optimal" for
// "optimisation"), the model's word stands.
func (d *document) spell(p *lexed, o occurrence, start, end int) string {
	var out strings.Builder
	out.Grow(end - start)
	for k, t := range p.tokens {
		if t.kind != word {
			continue
		}
		i := o[k]
		out.WriteString(d.text[start:d.tokens[i].start])
		start = d.tokens[i].end
		offered, found := p.written(k), d.recase(i, len(p.tokens) == 1)
		if offered != found && !sameWord(fold(offered), fold(found)) {
			found = copyCase(strings.ToLower(offered), found)
		}
		out.WriteString(found)
	}
	out.WriteString(d.text[start:end])
	return singleSpaced(strings.ReplaceAll(out.String(), string(softHyphen), ""))
}

// bounds returns the bytes of an occurrence, with the punctuation that belongs to it.
func (d *document) bounds(p *lexed, o occurrence) (start, end int) {
	first, last := o.first(), o.end()-1
	start, end = d.nameStart(first), d.tokens[last].end
	before, after, tail := d.before(first), d.before(last+1), p.before(len(p.tokens))
	switch {
	case d.charge(last) != "":
		end += len(d.charge(last))
	case possessive(tail) > 0:
		end += possessive(after)
	case strings.Contains(tail, "%") && strings.HasPrefix(strings.TrimPrefix(after, " "), "%"):
		end += strings.Index(after, "%") + 1
	case last > first && d.before(last) == "." && len(d.written(last)) == 1 && d.tokens[last].kind == word &&
		strings.HasPrefix(after, "."): // U.S.
		end++
	}
	if strings.HasSuffix(before, `\`) || d.isDotNet(first) && (first == 0 || before != ".") {
		start--
	}
	return d.balance(start, end, d.tokens[first].start-len(before), d.tokens[last].end+len(after))
}

var pairs = [...]struct{ open, close string }{
	{"{", "}"}, {"(", ")"}, {"[", "]"}, {"$", "$"}, {`"`, `"`}, {"“", "”"}, {"（", "）"},
	{"'", "'"}, {"‘", "’"},
}

// apostrophes matches what looks like a quote and is none.
var apostrophes = regexp.MustCompile(`\\['"]|\pL['’]\pL|['’] ?s\b`)

// balance widens a span, within limits, over the neighbouring brackets, quotes
// and dollar signs whose partners it holds: "k$-means" becomes "$k$-means".
func (d *document) balance(start, end, low, high int) (int, int) {
	const deepest = 4
	for range deepest {
		span := d.text[start:end]
		if !strings.ContainsAny(span, `{}()[]$"“”（）'‘’`) {
			break
		}
		span = apostrophes.ReplaceAllString(span, "")
		left, right := strings.TrimSuffix(d.text[low:start], " "), strings.TrimPrefix(d.text[end:high], " ")
		for _, pair := range pairs {
			opened := strings.Count(span, pair.open) - strings.Count(span, pair.close)
			odd := pair.open == pair.close && strings.Count(span, pair.open)%2 == 1
			if opened < 0 && strings.HasSuffix(left, pair.open) || odd && strings.HasSuffix(d.text[low:start], pair.open) {
				start = low + len(left) - len(pair.open)
				break
			}
			if opened > 0 && strings.HasPrefix(right, pair.close) || odd && strings.HasPrefix(d.text[end:high], pair.close) {
				end = high - len(right) + len(pair.close)
				break
			}
		}
	}
	return start, end
}

func singleSpaced(s string) string {
	return strings.Join(strings.Fields(strings.ToValidUTF8(s, "\ufffd")), " ")
}
