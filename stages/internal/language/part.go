package language

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	leastPartWords = 12 // in the part that is kept
	leastRestWords = 8  // in a part that is cut
)

// Part returns the range of an abstract that is in the wanted language, where another
// language comes before it or after it. In any other case it returns the whole.
func Part(abstract, want string) (start, end int) {
	// Take the run of sentences in which the wanted language has the greatest lead.
	best, sum, from, against := 0, 0, 0, false
	for i, j := range sentences(abstract) {
		var t tally
		t.add(abstract[i:j])
		lead := t.lead(want)
		against = against || lead < 0
		if sum <= 0 {
			sum, from = 0, i
		}
		if sum += lead; sum > best {
			best, start, end = sum, from, j
		}
	}
	if !against || best < 2 {
		return 0, len(abstract)
	}
	start, end = widen(abstract, want, start, end)
	if !isOtherLanguage(abstract[:start], want) {
		start = 0
	}
	if !isOtherLanguage(abstract[end:], want) {
		end = len(abstract)
	}
	var kept tally
	if kept.add(abstract[start:end]); kept.words() < leastPartWords || (end-start)*8 < len(abstract) {
		return 0, len(abstract) // a quotation or a translated title
	}
	return start, end
}

// widen adds the neighbouring sentences that have too few function words to count, and are in the wanted language.
func widen(s, want string, start, end int) (int, int) {
	belongs := func(sentence string) bool {
		var t tally
		t.add(sentence)
		return t.lead(want) >= 0 && (t.words() == 0 || Detect("", sentence).Code == want)
	}
	var starts []int
	for i, j := range sentences(s) {
		if j <= start {
			starts = append(starts, i)
		} else if i == end && belongs(s[i:j]) {
			end = j
		}
	}
	for _, i := range slices.Backward(starts) {
		if !belongs(s[i:start]) {
			break
		}
		start = i
	}
	return start, end
}

// isOtherLanguage reports whether s is prose of another language, and not a quotation or a list of names.
func isOtherLanguage(s, want string) bool {
	var t tally
	t.add(s)
	first, _ := utf8.DecodeRuneInString(strings.TrimSpace(s))
	if t.words() < leastRestWords || t.lead(want) > -2 || strings.ContainsRune(`"“«„'‘`, first) {
		return false
	}
	return (t.script() != latin || hasVariedFunctionWords(s, want)) && Detect("", s).Code != want
}

// hasVariedFunctionWords tells prose from "per edge per second" and a list of "et al.": it has three different ones.
func hasVariedFunctionWords(s, want string) bool {
	var seen []uint64
	for w := (word{}); len(seen) < 3 && w.next(s); {
		lanes := functionWords.find(w.key)
		if (lanes.get(foreignLane) > 0 || want != english && lanes.get(0) > 0) && !slices.Contains(seen, w.key) {
			seen = append(seen, w.key)
		}
	}
	return len(seen) == 3
}

// partHeadings start a part even where the one before ended without a full stop.
var partHeadings = []string{"Abstract", "ABSTRACT", "Abstrak", "ABSTRAK", "Resumen", "RESUMEN", "Resumo", "RESUMO", "Résumé", "RÉSUMÉ", "Zusammenfassung"}

// sentences yields the start and end of each sentence of s, so that together they cover it.
func sentences(s string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		start := 0
		for i := 1; i < len(s); i++ {
			if c := s[i]; (c >= 'A' && c <= 'Z' || c >= 0xc0 || c == '"' && s[i-1] == ' ') && startsSentence(s, i) || s[i-1] == ' ' && startsWithLanguageTag(s[i:]) {
				if !yield(start, i) {
					return
				}
				start = i
			}
		}
		yield(start, len(s))
	}
}

// startsWithLanguageTag reports whether s starts as each part does in Dialnet's records: "portuguesEste estudo".
func startsWithLanguageTag(s string) bool {
	for _, tag := range [...]string{"espanol", "español", "portugues", "português", "francais", "français", "catala", "català", "galego", "italiano"} { //nolint:misspell // in their own languages
		if rest, ok := strings.CutPrefix(s, tag); ok && startsWithCapital(rest) {
			return true
		}
	}
	return false
}

func startsSentence(s string, i int) bool {
	if s[i-1] == '"' && i > 1 && s[i-2] == ' ' {
		return false // it started at the quotation mark
	}
	end := i
	for end > 0 && i-end < 4 && strings.IndexByte(` )"/-`, s[end-1]) >= 0 {
		end--
	}
	if end > 2 && strings.IndexByte(".?!", s[end-1]) >= 0 {
		first, _ := utf8.DecodeRuneInString(s[i:])
		return !unicode.IsLower(first) && s[end-3] != ' ' && s[end-3] != '.' // not after an initial
	}
	return strings.HasSuffix(s[:end], "。") ||
		s[i-1] == ' ' && slices.ContainsFunc(partHeadings, func(h string) bool { return strings.HasPrefix(s[i:], h) })
}
