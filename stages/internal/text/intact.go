package text

import (
	"sync/atomic"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// charactersIntact reports, in one pass, that s is UTF-8 in NFC with no mojibake and no
// character to mend. It says no to some such texts too. Line feeds may be there.
func charactersIntact(s string) bool {
	if printable(s) {
		return true
	}
	for i := 0; i < len(s); {
		if c := s[i]; c < utf8.RuneSelf {
			if c == 0x7f || c < ' ' && c != '\n' {
				return false
			}
			i += 1 + printableEnd(s[i+1:])
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if !isInert(r) {
			return false
		}
		// Before ASCII, only one character can be all that is left of a garble.
		if r <= 0xff && (r == 'Ã' || at(s, i+size) >= utf8.RuneSelf) {
			if _, garbled := garbleAt(s, i, r); garbled {
				return false
			}
		}
		i += size
	}
	return true
}

// inertPages has a bit for each character, and is filled as characters are met.
var inertPages [(utf8.MaxRune + 1) / 256]atomic.Pointer[[4]uint64]

// isInert reports whether mending and normalising leave r alone, whichever inert characters it stands between.
func isInert(r rune) bool {
	page := inertPages[r/256].Load()
	if page == nil {
		page = inertPage(r / 256)
	}
	return page[uint8(r)/64]>>(uint8(r)%64)&1 != 0
}

func inertPage(number rune) *[4]uint64 {
	page := new([4]uint64)
	for i := range rune(256) {
		r := number*256 + i
		_, mended := mendCharacter(r)
		// NFC counts as a combining mark whatever NFKC makes one of, when it limits their runs.
		if s := string(r); !mended && r != '¬' && s != "\ufffd" && norm.NFC.IsNormalString(s) &&
			norm.NFC.PropertiesString(s).BoundaryBefore() && norm.NFKC.PropertiesString(norm.NFKD.String(s)).BoundaryBefore() {
			page[i/64] |= 1 << (i % 64)
		}
	}
	inertPages[number].Store(page)
	return page
}
