package tokenizer

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A normaliser appends a changed text to dst. The text is valid UTF-8 and not empty.
type normaliser func(dst []byte, text string) []byte

// The regular expressions that a Replace step may use. Others are refused,
// since Hugging Face's dialect differs from Go's.
const (
	spaceRuns = ` {2,}`
	// outerSpaces is what SentencePiece trims.
	outerSpaces = `\A +|[ ▁]+\z`
)

// sentencePieceMap is our own step type: a character map applied as
// SentencePiece does, which is not quite as Hugging Face does.
const sentencePieceMap = "SentencePiece character map"

var unicodeForms = map[string]normaliser{
	"NFC": norm.NFC.AppendString, "NFD": norm.NFD.AppendString,
	"NFKC": norm.NFKC.AppendString, "NFKD": norm.NFKD.AppendString,
}

func newNormalisers(s *step) ([]normaliser, error) {
	var list []normaliser
	for _, s := range s.flatten() {
		if s.Type == "BertNormalizer" {
			list = append(list, bertNormalisers(s)...)
			continue
		}
		n, err := newNormaliser(s)
		if err != nil {
			return nil, err
		}
		list = append(list, n)
	}
	return list, nil
}

func newNormaliser(s *step) (normaliser, error) {
	switch s.Type {
	case "NFC", "NFD", "NFKC", "NFKD":
		return unicodeForms[s.Type], nil
	case "Lowercase":
		return mapChars(lower), nil
	case "StripAccents":
		return mapChars(dropMarks), nil
	case "Strip":
		return stripper(s.StripLeft, s.StripRight), nil
	case "Prepend":
		return func(dst []byte, text string) []byte { return append(append(dst, s.Prepend...), text...) }, nil
	case "Replace":
		return newReplace(s.Pattern, s.Content)
	case "Precompiled":
		m, err := parseCharMap(s.Charsmap)
		return m.appendByGrapheme, err
	case sentencePieceMap:
		m, err := parseCharMap(s.Charsmap)
		return m.appendLongest, err
	default:
		return nil, unsupported("normaliser", s.Type)
	}
}

// mayDropStart reports whether a normaliser can delete the start of a text.
func mayDropStart(s *step) bool {
	return slices.ContainsFunc(s.flatten(), func(s *step) bool {
		return s.Type == "BertNormalizer" || s.Type == "StripAccents" || s.StripLeft ||
			s.Type == "Replace" && s.Content == ""
	})
}

func newReplace(p pattern, with string) (normaliser, error) {
	switch {
	case p.String != "":
		return replacer(p.String, with), nil
	case p.Regex == spaceRuns:
		return spaceRunReplacer(with), nil
	case p.Regex == outerSpaces && with == "":
		return func(dst []byte, text string) []byte {
			return append(dst, strings.TrimRight(strings.TrimLeft(text, " "), " "+metaspace)...)
		}, nil
	default:
		return nil, unsupported("Replace pattern", p.Regex)
	}
}

func replacer(old, with string) normaliser {
	return func(dst []byte, text string) []byte {
		for {
			before, after, found := strings.Cut(text, old)
			if dst = append(dst, before...); !found {
				return dst
			}
			dst, text = append(dst, with...), after
		}
	}
}

func spaceRunReplacer(with string) normaliser {
	return func(dst []byte, text string) []byte {
		for {
			before, after, found := strings.Cut(text, "  ")
			if dst = append(dst, before...); !found {
				return dst
			}
			dst, text = append(dst, with...), strings.TrimLeft(after, " ")
		}
	}
}

func stripper(left, right bool) normaliser {
	return func(dst []byte, text string) []byte {
		if left {
			text = strings.TrimLeftFunc(text, unicode.IsSpace)
		}
		if right {
			text = strings.TrimRightFunc(text, unicode.IsSpace)
		}
		return append(dst, text...)
	}
}

// mapChars makes a normaliser of a function that appends what one character
// becomes. ASCII characters that become one byte go through a table.
func mapChars(appendChar func(dst []byte, r rune) []byte) normaliser {
	var table [256]byte // zero where appendChar has to be asked
	for r := range rune(utf8.RuneSelf) {
		if out := appendChar(nil, r); len(out) == 1 {
			table[r] = out[0]
		}
	}
	return func(dst []byte, text string) []byte {
		for i := 0; i < len(text); {
			if b := table[text[i]]; b != 0 {
				dst = append(dst, b)
				i++
				continue
			}
			r, size := utf8.DecodeRuneInString(text[i:])
			dst = appendChar(dst, r)
			i += size
		}
		return dst
	}
}

func lower(dst []byte, r rune) []byte {
	if r == 'İ' { // the one letter whose lower case is two characters
		return append(dst, "i\u0307"...)
	}
	return utf8.AppendRune(dst, unicode.ToLower(r))
}

func dropMarks(dst []byte, r rune) []byte {
	if unicode.IsMark(r) {
		return dst
	}
	return utf8.AppendRune(dst, r)
}
