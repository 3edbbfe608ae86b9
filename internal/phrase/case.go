package phrase

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"paperpipe/internal/phrase/latex"
	"paperpipe/internal/phrase/names"
)

// style says how a field uses capitals.
type style uint8

const (
	prose style = iota
	titleCase
	allCapitals
)

func capitals(s string) int {
	n := 0
	for _, r := range s {
		if unicode.IsUpper(r) {
			n++
		}
	}
	return n
}

// isCapitalised says whether a word's first letter is its only capital.
func isCapitalised(word string) bool {
	r, size := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(r) && capitals(word[size:]) == 0
}

func (d *document) titleStyle() style {
	if shouts(d.text[:d.abstractStart]) {
		return allCapitals
	}
	upper, lower := 0, 0
	for i := range d.abstractToken {
		written := d.written(i)
		switch {
		case d.tokens[i].kind != word || d.opensSentence(i) || d.before(i) == "-" || len(written) == 1:
		case strings.Contains(d.before(i), `\`), d.before(i) == "}": // the rest of a word with a LaTeX accent
		case isCapitalised(written):
			upper++
		case capitals(written) == 0 && !names.FunctionWord(written):
			lower++
		}
	}
	if upper > 2*lower {
		return titleCase
	}
	return prose
}

func (d *document) abstractStyle() style {
	if shouts(d.text[d.abstractStart:]) {
		return allCapitals
	}
	return prose
}

// shouts says whether a field is in capitals, and too long to be an acronym or two.
func shouts(field string) bool {
	return !strings.ContainsFunc(field, func(r rune) bool { return unicode.IsLetter(r) && !unicode.IsUpper(r) }) &&
		capitals(field) > longestAcronym
}

func (d *document) style(i int) style {
	if i < d.abstractToken {
		return d.styles[0]
	}
	return d.styles[1]
}

// opensSentence says whether token i stands where any word might have a capital.
func (d *document) opensSentence(i int) bool {
	return i == 0 || d.tokens[i].gap&(sentenceEnd|colon) != 0
}

// forced says whether the capitals of token i may be due to its place.
func (d *document) forced(i int) bool {
	style := d.style(i)
	return style == allCapitals || (style == titleCase || d.opensSentence(i)) && isCapitalised(d.written(i))
}

// usage is how a paper writes a word where it is free to choose.
type usage struct {
	lower   bool   // it is found in lower case
	written string // a spelling with capitals, if it has one
	alone   bool   // that spelling is not just part of a run of capitalised words
}

func (d *document) usage(stem, folded string) usage {
	var u usage
	compared := 0
	for i := range d.withStem(stem) {
		switch written := d.written(i); {
		case d.forced(i):
		case capitals(written) == 0:
			u.lower = u.lower || sameWord(folded, fold(written))
		case !u.alone && sameWord(folded, fold(written)):
			u.written = written
			u.alone = !isCapitalised(written) || !d.continuesName(i) && !d.continuesName(i+1)
		}
		if compared++; compared == mostCompared {
			break
		}
	}
	return u
}

// continuesName says whether token i and the one before are capitalised words of one name.
func (d *document) continuesName(i int) bool {
	return i > 0 && i < len(d.tokens) && d.tokens[i].gap == 0 && !d.forced(i) &&
		isCapitalised(d.written(i)) && isCapitalised(d.written(i-1))
}

// recase returns the word at token i as it would stand in mid-sentence.
func (d *document) recase(i int, wholePhrase bool) string {
	written := d.written(i)
	if !d.forced(i) {
		return written
	}
	if d.isEpithet(i) {
		return strings.ToLower(written)
	}
	if _, n := latex.Accented(d.text[d.tokens[i].end:]); n > 0 { // in English, next to all such words are names
		return written
	}
	lower, folded := strings.ToLower(written), fold(written)
	if d.tokens[i].inName && (len(written) == 1 || strings.Trim(written, "IVX") == "") || d.isElement(i) { // "vitamin A", "Cr(VI)"
		return written
	}
	if names.FunctionWord(folded) && (len(written) > 1 || wholePhrase || d.opensSentence(i) && d.before(i+1) == " ") {
		return lower
	}
	if !d.wholeWord(i) || utf8.RuneCountInString(strings.TrimRight(written, "+#* ")) == 1 || d.startsName(i) {
		return written
	}
	switch u := d.usage(d.tokens[i].stem, folded); {
	case u.lower:
		return lower
	case u.written != "" && d.style(i) == allCapitals:
		return copyCase(lower, u.written)
	case u.written != "":
		return written
	}
	if known := knownSpelling(lower); known != lower {
		return known
	}
	if d.isGenus(i) {
		return copyCase(lower, "A")
	}
	if d.looksLikeName(i, wholePhrase) {
		return written
	}
	return lower
}

// isElement says whether token i is the symbol in a name such as "Cr(VI)" or "Na+".
func (d *document) isElement(i int) bool {
	t := d.tokens[i]
	return t.end-t.start == 2 && isCapitalised(d.written(i)) && names.Word(d.text, t.start) > 0
}

// isGenus says whether token i opens the name of a species.
func (d *document) isGenus(i int) bool {
	if i+1 == len(d.tokens) || d.before(i+1) != " " || d.tokens[i+1].kind != word {
		return false
	}
	genus, epithet := d.written(i), d.written(i+1)
	for j := range d.withStem(d.tokens[i+1].stem) {
		if d.isEpithet(j) && d.written(j-1) == genus[:1] {
			return true
		}
	}
	return names.IsBinomial(copyCase(strings.ToLower(genus), "A"), strings.ToLower(epithet))
}

// startsName says whether token i opens a sentence of prose with a name such as "New York".
func (d *document) startsName(i int) bool {
	if d.style(i) != prose || !d.continuesName(i+1) || d.tokens[i+1].inName || d.before(i+2) == "-" && len(d.written(i+1)) == 1 { // "Proper J-holomorphic"
		return false
	}
	// "Stringy Jacobi fields" is no name if the paper has "stringy", and "Jacobi" by itself.
	usage := func(i int) usage { return d.usage(d.tokens[i].stem, fold(d.written(i))) }
	return !usage(i).lower || !usage(i+1).alone
}

// looksLikeName is the last resort, for a word that the paper never writes freely.
func (d *document) looksLikeName(i int, wholePhrase bool) bool {
	folded := fold(d.written(i))
	if d.style(i) == allCapitals {
		return !strings.ContainsAny(folded, "aeiouy") && isASCII(folded)
	}
	if slices.ContainsFunc(commonEndings, func(ending string) bool { return strings.HasSuffix(folded, ending) }) {
		return false
	}
	after := d.before(i + 1)
	heading := i == 0 && strings.HasPrefix(after, ":")                                            // "Pregel: A System for ..."
	ordinary := singular(folded) != folded || strings.HasPrefix(d.text[d.tokens[i].end:], " of ") // "Deaths rose", "Uptake of"
	return heading || !isASCII(d.written(i)) || possessive(after) > 0 || wholePhrase && d.style(i) == prose && !ordinary
}

// copyCase gives word the capitals of model, which may differ by a plural.
func copyCase(word, model string) string {
	letters, pattern := []rune(word), []rune(model)
	for i := range min(len(letters), len(pattern)) {
		if unicode.IsUpper(pattern[i]) {
			letters[i] = unicode.ToUpper(letters[i])
		}
	}
	return string(letters)
}

// knownSpelling gives a lower-case word its capitals, if it is a well-known acronym or name.
func knownSpelling(word string) string {
	if known, ok := knownWords[word]; ok {
		return known
	}
	if base, ok := strings.CutSuffix(word, "s"); ok && capitals(knownWords[base]) > 1 {
		return knownWords[base] + "s"
	}
	return word
}
