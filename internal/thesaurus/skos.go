package thesaurus

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
)

const (
	rdfNS    = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
	skosNS   = "http://www.w3.org/2004/02/skos/core#"
	skosXLNS = "http://www.w3.org/2008/05/skos-xl#"

	maxDepth = 100 // of nodes inside one another
)

var errTooDeep = fmt.Errorf("nodes are nested deeper than the limit of %d", maxDepth)

// object is the last part of an RDF triple.
type object struct {
	value, lang string
	literal     bool
}

// graph keeps the triples of a SKOS file that bear on its concepts' labels.
type graph struct {
	labels  []skosLabel
	forms   map[string]object // the text of each SKOS-XL label
	ignored map[string]bool   // schemes, collections and deprecated concepts
	blanks  int
}

type skosLabel struct {
	subject   string
	preferred bool
	object
}

func newGraph() *graph { return &graph{forms: map[string]object{}, ignored: map[string]bool{}} }

// blank names a node that the file does not. No name in a file has a space.
func (g *graph) blank() string {
	g.blanks++
	return fmt.Sprint("_: ", g.blanks)
}

func (g *graph) add(subject, predicate string, o object) error {
	switch predicate {
	case skosNS + "prefLabel", skosXLNS + "prefLabel":
		g.labels = append(g.labels, skosLabel{subject, true, o})
	case skosNS + "altLabel", skosNS + "hiddenLabel", skosXLNS + "altLabel", skosXLNS + "hiddenLabel":
		g.labels = append(g.labels, skosLabel{subject, false, o})
	case skosXLNS + "literalForm":
		g.forms[subject] = o
	case rdfNS + "type":
		if kind, _ := strings.CutPrefix(o.value, skosNS); kind == "ConceptScheme" || kind == "Collection" || kind == "OrderedCollection" {
			g.ignored[subject] = true
		}
		return nil
	default: // owl:deprecated, or a thesaurus's own property of that name
		if strings.HasSuffix(predicate, "#deprecated") && (o.value == "true" || o.value == "1") {
			g.ignored[subject] = true
		}
		return nil
	}
	return checkLimits(max(len(g.labels), len(g.forms)), subject, o.value)
}

// collect adds the labels that are in English or in no language. If there are none, it adds all.
func (g *graph) collect(cs *concepts) error {
	for i, l := range g.labels {
		if !l.literal {
			g.labels[i].object = g.forms[l.value]
		}
	}
	labels := slices.DeleteFunc(g.labels, func(l skosLabel) bool { return g.ignored[l.subject] || l.value == "" })
	if len(labels) == 0 {
		return errors.New("it has no concept with a skos:prefLabel")
	}
	byLanguage := map[string][]skosLabel{}
	for _, l := range labels {
		lang := strings.ToLower(l.lang)
		byLanguage[lang] = append(byLanguage[lang], l)
	}
	languages := slices.Sorted(maps.Keys(byLanguage)) // so "en" names a concept before "en-gb" can
	foreign := func(lang string) bool { return lang != "" && lang != "en" && !strings.HasPrefix(lang, "en-") }
	if english := slices.DeleteFunc(slices.Clone(languages), foreign); len(english) > 0 {
		languages = english
	}
	for _, lang := range languages {
		for _, l := range byLanguage[lang] {
			if err := cs.add(l.subject, l.value, l.preferred); err != nil {
				return err
			}
		}
	}
	return nil
}

// resolve makes an IRI absolute, and leaves one that already is as it was written.
func resolve(base, reference string) string {
	if base == "" || strings.Contains(reference, "://") {
		return reference
	}
	b, errBase := url.Parse(base)
	r, err := url.Parse(reference)
	if errBase != nil || err != nil || r.IsAbs() {
		return reference
	}
	b.Fragment = ""
	resolved := b.ResolveReference(r).String()
	if strings.HasSuffix(reference, "#") { // as a prefix often does; net/url drops it
		resolved += "#"
	}
	return resolved
}
