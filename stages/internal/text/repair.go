package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Repair undoes what storage and publishing did to a text: mojibake, entities,
// ligatures, markup, ":::" marks, hard wraps, control characters, split words
// and lost spaces. The result is valid UTF-8 in NFC, on one line, with single
// spaces and trimmed ends. LaTeX is left alone.
func Repair(s string) string { return RepairWithLog(s, nil) }

// RepairWithLog is Repair, and records what it changes.
func RepairWithLog(s string, log *Log) string {
	for range maxRounds {
		before := s
		if s = repairOnce(s, charactersIntact, log); s == before {
			break
		}
	}
	return s
}

// repairOnce leaves out the steps on characters where intact says that they would change nothing.
func repairOnce(s string, intact func(string) bool, log *Log) string {
	wasIntact := intact(s)
	if !wasIntact {
		s = log.Edit(kindEncoding, s, undoMojibake(strings.ToValidUTF8(s, "\ufffd")))
	}
	bare := log.Edit(kindMarkup, s, removeMarkup(s))
	bare = log.Edit(kindEntity, bare, decodeEntities(bare))
	bare = log.Edit(kindMarkup, bare, removeSectionMarks(bare))
	if wasIntact && bare == s || intact(bare) {
		s = log.Edit(kindLineBreak, bare, unwrap(bare))
	} else {
		s = log.Edit(kindCharacter, bare, mendCharacters(bare))
		s = norm.NFC.String(log.Edit(kindLineBreak, s, unwrap(s)))
	}
	return MendWords(squeeze(s), log)
}

// MendWords is the last step of Repair: it joins split words and puts back lost spaces.
func MendWords(s string, log *Log) string {
	s = log.Edit(kindSplitWord, s, joinSplitWords(s))
	if !mayLackSpaces(s) {
		return s
	}
	s = log.Edit(kindGluedLabel, s, separateLabels(s))
	return log.Edit(kindUnspaced, s, separateSentences(s))
}

// squeeze trims s and leaves one space of each run.
func squeeze(s string) string {
	if singleSpaced(s) {
		return s
	}
	out := make([]byte, 0, len(s))
	for word := range strings.SplitSeq(s, " ") {
		if word != "" && len(out) > 0 {
			out = append(out, ' ')
		}
		out = append(out, word...)
	}
	return string(out)
}

// removeSectionMarks drops the ":::" that S2ORC has for a paragraph break, but
// not the operator in R's pkg:::name.
func removeSectionMarks(s string) string {
	e := editor{src: s}
	for i := range positions(s, ':') {
		if at(s, i-1) == ':' {
			continue
		}
		end := skip(s, i, func(c byte) bool { return c == ':' })
		if end-i >= 3 && (!isAlnum(at(s, i-1)) || !isAlnum(at(s, end))) {
			e.replace(i, end, " ")
		}
	}
	return e.result()
}

// mendCharacters replaces what no reader was meant to see. Every line break
// becomes '\n' and every other kind of space ' '.
func mendCharacters(s string) string {
	e := editor{src: s}
	for i, r := range s {
		if ' ' <= r && r <= '~' || r == '\n' || i < e.done {
			continue
		}
		with, changed := mendCharacter(r)
		end := i + utf8.RuneLen(r)
		switch {
		case r == '¬' && isLower(at(s, i-2)) && isLower(at(s, i-1)) && isLower(at(s, end)) && isLower(at(s, end+1)):
			// Word's optional hyphen, as in multi¬modal.
		case !changed:
			continue
		case r == softHyphen && oneOf(at(s, end), "\r\n"):
			end = skip(s, end, isSpace)
		case r == softHyphen && at(s, end) == ' ' && splitAtSoftHyphen(s[skipBack(s, i, isLetter):i], s[end+1:skip(s, end+1, isLower)]):
			end++
		case r < ' ' && with == "" && isDigit(at(s, i-1)) && isDigit(at(s, end)):
			with = " " // a sign that a PDF reader lost: two numbers must not become one
		}
		e.replace(i, end, with)
	}
	return e.result()
}

const softHyphen = '\u00ad'

func mendCharacter(r rune) (with string, changed bool) {
	switch {
	case r == '\r' || r == '\v' || r == '\f' || r == '\u0085' || r == '\u2028' || r == '\u2029':
		return "\n", true
	case unicode.IsSpace(r):
		return " ", true
	case 0x80 <= r && r < 0xa0 && windows1252(byte(r)) != r:
		return string(windows1252(byte(r))), true
	case r == '\u200c' || r == '\u200d': // these joiners are spelling in Persian and Indic scripts
		return "", false
	case unicode.IsControl(r) || unicode.Is(unicode.Cf, r) || r == 0xfffe || r == 0xffff:
		return "", true
	case 'ﬀ' <= r && r <= 'ﬆ':
		return norm.NFKC.String(string(r)), true
	case 0xf020 <= r && r <= 0xf0ff:
		with, changed = symbolFont[r-0xf000]
	}
	return with, changed
}

// symbolFont gives the characters of the Symbol font by their codes. Word
// processors export them as private-use characters from U+F000 up, which is
// how many a microgram lost its prefix.
var symbolFont = func() map[rune]string {
	font := map[rune]string{
		0x2d: "−", 0xa2: "′", 0xa3: "≤", 0xa5: "∞", 0xae: "→", 0xb0: "°", 0xb1: "±",
		0xb3: "≥", 0xb4: "×", 0xb7: "•", 0xb9: "≠", 0xbb: "≈", 0xd7: "⋅",
	}
	for _, r := range " %()+,./0123456789<=>[]" {
		font[r] = string(r)
	}
	for first, letters := range map[rune]string{'A': "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", 'a': "αβχδεφγηιϕκλμνοπθρστυϖωξψζ"} {
		for i, letter := range []rune(letters) {
			font[first+rune(i)] = string(letter)
		}
	}
	return font
}()
