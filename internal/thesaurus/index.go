package thesaurus

import (
	"slices"
	"strings"
)

// index finds forms by the keys of their words run together, so that spacing does not matter.
// The first two or more words of a longer form are there too, perhaps with no forms of their own.
type index map[string][]form

// form is one way to write a concept.
type form struct {
	concept int32
	words   int16
	tier    tier
	pauses  bool // it has a comma or a bracket between words
	acronym bool // it is one word, in capitals
	plain   bool // it is one word, capitalised as any other
}

// tier orders the forms that are spelt alike. Only those of the first tier that fits a text count.
type tier uint8

const (
	preferred tier = iota
	synonym
	partial // a label without its qualifier
)

// maxAlike is how many concepts may share a form. A word that could be more says too little.
const maxAlike = 3

func indexOf(list []concept) index {
	x := make(index, 2*len(list))
	// Where most labels are in capitals, those mark no acronym.
	capitals := 0
	for _, c := range list {
		if inCapitals(c.label) {
			capitals++
		}
	}
	var words []word
	for i, c := range list {
		add := func(label string, of tier) {
			if 2*capitals > len(list) {
				label = strings.ToLower(label)
			}
			eachSpelling(label, of, func(text string, of tier) {
				words = appendWords(words[:0], text)
				x.add(words, form{concept: int32(i), tier: of})
			})
		}
		add(c.label, preferred)
		for _, label := range c.synonyms {
			add(label, synonym)
		}
	}
	return x
}

// eachSpelling visits a label as it stands and as a paper would write it.
func eachSpelling(label string, of tier, visit func(string, tier)) {
	visit(label, of)
	if strings.Contains(label, ", ") {
		parts := strings.Split(label, ", ")
		if strings.Contains(parts[0], " ") { // "technology assessment" for "Technology Assessment, Biomedical"
			visit(parts[0], partial)
		}
		slices.Reverse(parts) // "acute myeloid leukemia" for "Leukemia, Myeloid, Acute"
		visit(strings.Join(parts, " "), of)
	}
	if at := strings.LastIndex(label, " ("); at > 0 && of != partial && strings.HasSuffix(label, ")") {
		eachSpelling(label[:at], partial, visit) // "mercury" for "Mercury (planet)"
	}
}

func (x index) add(words []word, f form) {
	if !slices.ContainsFunc(words, func(w word) bool { return !w.function && hasLetter(w.written) }) {
		return
	}
	f.words = int16(len(words))
	if w := words[0]; len(words) == 1 {
		f.acronym, f.plain = w.acronym, !w.acronym && w.written != strings.ToLower(w.written) && w.written[1:] == strings.ToLower(w.written[1:])
	}
	var key string
	for i := range words {
		key += words[i].key
		f.pauses = f.pauses || i > 0 && words[i].pause()
		if i == 0 || i == len(words)-1 {
			continue
		}
		if _, known := x[key]; !known {
			x[key] = nil
		}
	}
	if alike := x[key]; len(alike) <= 4*maxAlike && !slices.Contains(alike, f) {
		x[key] = append(alike, f)
	}
}

func hasLetter(s string) bool { return strings.Trim(s, "0123456789") != "" }

// mention is a concept at words from up to to of a text.
type mention struct {
	concept  int32
	from, to int
}

// appendMentions finds every form in a text, in order of their first and then their last word.
func (x index) appendMentions(found []mention, words []word) []mention {
	key := make([]byte, 0, 64)
	for from := range words {
		key = key[:0]
		paused := false
		for to := from; to < len(words) && (to == from || words[to].follows(&words[to-1])); to++ {
			key = append(key, words[to].key...)
			paused = paused || to > from && words[to].pause()
			forms, known := x[string(key)]
			if !known && to > from {
				break
			}
			if len(forms) > 0 {
				found = appendFitting(found, forms, words[from:to+1], paused, from)
			}
		}
	}
	return found
}

func appendFitting(found []mention, forms []form, words []word, paused bool, from int) []mention {
	start := len(found)
	for tier := preferred; tier <= partial && len(found) == start; tier++ {
		for _, f := range forms {
			m := mention{f.concept, from, from + len(words)}
			if f.tier == tier && f.fits(words, paused) && !slices.Contains(found[start:], m) {
				found = append(found, m)
			}
		}
	}
	if len(found)-start > maxAlike {
		return found[:start]
	}
	return found
}

// fits is asked about words that have the form's key.
func (f form) fits(words []word, paused bool) bool {
	first, last := &words[0], &words[len(words)-1]
	switch {
	case paused && !f.pauses:
		return false
	case len(words) != int(f.words): // "data set" is "dataset", but "an ion" is not "anion"
		return !first.function && !last.function && !paused && (!f.acronym || first.acronym)
	case len(words) == 1: // "who" is not "WHO", and "CAT" is not "Cats"
		return !first.function && (first.acronym && !f.plain || !first.acronym && !f.acronym)
	}
	return true
}
