package text

import "strings"

const maxTrailer = 500

var keywordLabels = phrases(`keywords|keyword|key words|key-words|key word|index terms|kata kunci|mots-clés|mots clés|mots-cles|palabras clave|palabras claves|
	palavras-chave|palavras chave|schlüsselwörter|parole chiave|słowa kluczowe|anahtar kelimeler|ключевые слова|关键词`)

// keywordLine returns the start of the list of keywords that ends s, or len(s).
func keywordLine(s string, starts []int) int {
	from := max(0, len(s)-maxTrailer)
	for _, i := range starts {
		if i > from && isKeywordLine(s, i) {
			return i
		}
	}
	for i := range positions(s[from:], 'K') { // after a sentence that lost its full stop
		if i += from; at(s, i+2)|0x20 == 'y' && at(s, i-1) == ' ' && !introducesKeywords[wordBefore(s, i-1)] && isKeywordLine(s, i) &&
			at(s, skip(s, i+prefixIn(s[i:], keywordLabels), isSpace)) == ':' {
			return i
		}
	}
	return len(s)
}

var introducesKeywords = setOf("the following these with using and of search as were MeSH")

func isKeywordLine(s string, i int) bool {
	if c := s[i] | 0x20; c < 0x80 && !oneOf(c, "kimpsa") {
		return false
	}
	n := 0
	for _, label := range keywordLabels {
		if len(label) > n && hasPrefixFold(s[i:], label) {
			n = len(label)
		}
	}
	if n == 0 {
		return false
	}
	list := strings.TrimLeft(s[i+n:], " :.-–—：")
	marks := s[i+n : len(s)-len(list)]
	end := sentenceEnd(list, 0)
	labelled := strings.ContainsAny(marks, ":–—：") || strings.Contains(marks, "- ") ||
		marks != "" && isUpper(at(list, 0)) && strings.ContainsAny(list[:end], ",;·")
	if !labelled || hasVerb(list) {
		return false
	}
	return noticeEnd(list, end) == len(list) || isLower(at(list, skip(list, end, isLetter)-1)) && len(wordBefore(list, end-2)) == 1 // E. coli
}

// publisherLine returns the start of the DOI, journal reference or editor's note that ends s, or len(s).
func publisherLine(s string, starts []int) int {
	from := max(0, len(s)-160)
	if end := s[max(0, len(s)-12):]; skip(end, 0, func(c byte) bool { return !isDigit(c) }) < len(end) || strings.HasSuffix(end, ".org") {
		for i := range afterStops(s[from:]) {
			if i > 0 && isReference(s, from+i) {
				return from + i
			}
		}
	}
	for _, i := range starts {
		if line := strings.TrimLeft(s[i:], "([ "); i > from && prefixIn(line, publisherLineStarts) > 0 && proseWords(line) == 0 && !isDataLabel(s, i) {
			return i
		}
	}
	return len(s)
}

var publisherLineStarts = phrases(`doi:|doi :|doi 10.|https://doi.org/|http://dx.doi.org/|communicated by|epub 20`)

// isDataLabel reports whether the sentence before i only introduces what follows, as "Trial registration." does.
func isDataLabel(s string, i int) bool {
	return strings.Contains(strings.ToLower(s[max(0, i-longestWord):i]), "regist")
}

// isReference reports whether s[i:] is only the paper's own reference, as in "(Stroke. 2010;41:123-129.)".
func isReference(s string, i int) bool {
	line := s[i:]
	name := strings.TrimLeft(line, "( ")
	name = name[:skip(name, 0, func(c byte) bool { return !isDigit(c) })]
	if len(name) < 4 || len(name) > 70 || !isUpper(name[0]) || strings.ContainsAny(name, ":=<>%") || isLetter(name[len(name)-1]) && isUpper(name[len(name)-1]) ||
		strings.Count(line, "(") != strings.Count(line, ")") || strings.Count(line, "[") != strings.Count(line, "]") || startsWithLabel(name, 0) ||
		len(wordBefore(s, skipBack(s, i, isSpace)-1)) == 1 && !isDigit(at(s, i-4)) || strings.HasSuffix(s[:i], "al. ") {
		return false
	}
	return hasYear(line) && hasPages(line) && proseWords(line) == 0 && !strings.ContainsAny(line, "=<>%")
}

// hasPages reports whether s has a volume and a range of pages, as in "41:123-129" and "12(3), 45-50".
func hasPages(s string) bool {
	for i := range len(s) {
		if s[i] != ':' && s[i] != ',' || !isDigit(at(s, i-1)) && !oneOf(at(s, i-1), ")]") {
			continue
		}
		first := skip(s, i+1, func(c byte) bool { return c == ' ' || c == 'S' || c == 'e' })
		end := skip(s, first, isDigit)
		if end > first && (at(s, end) == '-' || strings.HasPrefix(s[end:], "–")) && (s[i] == ':' || !yearAt(s, first)) {
			return true
		}
	}
	return false
}
