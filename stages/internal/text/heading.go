package text

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	// A longer heading comes before one that starts it.
	headings = phrases(`abstracts|abstract|a b s t r a c t|abstrack|abstrak|abstrac|summary form only given, as follows|summary form only given|
		summary|s u m m a r y|synopsis|unlabelled|unlabeled|unassigned|graphical abstract|graphic abstract|structured abstract|
		extended abstract|english abstract|author summary|executive summary|in lieu of an abstract, here is a brief excerpt of the content|
		resumen|resumo|résumé|riassunto|zusammenfassung|samenvatting|streszczenie|özet|аннотация|摘要`)

	// In these terms and labels the first word is no heading.
	headingLookalikes = phrases(`abstract meaning representation|abstract syntax|abstract state machine|abstract data type|abstract interpretation (|
		abstract interpretation is|abstract argumentation|abstract dialectical|abstract categorial|abstract expressionis|abstract window|
		abstract wikipedia|abstract machines|abstract algebra is|abstract art is|abstract elementary class|abstract wiener|abstract cauchy|
		summary of|summary and|summary statement|summary answer|summary statistics|summary background data|summary care record|synopsis of|abstract of`)
)

// headingLength returns the length of the heading that starts s, with its punctuation, or 0.
func headingLength(title, s string) int {
	if rest, ok := strings.CutPrefix(s, "English"); ok && sentenceWords[wordAt(rest, 0)] { // Dialnet's tag for the language
		return len("English")
	}
	start := 0
	if oneOf(at(s, 0), "[(") {
		start = 1
	} else if strings.HasPrefix(s, "【") {
		start = len("【")
	}
	n := prefixIn(s[start:], headings)
	if n == 0 {
		return 0
	}
	end := start + n
	rest := strings.TrimLeft(s[end:], " :.-–—：】])")
	marks := strings.TrimSpace(s[end : len(s)-len(rest)])
	next, _ := utf8.DecodeRuneInString(rest)
	word := rest[:skip(rest, 0, isAlnum)]
	lowerCase := unicode.IsLower(next) && !unicode.Is(unicode.Greek, next) && all(word, isLower)
	switch {
	case start > 0 && !strings.ContainsAny(marks, "])】"):
		return 0
	case rest == "":
		return len(s)
	case isDigit(rest[0]) && oneOf(s[len(s)-len(rest)-1], "-.") && s[len(s)-len(rest)-2] == ' ': // the number's own sign or point
		return len(s) - len(rest) - 1
	case s[end:len(s)-len(rest)] == "-": // "Abstract-The", but not "Abstract-level"
		if lowerCase || !sentenceWords[word] && continuesName(title, s, end+1+len(word)) {
			return 0
		}
	case marks != "":
	case s[end] != ' ', lowerCase && !all(s[:end], isUpper), strings.EqualFold(s[:end], "abstracts"):
		return 0
	case prefixIn(s, headingLookalikes) > 0, !sentenceWords[word] && continuesName(title, s, end+1+len(word)):
		return 0
	}
	return len(s) - len(rest)
}

// continuesName reports whether s[:end], a heading and one more word, begins a term of the
// paper: it is used again, or an acronym that starts with the heading's letter is given for it.
func continuesName(title, s string, end int) bool {
	near := s[end:min(len(s), end+nearby)]
	name := strings.ToLower(s[:end])
	if strings.Contains(strings.ToLower(title), name) && !isDigit(s[end-1]) {
		return true
	}
	if i := strings.Index(strings.ToLower(near), name); i > 0 && near[min(i, len(near))-1] == ' ' && isAlnum(s[end-1]) && !startsWithLabel(s, skipBack(s, end, isAlnum)) {
		return true
	}
	term, rest, ok := strings.Cut(s[:min(len(s), 2*longestWord)], " (")
	words := strings.Fields(term)
	acronym := strings.TrimSuffix(wordAt(rest, 0), "s")
	return ok && len(acronym) == len(words) && slices.EqualFunc(words, []byte(acronym), func(w string, c byte) bool { return w[0]&^0x20 == c })
}
