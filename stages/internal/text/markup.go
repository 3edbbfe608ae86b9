package text

import (
	"slices"
	"strings"
	"unicode/utf8"

	"paperpipe/stages/internal/english"
)

// removeMarkup drops HTML, JATS and MathML tags, and writes out what
// superscripts, subscripts and formulae meant.
func removeMarkup(s string) string {
	if strings.IndexByte(s, '<') < 0 {
		return s
	}
	if strings.Contains(s, "<![CDATA[") {
		s = cdata.Replace(s)
	}
	tags := slices.DeleteFunc(scanTags(s), func(t tag) bool { return !t.isMarkup(s) })
	if len(tags) == 0 {
		return s
	}
	r := renderer{out: make([]byte, 0, len(s))}
	done := 0
	for i, t := range tags {
		r.text(s[done:t.start])
		done = t.end
		switch {
		case t.closing && r.isOpen(t.name):
			for r.open[len(r.open)-1].name != t.name { // crossed tags count for nothing
				r.open = r.open[:len(r.open)-1]
			}
			r.close(textAfter(s, tags[i:]))
		case t.paired && !t.closing && len(r.open) < maxDepth:
			r.open = append(r.open, element{name: t.name, start: len(r.out)})
		case elements[t.name] == block:
			r.out = append(r.out, ' ')
		}
	}
	return string(append(r.out, s[done:]...))
}

var cdata = strings.NewReplacer("<![CDATA[", "", "]]>", "")

// maxDepth bounds how often a byte is copied. Tags nested deeper are just dropped.
const maxDepth = 32

// textAfter returns s from the first text after tags[0].
func textAfter(s string, tags []tag) string {
	i := 0
	for i < min(len(tags)-1, maxDepth) && tags[i].end == tags[i+1].start {
		i++
	}
	return s[tags[i].end:]
}

// renderer writes text as it comes, and rewrites an element's share of it when the element closes.
type renderer struct {
	out  []byte
	open []element
}

type element struct {
	name     string
	start    int   // in out
	children []int // where each child ends, from start
}

func (r *renderer) isOpen(name string) bool {
	return slices.ContainsFunc(r.open, func(e element) bool { return e.name == name })
}

func (r *renderer) text(s string) {
	if len(r.open) > 0 && all(s, isSpace) {
		if k := elements[r.open[len(r.open)-1].name]; k == formula || k == alternatives {
			return // the indentation of the XML
		}
	}
	r.out = append(r.out, s...)
}

func (r *renderer) close(after string) {
	e := r.open[len(r.open)-1]
	r.open = r.open[:len(r.open)-1]
	var previous byte
	if e.start > 0 {
		previous = r.out[e.start-1]
	}
	content := e.render(string(r.out[e.start:]), previous, at(after, 0))
	if e.name == "math" || e.name == "inline-formula" {
		content = spaceFormula(string(r.out[max(0, e.start-longestWord):e.start]), content, after)
	}
	if content == "" && isDigit(previous) && isDigit(at(after, 0)) {
		content = " " // it held a point or a sign that was lost: two numbers must not become one
	}
	r.out = append(r.out[:e.start], content...)
	if len(r.open) > 0 {
		parent := &r.open[len(r.open)-1]
		parent.children = append(parent.children, len(r.out)-parent.start)
	}
}

func (e element) render(content string, previous, next byte) string {
	switch elements[e.name] {
	case block:
		return " " + content + " "
	case hidden:
		return ""
	case superscript:
		return raised(content, previous, next)
	case subscript:
		return lowered(content, previous, next)
	case alternatives:
		for _, child := range e.split(content) {
			if !all(child, isSpace) {
				return child
			}
		}
	case tex:
		if _, body, ok := strings.Cut(content, `\begin{document}`); ok {
			content, _, _ = strings.Cut(body, `\end{document}`)
		}
	case formula:
		return layOut(e.name, content, e.split(content), next)
	}
	return content
}

// spaceFormula restores the spaces that publishers drop between a formula and the words
// around it. The subscript of "CO<math>2</math>" and the prefix of "<math>μ</math>mol" get none.
func spaceFormula(before, formula, after string) string {
	if formula == "" || oneOf(formula[0], "^_") {
		return formula
	}
	isWord := func(w string) bool {
		return len(w) >= 2 && all(w[1:], isLower) && (len(w) > 2 || isLower(w[0])) && !ordinalEndings[w] && (len(w) >= 5 || english.IsWord(w))
	}
	after = after[:min(len(after), longestWord)]
	if isWord(after[:skip(after, 0, isLetter)]) && !strings.HasSuffix(formula, "μ") && !strings.HasSuffix(formula, "-") {
		formula += " "
	}
	if isWord(before[skipBack(before, len(before), isLetter):]) || strings.HasSuffix(before, ",") && isLower(at(before, len(before)-2)) {
		formula = " " + formula
	}
	return formula
}

// split cuts an element's content into its children.
func (e element) split(content string) []string {
	parts := make([]string, len(e.children))
	start := 0
	for i, end := range e.children {
		if i == len(parts)-1 {
			end = len(content)
		}
		parts[i], start = content[start:end], end
	}
	return parts
}

// layOut writes a MathML element on one line.
func layOut(name, content string, parts []string, next byte) string {
	switch n := len(parts); {
	case n == 2 && (name == "msup" || name == "mover"):
		return parts[0] + raised(parts[1], 0, next)
	case n == 2 && (name == "msub" || name == "munder"):
		return parts[0] + lowered(parts[1], at(parts[0], len(parts[0])-1), next)
	case n == 3 && (name == "msubsup" || name == "munderover"):
		return parts[0] + lowered(parts[1], 0, '^') + raised(parts[2], 0, next)
	case n == 2 && name == "mfrac":
		return "(" + operand(parts[0]) + "/" + operand(parts[1]) + ")"
	case n == 2 && name == "mroot":
		return operand(parts[0]) + "^{1/" + operand(parts[1]) + "}"
	case name == "msqrt":
		return "√(" + content + ")"
	case name == "mfenced":
		return "(" + strings.Join(parts, ",") + ")"
	}
	return content
}

func operand(s string) string {
	if all(s, isAlnum) || utf8.RuneCountInString(s) == 1 {
		return s
	}
	return "(" + s + ")"
}
