package text

import (
	"math/bits"
	"strings"
)

// cues say which of Classify's tests a text needs. Nearly every abstract needs none.
type cues struct{ placeholder, withdrawal, site, list, code bool }

// Each text that fails a test has one of its words early on.
var (
	placeholderCues = phrases("abstract|summary|synopsis|description|resum|résum|zusammenfassung|abstrak|available|unavailable")
	withdrawalCues  = phrases("withdr|retract|removed|regrets|above article|following article")
	siteCues        = phrases(`cookie|javascript|your a|your b|your c|your i|your l|your p|your s|you a|you c|you d|you h|you m|you n|you w|
		please|sign in|log in|login|subscri|this site|this web|access denied|skip to`)
	listCues  = phrases("preface|contents:|foreword|chapter 1|1. intro|acknowledgement|acknowledgment")
	cueFilter = newPrefixFilter(5, placeholderCues, withdrawalCues, siteCues, listCues)
)

const (
	cueBytes       = 192 // of a text's start are read
	maxPlaceholder = 500
	maxEmptyValue  = 24 // "N/A" and the like need no cue
)

// padding makes a short text as long as spaceMask and the filter need.
var padding = strings.Repeat("~", 80)

func findCues(s string) (found cues) {
	found.placeholder = len(s) <= maxEmptyValue
	if len(s) < len(padding) {
		s += padding[len(s):]
	}
	words, capitals := 0, 0
	visit := func(i int) {
		words++
		if s[i] <= 'Z' {
			capitals++
		}
		if cueFilter.mayStart(s[i:]) {
			found.placeholder = found.placeholder || len(s) <= maxPlaceholder && prefixIn(s[i:], placeholderCues) > 0
			found.withdrawal = found.withdrawal || prefixIn(s[i:], withdrawalCues) > 0
			found.site = found.site || prefixIn(s[i:], siteCues) > 0
			found.list = found.list || prefixIn(s[i:], listCues) > 0
		}
	}
	visit(skip(s[:4], 0, func(c byte) bool { return c == '[' || c == '(' }))
	for start := 0; start < min(len(s)-9, cueBytes); start += 64 {
		block := min(start, len(s)-65) // the last may overlap the one before
		for spaces := spaceMask(s[block:]) >> (start - block); spaces != 0; spaces &= spaces - 1 {
			visit(start + bits.TrailingZeros64(spaces) + 1)
		}
	}
	head := s[:min(len(s), cueBytes)]
	found.list = found.list || capitals*2 >= words
	found.code = (strings.IndexByte(head, '{') >= 0 || strings.IndexByte(head, ';') >= 0 && strings.Contains(head, ");")) && !hasVerb(head)
	return found
}

// spaceMask has a bit for each space among the first 64 bytes of s.
func spaceMask(s string) (mask uint64) {
	for i := 0; i < 64; i += 8 {
		w := load(s[i:]) ^ ' '*ones
		zeros := ^(w&^highs + 0x7f*ones | w) & highs
		mask |= zeros >> 7 * 0x0102040810204080 >> 56 << i
	}
	return mask
}
