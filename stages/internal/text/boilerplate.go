package text

import "strings"

// CutBoilerplate removes what a publisher put around a repaired abstract: a heading, links, a
// copyright line, keywords and the like. From the title it removes only LaTeX preambles.
func CutBoilerplate(title, abstract string, log *Log) (cutTitle, cutAbstract string) {
	if cut := cutTeXPreambles(title, log); cut != title {
		title = RepairWithLog(cut, log)
	}
	for range maxRounds {
		cut := cutEnd(cutStart(title, cutTeXPreambles(abstract, log), log), log)
		if cut == abstract {
			break
		}
		abstract = RepairWithLog(cut, log) // a label may now be at the start
	}
	return title, abstract
}

func cutStart(title, s string, log *Log) string {
	for s != "" && (!isLetter(s[0]) || startFilter.mayStart(s)) {
		kind, n := kindHeading, headingLength(title, s)
		if n == 0 {
			kind, n = kindPageText, leadingPageText(s)
		}
		if n == 0 {
			kind, n = kindCopyright, copyrightEnd(s, 0)
		}
		if n == 0 {
			return s
		}
		log.Cut(kind, s[:n])
		s = strings.TrimLeft(s[n:], " ")
	}
	return s
}

var startFilter = newPrefixFilter(4, headings, pageTexts, siteNoticeStarts, licenceStarts, phrases("copyright|crown|english"))

// endBytes is how much of an abstract's end is searched. Some journals put a second summary after the copyright line.
const endBytes = 2500

func cutEnd(s string, log *Log) string {
	for {
		kind, found := findTrailer(s)
		if kind == "" {
			return s
		}
		log.Cut(kind, s[found.start:found.end])
		before, after := strings.TrimRight(s[:found.start], " "), strings.TrimLeft(s[found.end:], " ")
		if s = before; after != "" {
			s += " " + after
		}
	}
}

// findTrailer returns a piece to cut from the end of s or near it, or no kind.
func findTrailer(s string) (kind string, found span) {
	if start := trailingPageText(s); start < len(s) {
		return kindPageText, span{start, len(s)}
	}
	var buffer [16]int
	starts := trailerStarts(buffer[:0], s)
	if found = findCopyright(s, starts); found.end > 0 {
		return kindCopyright, found
	}
	if start := keywordLine(s, starts); start < len(s) {
		return kindKeywords, span{start, len(s)}
	}
	if start := publisherLine(s, starts); start < len(s) {
		return kindPublisher, span{start, len(s)}
	}
	return "", span{}
}

// trailerStarts appends the starts of the sentences near the end of s that may be boilerplate, to judge by their first bytes.
func trailerStarts(starts []int, s string) []int {
	from := max(0, len(s)-endBytes)
	for i := range afterStops(s[from:]) {
		if i == 0 {
			continue
		}
		i += from
		if !isLetter(s[i]) || isDigit(at(s, i+2)) || isDigit(at(s, i+3)) || trailerFilter.mayStart(s[i:]) {
			starts = append(starts, i)
		}
	}
	return starts
}

var trailerFilter = newPrefixFilter(4, licenceStarts, imprintStarts, keywordLabels, publisherLineStarts, phrases("copyright|crown"))
