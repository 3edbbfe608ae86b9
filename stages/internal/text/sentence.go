package text

import (
	"iter"
	"strings"

	"paperpipe/stages/internal/english"
)

// sentenceWords begin sentences, and are never the second half of a dotted name.
var sentenceWords = setOf(`A An The This These That Those There We Our It Its They Their In On At To For From With By Of As
	If When While Although Though However Thus Therefore Moreover Furthermore Finally First Second Then Here Hence Also Both
	Each All Most Many Some Such Several Among After During Despite Based Using Given Since But Yet One Two Three Overall Additionally`)

// afterStops yields 0, and the place after each full stop and its space.
func afterStops(s string) iter.Seq[int] {
	return func(yield func(int) bool) {
		if !yield(0) {
			return
		}
		for i := range positions(s, '.') {
			if i++; at(s, i) == ')' || at(s, i) == '"' || at(s, i) == ']' {
				i++
			}
			if at(s, i) == ' ' {
				i++
			}
			if i < len(s) && !yield(i) {
				return
			}
		}
	}
}

// startsSentence reports whether i is at the start of s or after the end of a sentence.
func startsSentence(s string, i int) bool {
	before := strings.TrimRight(s[max(0, i-8):i], ` )]"'”’`)
	return i == 0 || oneOf(at(before, len(before)-1), ".!?") || strings.HasSuffix(before, "。")
}

// sentenceEnd returns where the sentence after the one at i starts, or len(s).
func sentenceEnd(s string, i int) int {
	for ; i < len(s); i++ {
		if c := s[i]; c != '.' && c != '?' && c != '!' {
			continue
		}
		next := skip(s, i+1, func(c byte) bool { return c == ')' || c == ']' || c == '"' })
		if at(s, next) == ' ' && !isLower(at(s, next+1)) {
			return next + 1
		}
		if isUpper(at(s, next)) && (isLower(at(s, next+1)) || isLower(at(s, i-1)) || at(s, i-1) == ')') {
			return next
		}
	}
	return len(s)
}

// mayLackSpaces is false for a text in which separateLabels and separateSentences would find nothing.
func mayLackSpaces(s string) bool {
	for i := range afterStops(s) {
		if !isUpper(at(s, i)) {
			continue
		}
		if at(s, i-1) == '.' {
			return true
		}
		if labelFilter.mayStart(s[i:]) {
			if _, glued := gluedLabelAt(s, i); glued {
				return true
			}
		}
	}
	return false
}

var labelFilter = newPrefixFilter(3, plainLabels, ambiguousLabels)

// separateSentences puts back the space in "recognition.Acoustic". A stop between two words in
// lower case is as often in a name, such as robots.txt, so it needs a text that has lost other spaces.
func separateSentences(s string) string {
	lost := false
	for i := range positions(s, '.') {
		if lost = isUpper(at(s, i+1)) && endsBeforeCapital(s, i); lost {
			break
		}
	}
	if !lost {
		return s
	}
	e := editor{src: s}
	for i := range positions(s, '.') {
		if isUpper(at(s, i+1)) && endsBeforeCapital(s, i) || isLower(at(s, i+1)) && endsBeforeLowerCase(s, i) {
			e.replace(i+1, i+1, " ")
		}
	}
	return e.result()
}

func endsBeforeCapital(s string, stop int) bool {
	head, tail := wordBefore(s, stop), wordAt(s, stop+1)
	end := stop + 1 + len(tail)
	last := at(s, stop-1)
	if !isAlnum(last) && !oneOf(last, `)]%"`) && last < 0x80 || inAddressOrCode(s, stop) {
		return false
	}
	if len(head) == 1 && !isDigit(at(s, stop-2)) && (len(tail) == 1 || at(s, stop-2) == '.' && len(tail) == 2) { // U.S.A
		return false
	}
	if sentenceWords[tail] && oneOf(at(s, end), " ,") && (tail != "A" || !isDigit(last) && !isUpper(last)) ||
		len(head) != 1 && startsWithLabel(s, stop+1) && (len(tail) > 6 || oneOf(at(s, end), ":/") || at(s, end) == ' ' && isUpper(at(s, end+1))) {
		return true
	}
	capitalised := len(tail) >= 2 && all(tail[1:], isLower)
	if len(tail) < 2 || !capitalised && !all(strings.TrimSuffix(tail, "s"), isUpper) || !oneOf(at(s, end), " ,-:") {
		return false
	}
	return (last == ')' && capitalised && len(tail) >= 3 || isPlainWord(s, stop, head) && !occursNear(s, stop-len(head), end, s[stop-len(head):end])) &&
		!nameEndings[strings.ToLower(tail)]
}

func endsBeforeLowerCase(s string, stop int) bool {
	head, tail := wordBefore(s, stop), wordAt(s, stop+1)
	end := stop + 1 + len(tail)
	return len(head) >= 4 && isPlainWord(s, stop, head) && at(s, end) == ' ' && !nameEndings[tail] && !inAddressOrCode(s, stop) &&
		(len(tail) >= 4 && english.IsWord(tail) || tail == "we" || tail == "the") && !occursNear(s, stop-len(head), end, head+"."+tail)
}

// isPlainWord reports whether the word that ends at end is ordinary English in lower case.
func isPlainWord(s string, end int, word string) bool {
	return len(word) >= 3 && all(word, isLower) && oneOf(at(s, end-len(word)-1), " -/") && !packageNames[word] &&
		(len(word) >= 8 || english.IsWord(word))
}

// inAddressOrCode reports whether the stop is in a URL, an e-mail address or a formula.
func inAddressOrCode(s string, stop int) bool {
	inToken := func(c byte) bool { return c != ' ' }
	before, after := s[max(0, stop-maxHost):stop], s[stop:min(len(s), stop+maxHost)]
	before, after = before[skipBack(before, len(before), inToken):], after[:skip(after, 0, inToken)]
	return strings.ContainsAny(before, `@\{_$`) || strings.Contains(before, "://") || strings.Contains(before, "www.") ||
		strings.Count(before, "/") > 0 && strings.Contains(before, ".") && !strings.ContainsAny(before, "0123456789") ||
		strings.ContainsAny(after, "@$") || strings.Contains(after, "＠")
}

var (
	// nameEndings follow a dot in the names of sites, files and libraries.
	nameEndings  = setOf(`com org net edu gov info io js py txt pdf html xml json csv exe zip cloud online site tech wiki`)
	packageNames = setOf("torch java android ado asp node")
)
