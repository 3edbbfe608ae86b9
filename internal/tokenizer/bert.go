package tokenizer

import (
	"unicode"
	"unicode/utf8"
)

func bertNormalisers(s *step) []normaliser {
	var list []normaliser
	if s.CleanText {
		list = append(list, mapChars(cleanBERT))
	}
	if s.ChineseChars {
		list = append(list, mapChars(spaceChinese))
	}
	if s.StripAccents == nil && s.Lowercase || s.StripAccents != nil && *s.StripAccents {
		list = append(list, unicodeForms["NFD"], mapChars(dropNonspacing))
	}
	if s.Lowercase {
		list = append(list, mapChars(lower))
	}
	return list
}

func cleanBERT(dst []byte, r rune) []byte {
	switch {
	case r == '\t', r == '\n', r == '\r':
		return append(dst, ' ')
	case r == utf8.RuneError, unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co):
		return dst
	case unicode.IsSpace(r):
		return append(dst, ' ')
	default:
		return utf8.AppendRune(dst, r)
	}
}

// bertChinese is the ideographs that Hugging Face's BERT makes words of.
var bertChinese = &unicode.RangeTable{
	R16: []unicode.Range16{{Lo: 0x3400, Hi: 0x4dbf, Stride: 1}, {Lo: 0x4e00, Hi: 0x9fff, Stride: 1}, {Lo: 0xf900, Hi: 0xfaff, Stride: 1}},
	R32: []unicode.Range32{
		{Lo: 0x20000, Hi: 0x2a6df, Stride: 1}, {Lo: 0x2a700, Hi: 0x2b81f, Stride: 1},
		{Lo: 0x2b920, Hi: 0x2ceaf, Stride: 1}, {Lo: 0x2f800, Hi: 0x2fa1f, Stride: 1},
	},
}

func spaceChinese(dst []byte, r rune) []byte {
	if unicode.Is(bertChinese, r) {
		return append(utf8.AppendRune(append(dst, ' '), r), ' ')
	}
	return utf8.AppendRune(dst, r)
}

func dropNonspacing(dst []byte, r rune) []byte {
	if unicode.Is(unicode.Mn, r) {
		return dst
	}
	return utf8.AppendRune(dst, r)
}

func bertClass(r rune) class {
	if unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r) {
		return classAlone
	}
	return spaceOrNot(r)
}
