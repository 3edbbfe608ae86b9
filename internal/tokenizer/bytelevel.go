package tokenizer

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Byte-level BPE spells each byte as a visible character: a visible Latin-1
// byte as itself, the others in order from U+0100.
var byteChars, charBytes = func() (chars [256]rune, bytes map[rune]byte) {
	bytes = make(map[rune]byte, len(chars))
	spare := rune(0x100)
	for b := range chars {
		chars[b] = rune(b)
		if b <= ' ' || 0x7f <= b && b <= 0xa0 || b == 0xad {
			chars[b] = spare
			spare++
		}
		bytes[chars[b]] = byte(b)
	}
	return chars, bytes
}()

func spellBytes(dst []byte, word string) []byte {
	for i := range len(word) {
		dst = utf8.AppendRune(dst, byteChars[word[i]])
	}
	return dst
}

var byteLevelClasses = newClassifier(func(r rune) class {
	switch {
	case unicode.IsLetter(r):
		return classLetter
	case unicode.IsNumber(r):
		return classNumber
	default:
		return spaceOrNot(r)
	}
})

var contractions = []string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"}

// byteLevelWordEnd splits as GPT-2's regular expression does. A word is a
// contraction, or a run of letters, of numbers or of other signs with at most
// one space before it, or a run of white space that leaves its last character
// to what follows.
func byteLevelWordEnd(text string) int {
	start := 0
	switch {
	case text[0] == ' ' && len(text) > 1:
		start = 1
	case text[0] == '\'':
		for _, c := range contractions {
			if strings.HasPrefix(text, c) {
				return len(c)
			}
		}
	}
	first, size := byteLevelClasses.at(text, start)
	end := byteLevelClasses.runEnd(text, start+size, first)
	if first == classSpace && end < len(text) {
		if _, last := utf8.DecodeLastRuneInString(text[:end]); last < end {
			return end - last
		}
	}
	return end
}

func decodeBytes(tokens []string) string {
	var text []byte
	for _, token := range tokens {
		start := len(text)
		for _, r := range token {
			b, ok := charBytes[r]
			if !ok { // an added token, which is spelled as it is
				text = append(text[:start], token...)
				break
			}
			text = append(text, b)
		}
	}
	return replaceInvalid(text)
}

// replaceInvalid writes one U+FFFD for each stray byte or unfinished character,
// as Rust and Python do.
func replaceInvalid(text []byte) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			for size < len(text) && !utf8.FullRune(text[:size+1]) {
				size++
			}
		}
		out.WriteRune(r)
		text = text[size:]
	}
	return out.String()
}
