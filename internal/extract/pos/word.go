package pos

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// word is what the model knows of one spelling.
type word struct {
	fixed Tag // or undecided

	// What it says of its neighbours, by its place: as a word, and by its ending.
	twoBefore, twoAfter weights
	before, after       [2]weights

	afterTag [2]afterTag // likewise
	own      [classes]float32
}

func (m *model) neighbour(normal string) word {
	ending := last(normal, 3)
	return word{
		fixed: undecided, twoBefore: m.features["k"+normal], twoAfter: m.features["n"+normal],
		before: [2]weights{m.features["i"+normal], m.features["j"+ending]},
		after:  [2]weights{m.features["l"+normal], m.features["m"+ending]},
	}
}

func (m *model) describe(text string) word {
	if hasOwnRule(text) && text != "-" {
		return word{fixed: askLibrary}
	}
	normal := normalise(text)
	w := m.neighbour(normal)
	if text == "-" { // the commonest of those rules
		w.fixed = none
		return w
	}
	if t, ok := m.unambiguous[text]; ok {
		w.fixed = t
		return w
	}
	w.afterTag = [2]afterTag{m.afterTags["h"+normal], m.afterTags["t"+last(text, 3)]}
	var sums scores
	for _, feature := range [...][2]string{
		{"g", normal}, {"s", shape(text)}, {"o", last(text, 2)}, {"b", last(text, 3)}, {"p", last(text, 4)},
		{"c", first(text, 1)}, {"q", first(text, 2)}, {"r", first(text, 3)},
	} {
		sums.add(m.features[feature[0]+feature[1]])
	}
	w.own = [classes]float32(sums[:])
	return w
}

// normalise returns the form under which the model knows a word.
func normalise(text string) string {
	switch {
	case strings.IndexByte(text, '-') > 0:
		return "!HYPHEN"
	case len(text) == 4 && strings.Trim(text, "0123456789") == "":
		return "!YEAR"
	case '0' <= text[0] && text[0] <= '9':
		return "!DIGITS"
	}
	return strings.ToLower(text)
}

// shape is the model's name for a word's capitals, or for what it has in place of letters.
func shape(text string) string {
	has := func(test func(rune) bool) bool { return strings.ContainsFunc(text, test) }
	switch upper, lower := has(unicode.IsUpper), has(unicode.IsLower); {
	case upper && lower && strings.LastIndexFunc(text, unicode.IsUpper) == 0:
		return "Xx"
	case upper && lower:
		return "xX"
	case upper:
		return "XX"
	case lower:
		return "xx"
	case has(unicode.IsDigit):
		return "d"
	case has(unicode.IsPunct), has(unicode.IsSymbol):
		return "p"
	}
	return "o"
}

func first(text string, characters int) string {
	for at := range text {
		if characters--; characters < 0 {
			return text[:at]
		}
	}
	return text
}

func last(text string, characters int) string {
	rest := text
	for range characters {
		_, size := utf8.DecodeLastRuneInString(rest)
		rest = rest[:len(rest)-size]
	}
	return text[len(rest):]
}
