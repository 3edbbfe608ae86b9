package phrase

import (
	"strings"

	"paperpipe/internal/phrase/names"
)

const (
	longestAcronym  = 10  // in bytes
	longestLongForm = 12  // in tokens
	longestKey      = 200 // in bytes; acronyms defined by other acronyms would grow without end
)

// acronyms maps each acronym that the text defines, as written but for a plural
// s, to the key of its long form. An abbreviated species counts as one.
// The first definition holds.
func (l *lexed) acronyms() map[string]string {
	found, epithets := map[string]string{}, map[string]bool{}
	define := func(short string, from, to int) {
		short, key := names.SingularAcronym(short), l.key(from, to, found)
		if found[short] == "" && len(key) <= longestKey {
			found[short] = key
		}
	}
	for i, t := range l.tokens {
		if l.isEpithet(i) {
			epithets[strings.ToLower(l.written(i))] = true
		}
		if t.gap&bracket == 0 {
			continue
		}
		if start, end, ok := l.definitionAt(i); ok {
			define(l.span(i, end), start, i)
		} else if end, ok := l.bracketed(i, longestLongForm); ok {
			// The other way round: "SVM (support vector machine)".
			short := l.written(i - 1)
			if start, ok := l.longForm(short, end); ok && start == i && !l.tokens[i-1].glued && capitals(short) > 1 {
				define(short, i, end)
			}
		}
	}
	for i := 1; i < len(l.tokens) && len(epithets) > 0; i++ {
		if genus := l.written(i - 1); epithets[strings.ToLower(l.written(i))] && l.before(i) == " " && len(genus) > 2 && isCapitalised(genus) {
			define(genus[:1]+". "+strings.ToLower(l.written(i)), i-1, i+1)
		}
	}
	return found
}

// isEpithet says whether token i is the "coli" of "E. coli".
func (l *lexed) isEpithet(i int) bool { return l.tokens[i].inName && l.before(i) == ". " }

// span returns the text of tokens from up to to.
func (l *lexed) span(from, to int) string { return l.text[l.tokens[from].start:l.tokens[to-1].end] }

// definitionAt looks for "long form (acronym)" with the acronym at token i. It
// returns the first token of the long form, and the token after the acronym.
func (l *lexed) definitionAt(i int) (start, end int, ok bool) {
	if end, ok = l.bracketed(i, longestAcronym); ok {
		start, ok = l.longForm(l.span(i, end), i)
	}
	return start, end, ok
}

// bracketed returns the end of a run of at most limit tokens that a round
// bracket opens at token i, and a bracket or a pause closes.
func (l *lexed) bracketed(i, limit int) (end int, ok bool) {
	if l.tokens[i].gap != bracket || !strings.Contains(l.before(i), "(") {
		return 0, false
	}
	for end = i + 1; end-i <= limit; end++ {
		if end == len(l.tokens) || l.tokens[end].gap != 0 {
			return end, strings.ContainsAny(l.before(end), "),;")
		}
	}
	return 0, false
}

// longForm returns the first token of the words, ending before token end, that short abbreviates.
func (l *lexed) longForm(short string, end int) (start int, ok bool) {
	if len(short) > longestAcronym || strings.Contains(short, " ") {
		return 0, false
	}
	first := end - 1
	for first > 0 && end-first < len(short)+5 && l.tokens[first].gap == 0 {
		first--
	}
	words := make([]string, 0, end-first)
	for i := first; i < end; i++ {
		words = append(words, fold(l.written(i)))
	}
	at, ok := names.LongForm(short, words)
	return first + at, ok && !l.tokens[first+at].glued
}

// spellOut returns the key of the long form of the acronym at token i, and the
// token after the acronym, which is i if there is none.
func (l *lexed) spellOut(i, to int, acronyms map[string]string) (key string, next int) {
	if len(acronyms) == 0 || l.tokens[i].glued {
		return "", i
	}
	if i+1 < to && l.isEpithet(i+1) && acronyms[l.span(i, i+2)] != "" {
		return acronyms[l.span(i, i+2)], i + 2
	}
	for end := min(to, i+longestAcronym); end > i; end-- {
		short := l.span(i, end)
		if len(short) > longestAcronym || end < to && l.tokens[end].glued {
			continue
		}
		for _, form := range [...]string{short, strings.TrimSuffix(short, "s"), short + "s"} {
			if key := acronyms[form]; key != "" {
				return key, end
			}
		}
	}
	return "", i
}
