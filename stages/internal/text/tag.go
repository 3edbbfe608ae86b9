package text

import "strings"

// tag is something of the form <name ...>, which may or may not be markup.
type tag struct {
	start, end int
	name       string // in lower case, without its prefix; empty for a comment or the like
	prefix     string // the namespace, as in <jats:p>
	closing    bool   // </name>
	empty      bool   // <name/>
	attributes bool
	paired     bool
	quoted     bool // a script or style tag that the text talks about
}

// maxTag bounds the look ahead from each '<', which keeps the scan linear.
const maxTag = 1024

// scanTags finds the tags of s, and pairs each closing tag with its opening one.
func scanTags(s string) []tag {
	var tags []tag
	end := 0
	for i := range positions(s, '<') {
		if i < end {
			continue
		}
		if t, ok := parseTag(s[i:min(len(s), i+maxTag)]); ok {
			t.start, t.end = i, i+t.end
			tags, end = append(tags, t), t.end
		}
	}
	if len(tags) < 2 {
		return tags
	}
	open := map[string][]int{}
	for i, t := range tags {
		switch waiting := open[t.name]; {
		case t.closing && len(waiting) > 0:
			opening := &tags[waiting[len(waiting)-1]]
			tags[i].paired, opening.paired = true, true
			if (t.name == "script" || t.name == "style") && !isPageCode(s, opening, &t) {
				tags[i].quoted, opening.quoted = true, true
			}
			open[t.name] = waiting[:len(waiting)-1]
		case !t.closing && !t.empty:
			open[t.name] = append(waiting, i)
		}
	}
	return tags
}

// isPageCode reports whether two script or style tags hold code that is no part of a sentence.
func isPageCode(s string, opening, closing *tag) bool {
	if at(s, opening.start-1) == ' ' && isLower(at(s, opening.start-2)) && !isUpper(at(s, skip(s, closing.end, isSpace))) && closing.end < len(s) {
		return false
	}
	content := s[opening.end:min(closing.start, opening.end+maxTag)]
	return all(content, isSpace) && opening.attributes || countOf(content, "{}();=")*25 >= len(content) && countOf(content, "{(=") > 0 && !hasVerb(content)
}

func isNameByte(c byte) bool { return isAlnum(c) || c == '-' || c == ':' || c == '_' }

// parseTag reads the tag at the start of s. Every attribute must have a value,
// which tells a tag from "a <b and c> d".
func parseTag(s string) (t tag, ok bool) {
	for _, ends := range [...][2]string{{"<!--", "-->"}, {"<?", "?>"}} {
		if rest, ok := strings.CutPrefix(s, ends[0]); ok {
			n := strings.Index(rest, ends[1])
			return tag{end: len(ends[0]) + n + len(ends[1]), empty: true}, n >= 0
		}
	}
	i := 1
	if t.closing = at(s, i) == '/'; t.closing {
		i++
	}
	if !isLetter(at(s, i)) {
		return t, false
	}
	name := s[i:skip(s, i, isNameByte)]
	for i += len(name); ; t.attributes = true {
		i = skip(s, i, isSpace)
		if t.empty = strings.HasPrefix(s[i:], "/>"); t.empty {
			i++
		}
		if at(s, i) == '>' {
			break
		}
		if i, ok = skipAttribute(s, i); !ok {
			return t, false
		}
	}
	t.end, t.name = i+1, strings.ToLower(name)
	if prefix, local, ok := strings.Cut(t.name, ":"); ok {
		t.prefix, t.name = prefix, local
	}
	return t, t.name != ""
}

func skipAttribute(s string, start int) (end int, ok bool) {
	i := skip(s, start, isNameByte)
	if i-start < 2 || at(s, i) != '=' {
		return 0, false
	}
	if quote := at(s, i+1); quote == '"' || quote == '\'' {
		n := strings.IndexByte(s[i+2:], quote)
		return i + n + 3, n >= 0
	}
	end = skip(s, i+1, func(c byte) bool { return !isSpace(c) && c != '<' && c != '>' })
	return end, end > i+1
}

// isMarkup tells markup from a tag that the text talks about, such as
// "the <video> element", and from notation, such as List<T> or a mean <p>.
func (t *tag) isMarkup(s string) bool {
	kind, known := elements[t.name]
	switch {
	case t.quoted:
		return false
	case t.name == "" || markupPrefixes[t.prefix]:
		return true
	case !known:
		return t.paired && t.prefix != ""
	case t.paired || t.closing || t.empty || t.attributes || t.name == "br":
		return true
	}
	// What is left was never closed: a paragraph after a sentence, or the start of a text that was cut short.
	previous := skipBack(s, t.start, isSpace) - 1
	next := at(s, skip(s, t.end, isSpace))
	if kind == block {
		return (previous < 0 || oneOf(s[previous], ".!?:>")) && (isUpper(next) || next == '<' || next == 0)
	}
	return !isAlnum(at(s, t.start-1)) && isLetter(at(s, t.end)) && isLetter(at(s, t.end+1))
}

// kind says what an element does to its content.
type kind uint8

const (
	inline       kind = iota // nothing
	block                    // sets it apart with spaces
	hidden                   // drops it
	superscript              // raises it
	subscript                // lowers it
	alternatives             // keeps the first child that has text
	tex                      // drops the preamble of a LaTeX document
	formula                  // MathML: lays out its children
)

var markupPrefixes = setOf("jats mml xhtml ce")

// elements lists the names known from HTML, JATS, MathML and publishers' own
// schemas. It leaves out "s", which in papers is a model's start token.
var elements = func() map[string]kind {
	kinds := map[string]kind{}
	for k, names := range map[kind]string{
		inline: `a b i u em strong span font small big tt code cite abbr acronym mark strike del ins var kbd samp q nobr
			bi it bold italic underline overline sc scp smallcaps monospace roman sans-serif emphasis emph named-content styled-content
			ext-link uri email xref inline-formula inlineequation equationsource formula externalref refsource reftarget
			img graphic inline-graphic mi mn mo ms mtext`,
		block: `p br hr div h1 h2 h3 h4 h5 h6 ul ol li dl dt dd table thead tbody tr td th caption blockquote pre center
			html body section sec title label abstract abstracttext abstractsection heading para simplepara list list-item
			disp-formula disp-quote break fig mtr mtd mspace`,
		hidden:       `script style mphantom`,
		superscript:  `sup superscript`,
		subscript:    `sub inf subscript`,
		alternatives: `alternatives semantics`,
		tex:          `tex tex-math annotation`,
		formula: `math mrow mstyle mpadded menclose mtable msup msub msubsup mover munder munderover mfrac msqrt mroot
			mfenced mmultiscripts mprescripts annotation-xml`,
	} {
		for name := range strings.FieldsSeq(names) {
			kinds[name] = k
		}
	}
	return kinds
}()
