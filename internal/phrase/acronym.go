package phrase

import (
	"slices"
	"strings"
)

const (
	longestAcronym  = 10  // in bytes
	longestLongForm = 12  // in tokens
	longestKey      = 200 // in bytes; acronyms defined by other acronyms would grow without end
)

// acronyms maps each acronym that the text defines, as written but for a plural
// s, to the key of its long form. The first definition holds.
func (l *lexed) acronyms() map[string]string {
	found := map[string]string{}
	define := func(short string, from, to int) {
		short, key := singularAcronym(short), l.key(from, to, found)
		if found[short] == "" && len(key) <= longestKey {
			found[short] = key
		}
	}
	for i, t := range l.tokens {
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
	return found
}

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

// longForm returns the first token of the words, ending before token end, that
// short abbreviates. Initials are enough; with two capitals, short may also take
// letters from inside the words, as in Schwartz and Hearst's method (2003).
func (l *lexed) longForm(short string, end int) (start int, ok bool) {
	if len(short) > longestAcronym || strings.Contains(short, " ") {
		return 0, false
	}
	letters := strings.Map(keepLetters, fold(singularAcronym(short)))
	if len(letters) < 2 {
		return 0, false
	}
	first := end - 1
	for first > 0 && end-first < min(2*len(letters), len(letters)+5) && l.tokens[first].gap == 0 {
		first--
	}
	words := make([]string, 0, end-first)
	for i := first; i < end; i++ {
		words = append(words, fold(l.written(i)))
	}
	at, ok := matchInitials(letters, words)
	switch plain, plural := strings.CutSuffix(letters, "s"); {
	case !ok && capitals(short) > 1:
		at, ok = matchLetters(letters, words)
	case !ok && plural && len(plain) > 1:
		at, ok = matchInitials(plain, words)
	}
	ok = ok && !functionWords[words[at]] && !functionWords[words[len(words)-1]] && !l.tokens[first+at].glued &&
		!slices.Contains(words[at:], letters)
	return first + at, ok
}

func keepLetters(r rune) rune {
	if isLetter(r) {
		return r
	}
	return -1
}

// matchInitials finds the last words whose initials are the letters. Function
// words may be passed over.
func matchInitials(letters string, words []string) (first int, ok bool) {
	for i, word := range slices.Backward(words) {
		switch last := len(letters) - 1; {
		case strings.HasPrefix(word, letters[last:]):
			if letters = letters[:last]; last == 0 {
				return i, true
			}
		case !functionWords[word]:
			return 0, false
		}
	}
	return 0, false
}

// matchLetters finds the fewest last words that start with the first letter,
// hold the others in order, and give at least one from the last word. One word
// must be long, or it may hold them by chance, as "systems" holds STS.
func matchLetters(letters string, words []string) (first int, ok bool) {
	rest := letters[1:]
	for i, word := range slices.Backward(words) {
		for at := len(word) - 1; at >= 0; at-- {
			if rest != "" && word[at] == rest[len(rest)-1] {
				rest = rest[:len(rest)-1]
			} else if rest == "" && at == 0 && word[0] == letters[0] {
				return i, i < len(words)-1 || len(word) >= 3*len(letters)
			}
		}
		if len(rest) == len(letters)-1 {
			break
		}
	}
	return 0, false
}

// singularAcronym takes the plural s off an acronym such as "SVMs".
func singularAcronym(acronym string) string {
	if base, ok := strings.CutSuffix(acronym, "s"); ok && capitals(base) > 1 {
		return base
	}
	return acronym
}

// spellOut returns the key of the long form of the acronym at token i, and the
// token after the acronym, which is i if there is none.
func (l *lexed) spellOut(i, to int, acronyms map[string]string) (key string, next int) {
	if len(acronyms) == 0 || l.tokens[i].glued {
		return "", i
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
