package feeds

import "strings"

// text returns an element's words without any markup.
func (e element) text() string {
	if len(e.nodes) == 2 && e.at(1).name() == "" {
		return squeeze(e.at(1).characters())
	}
	var w textWriter
	w.content(e)
	return squeeze(w.String())
}

// prose returns a title or an abstract. The tags of superscripts, subscripts
// and formulae stay, since the repair stage writes out what they mean.
func (e element) prose() string {
	w := textWriter{markup: true}
	w.content(e)
	return squeeze(w.String())
}

type textWriter struct {
	strings.Builder
	markup bool
	inMath bool
}

var (
	// inline are the elements that may stand inside a word. Any other is set apart by spaces.
	inline = setOf(`i b u em strong italic bold underline overline strike sc monospace roman sans-serif fixed-case
		named-content styled-content abbrev ext-link uri email xref inline-formula inline-graphic private-char
		chem-struct alternatives span a sup sub inf tex-math math`)
	// omitted are the elements of JATS that are not part of the running text.
	omitted = setOf(`fn fn-group fig fig-group table-wrap graphic media supplementary-material object-id alt-text
		long-desc label kwd-group permissions ref-list sec-meta`)
)

func (w *textWriter) content(e element) {
	for c := range e.children {
		w.node(c)
	}
}

func (w *textWriter) node(e element) {
	switch name := e.name(); {
	case name == "":
		if text := e.characters(); !w.inMath || strings.Trim(text, whitespace) != "" {
			w.WriteString(text)
		}
	case name == "annotation", name == "annotation-xml": // the formula again
	case w.inMath, name == "math":
		was := w.inMath
		w.inMath = true
		if name == "mspace" || name == "mtext" && len(e.nodes) == 2 && isBlank(e.at(1).raw()) {
			w.WriteByte(' ')
		} else {
			w.tagged("mml:"+name, e)
		}
		w.inMath = was
	case omitted[name], isNoteMark(e):
	case name == "alternatives":
		w.alternative(e)
	case name == "tex-math":
		w.WriteString(texBody(e.text()))
	case name == "sup", name == "sub":
		w.tagged(name, e)
	case inline[name]:
		w.content(e)
	case name == "title" && w.markup:
		w.WriteString(" " + heading(e.prose()))
	default:
		w.WriteByte(' ')
		w.content(e)
		w.WriteByte(' ')
	}
}

func (w *textWriter) tagged(name string, e element) {
	if !w.markup {
		w.content(e)
		return
	}
	w.WriteString("<" + name + ">")
	w.content(e)
	w.WriteString("</" + name + ">")
}

// alternative writes one of several forms of a formula.
func (w *textWriter) alternative(e element) {
	for _, name := range []string{"math", "tex-math", "textual-form"} {
		if form := e.child(name); form.exists() {
			w.node(form)
			return
		}
	}
}

// texBody drops the preamble that publishers put around each formula.
func texBody(tex string) string {
	if _, body, ok := strings.Cut(tex, `\begin{document}`); ok {
		tex, _, _ = strings.Cut(body, `\end{document}`)
	}
	return strings.TrimSpace(tex)
}

// isNoteMark says whether an element points to a footnote or is a raised citation, which would join the word before it.
func isNoteMark(e element) bool {
	switch e.name() {
	case "sup":
		return e.child("xref").exists()
	case "xref":
		kind := e.attribute("ref-type")
		return kind == "fn" || kind == "author-notes" || kind == "corresp" || kind == "aff" || e.child("sup").exists()
	}
	return false
}

// heading returns the name of an abstract's section as MEDLINE writes it before the section's text.
func heading(name string) string {
	if name == "" || strings.ContainsAny(name[len(name)-1:], ":.?") {
		return name + " "
	}
	return name + ": "
}
