package thesaurus

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

const xmlNS = "http://www.w3.org/XML/1998/namespace"

// abbreviation is an entity of plain text, as ontology editors declare for namespaces. No other kind is expanded.
var abbreviation = regexp.MustCompile(`<!ENTITY\s+([\w.-]+)\s+["']([^"'&<]{0,256})["']`)

// readXML reads RDF/XML or MeSH. It fetches nothing.
func (cs *concepts) readXML(r io.Reader) error {
	d := xml.NewDecoder(r)
	d.Entity = map[string]string{}
	d.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // it is UTF-8 by now
	g, mesh := newGraph(), false
	err := eachChild(d, func(root xml.StartElement) error {
		switch name := root.Name; {
		case name.Local == "DescriptorRecordSet" || name.Local == "SupplementalRecordSet":
			mesh = true
			return eachChild(d, func(record xml.StartElement) error { return cs.addMeSH(d, record) })
		case iri(name) == rdfNS+"RDF":
			x := rdfXML{d: d, graph: g}.within(root)
			return eachChild(d, func(e xml.StartElement) error { _, err := x.node(e); return err })
		}
		return fmt.Errorf("the root element is <%s>, not SKOS's <rdf:RDF> or MeSH's <DescriptorRecordSet>", root.Name.Local)
	})
	if syntax := new(xml.SyntaxError); errors.As(err, &syntax) {
		return lineError{syntax.Line, errors.New(syntax.Msg)}
	} else if !errors.Is(err, io.EOF) {
		line, _ := d.InputPos()
		return lineError{line, err}
	} else if mesh {
		return nil
	}
	return g.collect(cs)
}

// eachChild calls visit on each element up to the end of the current one. visit must read its element whole.
func eachChild(d *xml.Decoder, visit func(xml.StartElement) error) error {
	_, err := textAndChildren(d, visit)
	return err
}

// textAndChildren is eachChild, and also returns the element's own text, cut just past the limit on a label.
func textAndChildren(d *xml.Decoder, visit func(xml.StartElement) error) (string, error) {
	var text []byte
	for {
		token, err := d.Token()
		switch t := token.(type) {
		case xml.StartElement:
			err = visit(t)
		case xml.EndElement:
			return strings.TrimSpace(string(text)), nil
		case xml.CharData:
			text = append(text, t[:min(len(t), 2*maxLabelBytes-len(text))]...)
		case xml.Directive:
			for _, m := range abbreviation.FindAllSubmatch(t, -1) {
				d.Entity[string(m[1])] = string(m[2])
			}
		}
		if err != nil {
			return "", err
		}
	}
}

func (cs *concepts) addMeSH(d *xml.Decoder, start xml.StartElement) error {
	var record struct {
		ID               string   `xml:"DescriptorUI"`
		Name             string   `xml:"DescriptorName>String"`
		SupplementalID   string   `xml:"SupplementalRecordUI"`
		SupplementalName string   `xml:"SupplementalRecordName>String"`
		Terms            []string `xml:"ConceptList>Concept>TermList>Term>String"`
	}
	if err := d.DecodeElement(&record, &start); err != nil {
		return err
	}
	id, name := strings.TrimSpace(cmp.Or(record.ID, record.SupplementalID)), cmp.Or(record.Name, record.SupplementalName)
	if id == "" || name == "" {
		return fmt.Errorf("the <%s> that ends here has no id or no name", start.Name.Local)
	}
	err := cs.add(id, name, true)
	for _, term := range record.Terms {
		err = cmp.Or(err, cs.add(id, term, false))
	}
	return err
}

// rdfXML reads triples by the grammar of https://www.w3.org/TR/rdf-syntax-grammar/, within one element.
type rdfXML struct {
	d *xml.Decoder
	*graph
	base, lang string
	depth      int
}

func iri(name xml.Name) string { return name.Space + name.Local }

func (x rdfXML) within(e xml.StartElement) rdfXML {
	for _, a := range e.Attr {
		switch iri(a.Name) {
		case xmlNS + "base":
			x.base = resolve(x.base, a.Value)
		case xmlNS + "lang":
			x.lang = a.Value
		}
	}
	x.depth++
	return x
}

// named returns the node that an element's attributes name, or "".
func (x rdfXML) named(e xml.StartElement, isNode bool) string {
	for _, a := range e.Attr {
		switch name := iri(a.Name); {
		case name == rdfNS+"about" || name == rdfNS+"resource":
			return resolve(x.base, a.Value)
		case name == rdfNS+"nodeID":
			return "_:" + a.Value
		case name == rdfNS+"ID" && isNode:
			return resolve(x.base, "#"+a.Value)
		}
	}
	return ""
}

// attributes adds the properties that are written as attributes.
func (x rdfXML) attributes(subject string, e xml.StartElement) (err error) {
	for _, a := range e.Attr {
		err = cmp.Or(err, x.add(subject, iri(a.Name), object{a.Value, x.lang, true}))
	}
	return err
}

func (x rdfXML) node(e xml.StartElement) (subject string, err error) {
	x = x.within(e)
	if subject = x.named(e, true); subject == "" {
		subject = x.blank()
	}
	if err := cmp.Or(x.add(subject, rdfNS+"type", object{value: iri(e.Name)}), x.attributes(subject, e)); err != nil {
		return "", err
	}
	return subject, x.properties(subject)
}

func (x rdfXML) properties(subject string) error {
	if x.depth > maxDepth {
		return errTooDeep
	}
	return eachChild(x.d, func(e xml.StartElement) error {
		o, err := x.within(e).object(e)
		if err != nil {
			return err
		}
		return x.add(subject, iri(e.Name), o)
	})
}

func (x rdfXML) object(property xml.StartElement) (object, error) {
	for _, a := range property.Attr {
		switch {
		case iri(a.Name) != rdfNS+"parseType" || a.Value == "Collection":
		case a.Value == "Resource":
			node := x.blank()
			return object{value: node}, x.properties(node)
		default: // markup, which no label has
			return object{literal: true}, x.d.Skip()
		}
	}
	node := x.named(property, false)
	text, err := textAndChildren(x.d, func(e xml.StartElement) (err error) {
		node, err = x.node(e)
		return err
	})
	if err != nil || node == "" && text != "" {
		return object{text, x.lang, true}, err
	}
	if node == "" {
		node = x.blank()
	}
	return object{value: node}, x.attributes(node, property)
}
