package tokenizer

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// seams marks the pairs of bytes between which a Metaspace word ends. Besides
// the spaces, those are the pairs of ASCII characters that no BPE merge
// joins, so that cutting there changes no id. It makes "cat", "cat,"
// and "cat)." one word to the cache, which then misses less often.
type seams [256][256]bool

func newSeams(m model) *seams {
	s := new(seams)
	if b, ok := m.(*bpe); ok && !b.ignoreMerges {
		s.markUnjoinable(b)
	}
	for left := range s {
		s[left][' '] = true
	}
	return s
}

func (s *seams) markUnjoinable(b *bpe) {
	for left := range utf8.RuneSelf {
		for right := range utf8.RuneSelf {
			// Unknown characters may have to fuse. A space is spelled otherwise in pieces.
			s[left][right] = left != ' ' && b.commonChars[left] != none && b.commonChars[right] != none
		}
	}
	for left, right := range b.merges.pairs {
		before, after := b.vocabulary.tokens[left], b.vocabulary.tokens[right]
		if before != "" && after != "" {
			s[before[len(before)-1]][after[0]] = false
		}
	}
}

// partScripts reports whether there is a seam wherever an ASCII letter meets another visible character.
func (s *seams) partScripts() bool {
	isLetter := func(c int) bool { return unicode.IsLetter(rune(c)) }
	for left := int('!'); left <= '~'; left++ {
		for right := int('!'); right <= '~'; right++ {
			if isLetter(left) != isLetter(right) && !s[left][right] {
				return false
			}
		}
	}
	return true
}

// wordEnd finds the next seam, or the next space that is spelled as in pieces.
func (s *seams) wordEnd(text string) int {
	for i := 1; i < len(text); i++ {
		if c := text[i]; s[text[i-1]][c] || c == metaspace[0] && strings.HasPrefix(text[i:], metaspace) {
			return i
		}
	}
	return len(text)
}
