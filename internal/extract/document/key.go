package document

import (
	"strings"

	"github.com/zeebo/xxh3"

	"paperpipe/paper"
)

// Key is the hash of a word or of a run of stems. Stored rankers hold keys,
// so a change to them needs a new version of that format.
type Key uint64

// KeyOf hashes one word.
func KeyOf(word string) Key { return Key(xxh3.HashString(word)) }

// Then returns the key of k's words followed by next. The zero Key is no words.
func (k Key) Then(next Key) Key {
	if k == 0 {
		return next
	}
	k = (k^k>>29)*0x9E3779B97F4A7C15 + next
	return (k ^ k>>32) * 0xD6E8FEB86659FD93
}

// Words returns the tokens of a gold phrase. A remark in round brackets, as in
// "support vector machine (SVM)", is left out.
func Words(phrase string) []Token {
	if before, rest, ok := strings.Cut(phrase, " ("); ok {
		_, after, _ := strings.Cut(rest, ")")
		phrase = before + after
	}
	return New(&paper.Paper{Title: phrase}).Tokens
}

// KeyOfWords returns the key of a run of tokens.
func KeyOfWords(words []Token) (key Key) {
	for i := range words {
		key = key.Then(words[i].Stem)
	}
	return key
}

// Stems returns the stem of each token.
func Stems(words []Token) []Key {
	stems := make([]Key, len(words))
	for i := range words {
		stems[i] = words[i].Stem
	}
	return stems
}
