package text

import (
	"strings"

	"paperpipe/stages/internal/english"
)

// A hyphenGap is a hyphen and a space between two runs of letters.
type hyphenGap struct {
	hyphen     int
	head, tail string // in lower case
}

// joinSplitWords mends "re- trieval" and "top- ranked", where a line once ended. It leaves
// the open hyphen of "short- and long-form", the signs of "Cl- ions" and "ER- tumours", and a dash.
func joinSplitWords(s string) string {
	var gaps []hyphenGap
	broken := 0
	for i := range positions(s, '-') {
		if at(s, i+1) != ' ' || !isLower(at(s, i-1)) {
			continue
		}
		if g, ok := hyphenGapAt(s, i); ok {
			if gaps = append(gaps, g); g.isOneWord(s) {
				broken++
			}
		}
	}
	e := editor{src: s}
	for _, g := range gaps {
		switch {
		case g.isOneWord(s):
			e.replace(g.hyphen, g.hyphen+2, "")
		case occursNear(s, g.hyphen, g.hyphen, g.head+"-"+g.tail) || isCompound(g.head, g.tail):
			e.replace(g.hyphen+1, g.hyphen+2, "")
		case broken >= 2 && !english.IsWord(g.tail) && at(s, g.hyphen-len(g.head)-1) != '-':
			// A text that is full of broken words has broken the rare ones too.
			e.replace(g.hyphen, g.hyphen+2, "")
		}
	}
	return e.result()
}

func hyphenGapAt(s string, i int) (hyphenGap, bool) {
	head, tail := wordBefore(s, i), wordAt(s, i+2)
	before, end := at(s, i-len(head)-1), i+2+len(tail)
	if len(head) < 2 || len(tail) < 2 || !all(head[1:], isLower) || !all(tail, isLower) ||
		before != 0 && !oneOf(before, ` (["'-/`) || isDigit(at(s, end)) || at(s, end) >= 0xc3 && at(s, end) < 0xe0 {
		return hyphenGap{}, false
	}
	inList := at(s, end) == '-' && oneOf(at(s, end+1), ", ") && (at(s, end+1) == ',' || afterOpenHyphen[wordAt(s, end+2)])
	return hyphenGap{i, strings.ToLower(head), tail}, !afterOpenHyphen[tail] && !inList
}

// isOneWord reports whether the hyphen was the typesetter's.
func (g hyphenGap) isOneWord(s string) bool {
	joined := g.head + g.tail
	switch {
	case occursNear(s, g.hyphen, g.hyphen, g.head+"-"+g.tail):
		return false
	case wordEndings[g.tail] || len(joined) >= 6 && occursNear(s, g.hyphen, g.hyphen, joined):
		return true
	case ions[g.head] && english.IsWord(g.tail):
		return false
	}
	return english.IsWord(joined) && !isCompound(g.head, g.tail)
}

// isCompound reports whether authors write two lower-case words with a hyphen between them.
func isCompound(head, tail string) bool {
	if len(tail) < 3 || !english.IsWord(tail) || wordEndings[tail] {
		return false
	}
	participle := len(tail) >= 5 && strings.HasSuffix(tail, "ed")
	if english.IsWord(head + tail) { // "short-term" may be found without its hyphen, but "shortage" has none
		return compoundHeads[head] && compoundTails[tail]
	}
	plural := strings.HasSuffix(head, "s") && !oneOf(at(head, len(head)-2), "siu") // then the hyphen is a dash before a list
	return compoundHeads[head] || (compoundTails[tail] || participle && !plural) && len(head) >= 4 && english.IsWord(head)
}

// splitAtSoftHyphen reports whether the space after a soft hyphen is inside a word.
func splitAtSoftHyphen(head, tail string) bool {
	return head != "" && tail != "" && (wordEndings[tail] || english.IsWord(head+tail) || !english.IsWord(head) || !english.IsWord(tail))
}

var (
	// afterOpenHyphen are the words that follow a hyphen whose compound is completed later.
	afterOpenHyphen = setOf(`and or nor to but as versus vs than rather through via plus compared relative followed
		not then with without the an in on of for from by at is are was were that which while whereas instead into during
		und oder bis bzw sowie als wie noch zu en och og eller ja et ou`)
	compoundHeads = setOf(`self well non high low long short top cross real large small open full multi semi quasi anti
		state one two three four five six first second third fine coarse wild half`)
	compoundTails = setOf(`specific dependent independent like free aware driven oriented related based scale level term
		time type positive negative sensitive resistant intensive effective efficient friendly making binding containing rich`)
	ions = setOf("cl br")
)
