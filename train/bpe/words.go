package bpe

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
	"unsafe"
)

// metaspace is how pieces spell a space. Until the files are written a space
// stays a space.
const metaspace = "▁"

// maxWordBytes cuts a longer word into parts, so that no merge has to walk
// through a megabyte of DNA.
const maxWordBytes = 256

// prepare normalises text as the trained tokenizer will: no spaces at the ends,
// one between words, and one in front. The result is valid until the next call.
func (c *Counts) prepare(text string) string {
	if !utf8.ValidString(text) {
		text = string([]rune(text))
	}
	text = strings.TrimRight(strings.TrimLeft(text, " "), " "+metaspace)
	if text == "" {
		return ""
	}
	for strings.Contains(text, "  ") {
		text = strings.ReplaceAll(text, "  ", " ")
	}
	c.scratch = append(append(c.scratch[:0], ' '), strings.ReplaceAll(text, metaspace, " ")...)
	return unsafe.String(unsafe.SliceData(c.scratch), len(c.scratch))
}

// wordEnd returns the length of the first word of text. No piece may cross a
// word's bounds: a word has one script, and a space only in first place.
func wordEnd(text string) int {
	if text[0] == 0 {
		return 1
	}
	i := 0
	if text[0] == ' ' {
		i = 1
	}
	limit := min(len(text), maxWordBytes)
	current := anyScript
	if i < limit && isASCIILetter(text[i]) {
		current = latin
		for i++; i < limit && isASCIILetter(text[i]); i++ {
		}
	}
	for i < limit && text[i] != ' ' && text[i] != 0 {
		r, size := utf8.DecodeRuneInString(text[i:])
		if next := scriptOf(r); current == anyScript {
			current = next
		} else if next != current && next != anyScript {
			break
		}
		i += size
	}
	return i
}

func isASCIILetter(b byte) bool { return (b|0x20)-'a' < 26 }

// A script is named by its table. Digits and punctuation are Common.
type script = *unicode.RangeTable

var (
	anyScript = unicode.Inherited // combining marks go with their neighbours
	latin     = unicode.Latin
)

func scriptOf(r rune) script {
	if r < utf8.RuneSelf {
		if isASCIILetter(byte(r)) {
			return latin
		}
		return unicode.Common
	}
	spans := scriptSpans()
	i, _ := slices.BinarySearchFunc(spans, r, func(s scriptSpan, r rune) int { return cmp.Compare(s.last, r) })
	if i == len(spans) || r < spans[i].first {
		return unicode.Common
	}
	// Japanese mixes these within a word.
	if s := spans[i].script; s != unicode.Hiragana && s != unicode.Katakana && r != 'ー' {
		return s
	}
	return unicode.Han
}

type scriptSpan struct {
	first, last rune
	script      script
}

// scriptSpans lists the ranges of all scripts in order.
var scriptSpans = sync.OnceValue(func() []scriptSpan {
	var spans []scriptSpan
	for _, table := range unicode.Scripts {
		add := func(first, last, stride rune) {
			if stride == 1 {
				spans = append(spans, scriptSpan{first, last, table})
				return
			}
			for r := first; r <= last; r += stride {
				spans = append(spans, scriptSpan{r, r, table})
			}
		}
		for _, r := range table.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	slices.SortFunc(spans, func(a, b scriptSpan) int { return cmp.Compare(a.first, b.first) })
	return spans
})
