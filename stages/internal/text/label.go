package text

import (
	"slices"
	"strings"
)

// The labels of a structured abstract's sections. The ambiguous ones also begin names, such as DesignBuilder.
var (
	plainLabels = phrases(`abstract|summary|background|backgrounds|introduction|objective|objectives|purpose|aims|methods|results|
		findings|conclusion|conclusions|discussion|highlights|methodology|interpretation|significance|limitations|participants|
		background and aim|background and aims|background & aims|background and objective|background and objectives|
		background and purpose|background/aims|background/objectives|aims and objectives|aim of the study|purpose of review|
		materials and methods|material and methods|materials & methods|methods and materials|patients and methods|subjects and methods|
		methods and results|methods and findings|methods and analysis|research design and methods|design and methods|study design|
		study type|experimental design|design/methodology/approach|methodology/principal findings|main outcome measure|main outcome measures|
		outcome measures|data sources|study selection|data extraction|data synthesis|selection criteria|search methods|
		main results|key results|recent findings|principal findings|key findings|results and discussion|results and conclusions|
		case presentation|case report|main text|main body|main conclusions|discussion and conclusion|discussion and conclusions|
		conclusions and relevance|conclusions/significance|clinical relevance|clinical significance|originality/value|
		research limitations/implications|practical implications|social implications|scientific contribution|impact statement|
		trial registration|clinical trial registration|level of evidence|evidence level|ethics and dissemination|key points|graphical abstract`)
	ambiguousLabels = phrases(`aim|method|result|design|setting|settings|context|approach|patients|subjects|intervention|interventions|
		measurements|outcomes|importance|rationale|motivation|availability|implications|funding|assessment|population|hypothesis|
		exposure|exposures|materials|location|goal|goals|impact|registration`)
)

// labelsByStart has the labels that begin with each three letters, the longest first.
var labelsByStart = func() map[[3]byte][]string {
	table := map[[3]byte][]string{}
	labels := slices.Concat(plainLabels, ambiguousLabels)
	slices.SortStableFunc(labels, func(a, b string) int { return len(b) - len(a) })
	for _, label := range labels {
		table[[3]byte([]byte(label))] = append(table[[3]byte([]byte(label))], label)
	}
	return table
}()

func labelsAt(s string, i int) []string {
	if !isUpper(at(s, i)) || !isLetter(at(s, i+2)) {
		return nil
	}
	return labelsByStart[[3]byte{s[i] | 0x20, s[i+1] | 0x20, s[i+2] | 0x20}]
}

// startsWithLabel reports whether a label, as a whole word, is at i.
func startsWithLabel(s string, i int) bool {
	return slices.ContainsFunc(labelsAt(s, i), func(label string) bool {
		return hasPrefixFold(s[i:], label) && !isLetter(at(s, i+len(label)))
	})
}

// A gluedLabel runs into the word at end.
type gluedLabel struct {
	span
	name    string
	certain bool
}

// separateLabels puts back the space in "MethodsWe", "RESULTSThe" and "Results:The".
func separateLabels(s string) string {
	var found []gluedLabel
	several := false
	for i := range afterStops(s) {
		for len(found) == 0 || i >= found[len(found)-1].end { // one label may follow another
			g, ok := gluedLabelAt(s, i)
			if !ok {
				break
			}
			found, i = append(found, g), g.end
			several = several || g.name != found[0].name
		}
	}
	e := editor{src: s}
	for _, g := range found {
		isName := occursNear(s, g.start, g.end, s[g.start:g.end]+wordAt(s, g.end))
		if g.certain || !isName && (several || slices.Contains(plainLabels, g.name) && !isNameBeforeVerb(s, g.end)) {
			e.replace(g.end, g.end, " ")
		}
	}
	return e.result()
}

// isNameBeforeVerb reports whether the word at i is followed as a tool's name is when it is introduced.
func isNameBeforeVerb(s string, i int) bool {
	rest := s[i+len(wordAt(s, i)):]
	return strings.HasPrefix(rest, " is a ") || strings.HasPrefix(rest, " is an ")
}

func gluedLabelAt(s string, i int) (gluedLabel, bool) {
	for _, label := range labelsAt(s, i) {
		if !hasPrefixFold(s[i:], label) {
			continue
		}
		end := i + len(label)
		next := wordAt(s, end)
		g := gluedLabel{span{i, end}, label, sentenceWords[next] && at(s, end+len(next)) == ' '}
		switch {
		case at(s, end) == ':' && isAlnum(at(s, end+1)):
			g.end, g.certain = end+1, true
		case isUpper(s[end-1]): // a label in capitals ends where a capitalised word starts
			if !g.certain && (!isUpper(at(s, end)) || !isLower(at(s, end+1)) || !isLower(at(s, end+2))) {
				continue
			}
		case !isUpper(at(s, end)) && !isDigit(at(s, end)):
			continue
		}
		return g, true
	}
	return gluedLabel{}, false
}
