package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// windows1252 decodes a byte, and the five that have no character as Latin-1 does.
func windows1252(c byte) rune {
	if r := charmap.Windows1252.DecodeByte(c); r != utf8.RuneError {
		return r
	}
	return rune(c)
}

// garble is a run of characters that spells the UTF-8 bytes of one character
// when it is encoded as Windows-1252 or Latin-1.
type garble struct {
	start, end int
	meant      rune
	sure       bool
}

// undoMojibake mends UTF-8 that was once read as Windows-1252 or Latin-1.
// Honest text such as "5 Å²" or "CAFÉ”" has the same form, so an ambiguous run
// is mended only where sure ones outnumber the intact characters.
func undoMojibake(s string) string {
	var found []garble
	balance, end := 0, 0
	for i, r := range s {
		if r < utf8.RuneSelf || i < end {
			continue
		}
		g, ok := garbleAt(s, i, r)
		if !ok {
			balance--
			continue
		}
		if len(found) > 0 && end == i && r >= 'Ð' && r != '×' { // a word of another script
			g.sure, found[len(found)-1].sure = true, true
		}
		if g.sure {
			balance++
		}
		found, end = append(found, g), g.end
	}
	e := editor{src: s}
	for _, g := range found {
		if g.sure || balance > 0 {
			e.replace(g.start, g.end, string(g.meant))
		}
	}
	return e.result()
}

// lossyGarbles lost a byte on the way, and are still plain to see.
var lossyGarbles = []struct {
	seen  string
	meant rune
}{{"â€\ufffd", '”'}, {"â\ufffd¤", '≤'}, {"â\ufffd¥", '≥'}}

func garbleAt(s string, start int, lead rune) (garble, bool) {
	if lead < 0xc2 || lead > 0xf4 {
		return garble{}, false
	}
	encoded := [utf8.UTFMax]byte{byte(lead)}
	n, end, control := 1, start+2, false
	for !utf8.FullRune(encoded[:n]) {
		r, size := utf8.DecodeRuneInString(s[end:])
		c, ok := charmap.Windows1252.EncodeRune(r)
		if 0x80 <= r && r < 0xa0 {
			c, ok, control = byte(r), true, true
		}
		if !ok || utf8.RuneStart(c) {
			return lossyGarbleAt(s, start, end)
		}
		encoded[n] = c
		n, end = n+1, end+size
	}
	meant, size := utf8.DecodeRune(encoded[:n])
	if size != n {
		return garble{}, false
	}
	g := garble{start: start, end: end, meant: meant}
	g.sure = control && (lead < 'Æ' || n > 2) || g.unmistakable(s, lead)
	return g, true
}

// lossyGarbleAt is for a run that broke off at end.
func lossyGarbleAt(s string, start, end int) (garble, bool) {
	for _, lossy := range lossyGarbles {
		if strings.HasPrefix(s[start:], lossy.seen) {
			return garble{start, start + len(lossy.seen), lossy.meant, true}, true
		}
	}
	switch seen := s[start:end]; {
	case seen == "â€":
		return garble{start, end, '”', true}, true
	case seen == "Ã" && at(s, end) == ' ' && !isUpper(at(s, start-1)): // its no-break space became a plain one
		return garble{start, end, 'à', isLower(at(s, start-1))}, true
	}
	return garble{}, false
}

// unmistakable reports whether no writer would have typed the run.
func (g garble) unmistakable(s string, lead rune) bool {
	before, after := at(s, g.start-1), at(s, g.end)
	last, _ := utf8.DecodeLastRuneInString(s[:g.end])
	closing := strings.ContainsRune("”’»›…–—®™\u00a0", last)
	switch lead {
	case 'Â', 'Î', 'Ï', 'â', 'ï', 'ð':
		return true
	case 'Ã':
		previous, _ := utf8.DecodeLastRuneInString(s[:g.start])
		return !closing || previous != 'Ç' && !isUpper(before) || isLetter(after)
	case 'Ä', 'Å':
		return isLower(before) || isLower(after) && !closing && !unicode.IsNumber(last)
	}
	return unicode.IsUpper(lead) && isLower(before) && !closing
}
