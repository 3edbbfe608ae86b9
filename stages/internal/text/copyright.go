package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxNotice bounds a copyright or licence statement, which keeps the search linear.
const maxNotice = 1200

// findCopyright returns the first copyright or licence statement near the end of s, or the zero span.
func findCopyright(s string, starts []int) span {
	first := span{len(s), 0}
	try := func(i int) {
		if i > 0 && i < first.start {
			if end := copyrightEnd(s, i); end > 0 {
				first = span{i, end}
			}
		}
	}
	from := max(0, len(s)-endBytes)
	for _, i := range starts {
		try(i)
	}
	signs := 0
	// The sentence before a sign or "Published by" has often lost its full stop.
	for _, sign := range [...]string{"©", "("} {
		for i := range positions(s[from:], sign[len(sign)-1]) {
			if i += from + 1 - len(sign); i >= 0 && (sign != "(" || at(s, i+2) == ')') && signLength(s[i:]) > 0 {
				if signs++; signs <= 8 || len(s)-i < 150 { // a text may mark a product's name again and again
					try(wordsBeforeSign(s, i))
					try(i)
				}
			}
		}
	}
	from = max(0, len(s)-200)
	for _, initial := range [...]byte{'P', 'C', 'E', 'W'} {
		for i := range positions(s[from:], initial) {
			switch i += from; wordAt(s, i) {
			case "Published", "Copyright":
				try(i)
			case "Elsevier", "Wiley":
				if yearAt(s, i-len("2000 ")) && !strings.Contains(s[i:], ")") {
					try(i - len("2000 "))
				}
			}
		}
	}
	if first.end == 0 {
		return span{}
	}
	return first
}

// wordsBeforeSign returns the start of the "Crown Copyright" or bracket that comes before the sign at i.
func wordsBeforeSign(s string, i int) int {
	for _, word := range [...]string{"copyright", "crown"} {
		if before := strings.TrimRight(s[max(0, i-longestWord):i], " :"); hasSuffixFold(before, word) {
			i = max(0, i-longestWord) + len(before) - len(word)
		}
	}
	if oneOf(at(s, i-1), "([") {
		i--
	}
	return i
}

func signLength(s string) int {
	if len(s) >= 3 && s[0] == '(' && s[1]|0x20 == 'c' && s[2] == ')' {
		return 3
	}
	for _, sign := range [...]string{"©", "Ⓒ", "ⓒ"} {
		if strings.HasPrefix(s, sign) {
			return len(sign)
		}
	}
	return 0
}

func yearAt(s string, i int) bool {
	return (at(s, i) == '1' && at(s, i+1) == '9' || at(s, i) == '2' && at(s, i+1) == '0') &&
		isDigit(at(s, i+2)) && isDigit(at(s, i+3)) && !isDigit(at(s, i+4)) && !isDigit(at(s, i-1))
}

func hasYear(s string) bool {
	for i := range len(s) {
		if yearAt(s, i) {
			return true
		}
	}
	return false
}

// A claim is the opening of a copyright line: "Crown Copyright (C) 2010".
type claim struct {
	end                    int
	word, sign, listMarker bool // "Copyright", any sign, and "(c)", which also numbers items
	year                   bool
}

func claimAt(s string, i int) (c claim) {
	if oneOf(at(s, i), "([") && signLength(s[i:]) == 0 {
		i++
	}
	for range 5 {
		switch n := signLength(s[i:]); {
		case n > 0:
			c.sign, c.listMarker, i = true, s[i] == '(', i+n
		case at(s, i)|0x20 != 'c':
			c.end, c.year = i, yearAt(s, i)
			return c
		case hasPrefixFold(s[i:], "crown copyright"):
			c.word, i = true, i+len("crown copyright")
		case hasPrefixFold(s[i:], "copyright") && !isLetter(at(s, i+len("copyright"))):
			c.word, i = true, i+len("copyright")
		default:
			c.end = i
			return c
		}
		i = skip(s, i, func(c byte) bool { return c == ' ' || c == ':' || c == ',' || c == ')' })
	}
	c.end = i
	return c
}

