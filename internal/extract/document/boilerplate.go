package document

import "strings"

var headings = WordSet(`abstract summary background introduction objective objectives aim aims purpose
	method methods methodology design result results findings conclusion conclusions keywords`)

// markHeadings turns the labels of a structured abstract into symbols. They
// reach us run into the text: "Abstract Projections of...", "RESULTS: We...".
func (d *Document) markHeadings() {
	for i := d.TitleLen; d.Cased && i < len(d.Tokens); i++ {
		t := &d.Tokens[i]
		if t.Text == t.Lower || !headings[strings.TrimLeft(t.Lower, "0123456789")] {
			continue
		}
		after := d.After(Span{i, i + 1})
		if after.Text == ":" && (d.OpensSentence(i) || t.AllCapitals()) || d.OpensSentence(i) && after.Joint == Apart && after.Capitalised() {
			t.Kind = Symbol
		}
	}
}

// dropCopyright removes a publisher's closing line, such as "(C) 2002 Elsevier
// Science B.V. All rights reserved.", whose names would pass for keyphrases.
func (d *Document) dropCopyright() {
	const longest = 30
	for i := max(d.TitleLen+1, len(d.Tokens)-longest); i < len(d.Tokens); i++ {
		if opensCopyright(d.Tokens[i:]) && (d.OpensSentence(i) || d.Tokens[i].Text == "©") {
			d.Tokens = d.Tokens[:i]
			return
		}
	}
}

func opensCopyright(t []Token) bool {
	if len(t) < 4 {
		return false
	}
	year := func(t Token) bool { return t.Kind == Number && len(t.Text) >= 4 }
	switch t[0].Lower {
	case "©":
		return true
	case "(":
		return t[1].Lower == "c" && t[2].Text == ")" && year(t[3])
	case "crown":
		return t[1].Lower == "copyright"
	case "copyright":
		return year(t[1]) || opensCopyright(t[1:])
	}
	return false
}
