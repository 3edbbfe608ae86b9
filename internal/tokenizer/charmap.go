package tokenizer

import (
	"encoding/binary"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// maxCharMapKey bounds a look-up in bytes, so that a damaged trie with a cycle
// cannot make normalising quadratic. Real keys are a few characters long.
const maxCharMapKey = 64

// charMap is SentencePiece's precompiled character map: a double-array trie
// whose values point at NUL-ended replacements.
type charMap struct {
	units        []uint32
	replacements string
	unmapped     [256]bool // ASCII that no key matches when more ASCII follows
}

func parseCharMap(data []byte) (*charMap, error) {
	m := new(charMap)
	if len(data) > 0 {
		if len(data) < 4 || int64(binary.LittleEndian.Uint32(data)) > int64(len(data)-4) {
			return nil, errors.New("the precompiled character map is cut short; fetch the file again")
		}
		size := binary.LittleEndian.Uint32(data)
		m.units = make([]uint32, size/4)
		for i := range m.units {
			m.units[i] = binary.LittleEndian.Uint32(data[4+4*i:])
		}
		m.replacements = string(data[4+size:])
	}
	for a := range byte(utf8.RuneSelf) {
		m.unmapped[a] = a >= ' '
		for b := range byte(utf8.RuneSelf) {
			if _, length := m.match(string([]byte{a, b}), false); length > 0 {
				m.unmapped[a] = false
			}
		}
	}
	return m, nil
}

// match returns the replacement and length of the shortest or the longest key
// that begins text, or a length of zero. What a damaged map points at outside
// itself, or would make invalid UTF-8 of, does not match.
func (m *charMap) match(text string, longest bool) (replacement string, length int) {
	if len(m.units) == 0 {
		return "", 0
	}
	offset := func(unit uint32) uint32 { return unit >> 10 << (unit & (1 << 9) >> 6) }
	const labelBits, hasLeaf, valueBits = 1<<31 | 0xff, 1 << 8, 1<<31 - 1
	node := offset(m.units[0])
	for i := range min(len(text), maxCharMapKey) {
		node ^= uint32(text[i])
		if text[i] == 0 || int(node) >= len(m.units) || m.units[node]&labelBits != uint32(text[i]) {
			break
		}
		unit := m.units[node]
		node ^= offset(unit)
		if unit&hasLeaf == 0 || int(node) >= len(m.units) || i+1 < len(text) && !utf8.RuneStart(text[i+1]) {
			continue
		}
		at := min(int(m.units[node]&valueBits), len(m.replacements))
		if found, _, ended := strings.Cut(m.replacements[at:], "\x00"); ended && utf8.ValidString(found) {
			if replacement, length = found, i+1; !longest {
				break
			}
		}
	}
	return replacement, length
}

// unchanged returns the length of the ASCII at the start of text that the map
// leaves alone. It stops before a character that a mark might combine with.
func (m *charMap) unchanged(text string) int {
	i := 0
	for i < len(text) && m.unmapped[text[i]] {
		i++
	}
	if i > 0 && i < len(text) && text[i] >= utf8.RuneSelf {
		i--
	}
	return i
}

// appendLongest replaces the longest key at each place, as SentencePiece does.
func (m *charMap) appendLongest(dst []byte, text string) []byte {
	for {
		n := m.unchanged(text)
		if dst, text = append(dst, text[:n]...), text[n:]; text == "" {
			return dst
		}
		replacement, length := m.match(text, true)
		if length == 0 {
			_, length = utf8.DecodeRuneInString(text)
			replacement = text[:length]
		}
		dst, text = append(dst, replacement...), text[length:]
	}
}

// appendByGrapheme applies the map as Hugging Face does. A grapheme of under
// six bytes that begins with a key is replaced whole, by the value of the
// shortest such key; any other is mapped a character at a time.
func (m *charMap) appendByGrapheme(dst []byte, text string) []byte {
	for {
		n := m.unchanged(text)
		if dst, text = append(dst, text[:n]...), text[n:]; text == "" {
			return dst
		}
		var grapheme string
		grapheme, text, _, _ = uniseg.FirstGraphemeClusterInString(text, -1)
		if replacement, length := m.match(grapheme, false); length > 0 && len(grapheme) < 6 {
			dst = append(dst, replacement...)
			continue
		}
		for i, r := range grapheme {
			char := grapheme[i : i+utf8.RuneLen(r)]
			if replacement, length := m.match(char, false); length > 0 {
				char = replacement
			}
			dst = append(dst, char...)
		}
	}
}
