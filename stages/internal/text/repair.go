package text

import (
	"html"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Repair undoes what storage and publishing did to a text: wrong encodings,
// entities, ligatures, markup, ":::" marks, hard wraps and control characters.
// The result is valid UTF-8 in NFC, on one line, with single spaces and
// trimmed ends. LaTeX is left alone.
func Repair(s string) string {
	for range maxRounds {
		before := s
		if s = repairOnce(s, sound); s == before {
			break
		}
	}
	return s
}

// repairOnce leaves out the steps on characters where isSound says that they would change nothing.
func repairOnce(s string, isSound func(string) bool) string {
	spare := isSound(s)
	if !spare {
		s = undoMojibake(toUTF8(s))
	}
	bare := removeSectionMarks(decodeEntities(removeMarkup(s)))
	if spare && bare == s || isSound(bare) {
		return squeeze(unwrap(bare))
	}
	return squeeze(norm.NFC.String(unwrap(mendCharacters(bare))))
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

// decodeEntities decodes character references. Unlike a browser it insists on
// the semicolon, so that "a=1&copy=2" and "x&not y" stay.
func decodeEntities(s string) string {
	e := editor{src: s}
	for i := range positions(s, '&') {
		name := i + 1
		if at(s, name) == '#' {
			name++
		}
		if end := skip(s, name, isAlnum); at(s, end) == ';' {
			if decoded, ok := decodeEntity(s[i : end+1]); ok {
				e.replace(i, end+1, decoded)
			}
		}
	}
	return e.result()
}

func decodeEntity(entity string) (string, bool) {
	if letter, ok := greekEntities[entity]; ok {
		return letter, true
	}
	// A result that still ends in the semicolon decoded only the start of the name.
	decoded := html.UnescapeString(entity)
	return decoded, decoded == ";" || !strings.HasSuffix(decoded, ";")
}

// greekEntities holds the ISO 8879 names, such as &agr;, that HTML lacks and
// older publishers' records use.
var greekEntities = func() map[string]string {
	entities := map[string]string{}
	letters := []rune("αβγδεζηθικλμνξοπρστυφχψω")
	for i, name := range strings.Fields("a b g d e z ee th i k l m n x o p r s t u ph kh ps oh") {
		entities["&"+name+"gr;"] = string(letters[i])
		entities["&"+strings.ToUpper(name)+"gr;"] = string(unicode.ToUpper(letters[i]))
	}
	return entities
}()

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