// copyrightEnd returns the end of the copyright or licence statement that starts at i, or 0 if none does.
func copyrightEnd(s string, i int) int {
	c := claimAt(s, i)
	if c.word || c.sign {
		return claimEnd(s, i, c)
	}
	opening := s[c.end:min(len(s), c.end+maxNotice)]
	licence := prefixIn(opening, licenceStarts) > 0
	if !licence && (i == 0 || len(s)-i > maxNotice || !startsImprint(opening)) {
		return 0
	}
	first := opening[:sentenceEnd(opening, 0)]
	if strings.HasSuffix(first, "U.S. ") || strings.HasSuffix(first, "U. ") {
		first = opening[:min(len(opening), len(first)+longestWord)]
	}
	if licence && isLicence(first) && startsSentence(s, i) {
		return noticeEnd(s, i+sentenceEnd(s[i:min(len(s), i+maxNotice)], max(0, len(first)-2)))
	}
	end := noticeEnd(s, i)
	imprint := prefixIn(opening, imprintStarts) > 0 // or else only a year, which can also start a sentence
	if licence || end < len(s) || proseWords(first) > 1 ||
		!imprint && (proseWords(first) > 0 || !containsAny(first, publisherNames) && !isLicence(s[i:])) || !namesPublisher(s[i:]) ||
		!startsSentence(s, i) && !containsAny(first, publisherNames) {
		return 0
	}
	return end
}

// startsImprint reports whether s starts as "Published by Elsevier" does, or as a line does whose sign was garbled: "? 2021 Elsevier".
func startsImprint(s string) bool {
	for i := range min(len(s), 7) {
		if yearAt(s, i) {
			return oneOf(at(s, i+4), " ,.")
		}
		if isLower(s[i]) && s[i] != 'c' {
			break
		}
	}
	return prefixIn(s, imprintStarts) > 0
}

func claimEnd(s string, i int, c claim) int {
	first := s[c.end:sentenceEnd(s[:min(len(s), c.end+maxNotice)], c.end)]
	holder := strings.TrimLeft(first, "0123456789-–,.;: ")
	initial, _ := utf8.DecodeRuneInString(holder)
	end := noticeEnd(s, c.end+len(first))
	named := namesPublisher(s[i:end])
	opens := startsSentence(s, i)

	switch prose := proseWords(first); {
	case c.listMarker && !c.word && !c.year && !isUpper(at(first, 0)) && !opens:
		return 0 // "carbon (C) at"
	case c.listMarker && !c.word && !named && strings.Contains(strings.ToLower(s[max(0, i-endBytes):i]), "(b)"):
		return 0
	case opens && (c.year || c.sign && !c.listMarker) && c.end+len(first) == len(s) && len(first) < 220 && !hasVerb(first) && i > 0:
		return end
	case unicode.IsLower(initial) && (!c.year && !c.sign || !namesPublisher(first) || strings.ContainsAny(holder, "0123456789")) && !strings.HasPrefix(holder, "by ") &&
		(!opens || !c.year || prose > 1):
		return 0 // "carbon (C) 2000 mg", "Copyright law"
	case prose >= 4 && !isLicence(first):
		if c.year && opens {
			return holderEnd(s, c.end, c.end+len(first))
		}
		return 0
	case opens && (c.year || c.sign && (c.word || !c.listMarker)):
		return end
	case opens:
		if named && prose <= 1 || end == len(s) && i > 0 && prose == 0 && (c.word || hasYear(s[i:])) {
			return end
		}
	case c.year && named, c.word && c.sign && end == len(s):
		return end
	case end == len(s) && prose <= 1 && !isLetter(s[i-1]):
		afterName := isUpper(at(wordBefore(s, i-1), 0)) // as in "Excel © 2010."
		if c.year && (holder != "" || !afterName && !c.listMarker) || !c.listMarker && c.sign && strings.Count(holder, " ") >= 2 ||
			containsAny(first, publisherNames) {
			return end
		}
	}
	return 0
}

// holderEnd returns the end of "2017 The Wildlife Society" where a sentence follows with no full stop between, or 0.
func holderEnd(s string, start, limit int) int {
	words := 0
	for i := start; i < limit; i = skip(s, i, func(c byte) bool { return c != ' ' }) + 1 {
		word := wordAt(s, i)
		if words++; words > 2 && isUpper(at(s, i)) && proseWords(s[i:min(limit, i+len(word)+longestWord)]) > 0 &&
			(sentenceWords[word] && isLower(at(s, i+len(word)+1)) || startsWithLabel(s, i)) {
			return i
		}
		if proseWords(word) > 0 {
			break
		}
	}
	return 0
}
