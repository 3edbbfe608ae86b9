package text

import (
	"slices"
	"strings"
)

// pageTexts are the links and image placeholders of publishers' pages.
var pageTexts = phrases(`download : download|download: download|download high-res image|download full-size image|download full size image|
	download high-resolution image|download high-quality image|download as powerpoint slide|download powerpoint|download figure|
	download full-text pdf|download full text|download full-text|download pdf|download article|download citation|download the pdf|
	high-res image|full-size image|figure options|open in new tab|open image in new window|view full-text|view full text|view large image|view pdf|
	click to increase image size|click to decrease image size|display omitted|skip to main content|full text pdf|
	[graphics]|[figure not available: see fulltext.]|[mediaobject not available: see fulltext.]|[figure: see text]|
	(figure presented.)|(figure presented)|[figure presented]|(graph presented.)|(graph presented)|[display omitted]|[image omitted]`)

// Links that only ever close a text, and headings whose picture or list is gone.
var closingTexts = slices.Concat(pageTexts, phrases(`download :|download:|read more|show more|show less|graphical abstract|graphic abstract|
	video abstract|keywords|key words`))

// leadingPageText returns the length of a link or a site's notice that starts s, or 0.
func leadingPageText(s string) int {
	if n := prefixIn(s, pageTexts); n > 0 {
		if hasSuffixFold(s[:n], " download") && prefixIn(s[n-len("download"):], pageTexts) > 0 {
			return n - len("download")
		}
		n += fileSizeLength(s[n:])
		if n = skip(s, n, func(c byte) bool { return oneOf(c, " .:|") }); !isLower(at(s, n)) || prefixIn(s[n:], pageTexts) > 0 {
			return n
		}
	}
	if prefixIn(s, siteNoticeStarts) == 0 {
		return 0
	}
	n := sentenceEnd(s, 0)
	for n < len(s) && isSiteSentence(s[n:sentenceEnd(s, n)]) {
		n = sentenceEnd(s, n)
	}
	if len(s)-n < n { // Classify rejects a text that is mostly this
		return 0
	}
	return n
}

var siteNoticeStarts = phrases(`this site uses cookies|this website uses cookies|our website uses cookies|our site uses cookies|
	please enable javascript|javascript is disabled|javascript is currently disabled`)

// fileSizeLength returns the length of " (210KB)" at the start of s, or 0.
func fileSizeLength(s string) int {
	open := skip(s, 0, isSpace)
	n := strings.IndexByte(s[:min(len(s), 16)], ')')
	if at(s, open) != '(' || n < 0 || !isDigit(at(s, open+1)) || !oneOf(s[n-1], "BbK") {
		return 0
	}
	return n + 1
}

// closingTextsByEnd has closingTexts by their last two bytes in lower case.
var closingTextsByEnd = func() map[[2]byte][]string {
	table := map[[2]byte][]string{}
	for _, p := range closingTexts {
		p = strings.TrimRight(p, " :")
		key := [2]byte{p[len(p)-2] | 0x20, p[len(p)-1] | 0x20}
		table[key] = append(table[key], p)
	}
	return table
}()

// trailingPageText returns the start of a link or an image's placeholder that ends s, or len(s).
func trailingPageText(s string) int {
	// Wiley's graphical abstract leaves its alternative text.
	if rest, ok := strings.CutSuffix(s, ".image"); ok && isLower(at(rest, len(rest)-1)) {
		return len(rest) + 1
	}
	end := skipBack(s, len(s), func(c byte) bool { return c == ' ' || c == '.' || c == ':' })
	if at(s, end-1) == ')' {
		if open := strings.LastIndexByte(s[max(0, end-14):end], '(') + max(0, end-14); open > 0 && fileSizeLength(s[open:]) == end-open {
			end = skipBack(s, open, isSpace)
		}
	}
	for _, p := range closingTextsByEnd[[2]byte{at(s, end-2) | 0x20, at(s, end-1) | 0x20}] {
		start := end - len(p)
		if start <= 0 || !hasSuffixFold(s[:end], p) || isLower(s[start]) {
			continue
		}
		if !isLetter(s[start]) || startsSentence(s, start) || hasPrefixFold(p, "download") && oneOf(at(s, skipBack(s, start, isSpace)-1), ":)") ||
			s[start] == 'D' && isLower(s[start-1]) {
			return start
		}
	}
	return len(s)
}
