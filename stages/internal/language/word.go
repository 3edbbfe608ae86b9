package language

import (
	"unicode"
	"unicode/utf8"
)

// script is an index into scripts.
type script uint8

const (
	latin script = iota
	han
	kana
	cyrillic
	greek
	arabic
	hangul
	thai
	other // scripts that only the trigram library names
	scriptCount
	notLetter = scriptCount
)

var scriptTables = [...]struct {
	table  *unicode.RangeTable
	script script
}{
	{unicode.Latin, latin}, {unicode.Cyrillic, cyrillic}, {unicode.Han, han}, {unicode.Hiragana, kana},
	{unicode.Katakana, kana}, {unicode.Greek, greek}, {unicode.Arabic, arabic}, {unicode.Hangul, hangul}, {unicode.Thai, thai},
}

func scriptOf(r rune) script {
	switch {
	case r < utf8.RuneSelf && isLetter(byte(r)):
		return latin
	case r < utf8.RuneSelf:
		return notLetter
	case 0x4e00 <= r && r <= 0x9fff:
		return han
	case 0xc0 <= r && r <= 0x24f && r != '×' && r != '÷':
		return latin
	case 0x2000 <= r && r <= 0x206f, r == '、', r == '。', r == '，': // punctuation
		return notLetter
	case 0x400 <= r && r <= 0x481:
		return cyrillic
	case !unicode.IsLetter(r) && !unicode.IsMark(r):
		return notLetter
	}
	for _, t := range scriptTables {
		if unicode.Is(t.table, r) {
			return t.script
		}
	}
	if unicode.In(r, unicode.Common, unicode.Inherited) { // µ, ℝ, 𝑥 and loose accents
		return notLetter
	}
	return other
}

// word is a run of letters of one script.
type word struct {
	start, end int
	letters    int
	script     script
	key        uint64 // a hash of the lower-cased letters
}

func extend(key uint64, lower rune) uint64 { return key*1_000_003 + uint64(lower) }

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

// next moves w on to the next word of prose in s, and reports whether there was one.
func (w *word) next(s string) bool {
	for i := w.end; i < len(s); {
		if c := s[i]; c < utf8.RuneSelf && !isLetter(c) {
			i++
			continue
		}
		start, key := i, uint64(0)
		for ; i < len(s) && isLetter(s[i]); i++ {
			key = extend(key, rune(s[i]|0x20))
		}
		w.start, w.end, w.letters, w.script, w.key = start, i, i-start, latin, key
		if i < len(s) && s[i] >= utf8.RuneSelf {
			w.finish(s)
		}
		if i = w.end; w.letters > 0 && w.isProse(s) {
			return true
		}
	}
	return false
}

// finish reads the rest of a word that is not all ASCII, or passes over a sign.
func (w *word) finish(s string) {
	for w.end < len(s) {
		r, size := utf8.DecodeRuneInString(s[w.end:])
		sc := scriptOf(r)
		if w.letters == 0 && sc == notLetter {
			w.end += size
		}
		if sc == notLetter || w.letters > 0 && sc != w.script {
			return
		}
		if sc != han { // it has no case, and no function words to look up
			w.key = extend(w.key, unicode.ToLower(r))
		}
		w.script, w.letters, w.end = sc, w.letters+1, w.end+size
	}
}

// Bytes that, touching a word, make it part of a formula, a command or an address.
var notBefore, notAfter = byteSet(`\/_^@$=.0123456789`), byteSet(`\/_^@$=({0123456789`)

func byteSet(members string) (set [256]bool) {
	for i := range len(members) {
		set[members[i]] = true
	}
	return set
}

// isProse leaves out variables, Greek symbols and the parts of formulae and addresses.
func (w *word) isProse(s string) bool {
	switch w.script {
	case greek:
		return w.letters >= 3
	case latin:
		if w.end-w.start == 1 || w.start > 0 && notBefore[s[w.start-1]] {
			return false
		}
		rest := s[w.end:]
		return rest == "" || !notAfter[rest[0]] && (len(rest) < 2 || rest[0] != ':' || rest[1] != '/')
	}
	return true
}
