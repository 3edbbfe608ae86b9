// Package porter is the Porter stemmer as NLTK runs it by default. Published
// keyphrase scores rest on that variant, which differs from the 1980 algorithm,
// from Porter's own C version and from Snowball.
package porter

import (
	"strings"
	"unicode/utf8"
)

// Stem returns the stem of a lower-cased word. It does not allocate when the
// stem is a prefix of a word of ordinary length. Stemming a stem may shorten it
// further.
func Stem(word string) string {
	if stem, ok := irregular(word); ok {
		return stem
	}
	var buf [64]byte
	w := appendLetters(buf[:0], word)
	if len(w) <= 2 {
		return word
	}
	ascii := len(w) == len(word)
	w = step5(step4(step3(step2(step1c(step1b(step1a(w)))))))

	// The steps write only ASCII, so all up to the last other character is the word's own.
	head := 0
	if !ascii {
		head, w = splitOwn(word, w)
	}
	if len(w) <= len(word)-head && word[head:head+len(w)] == string(w) {
		return word[:head+len(w)]
	}
	var stem strings.Builder
	stem.Grow(head + len(w))
	stem.WriteString(word[:head])
	stem.Write(w)
	return stem.String()
}

func irregular(word string) (stem string, ok bool) {
	switch word {
	case "sky", "news", "howe", "inning", "outing", "canning", "proceed", "exceed", "succeed":
		return word, true
	case "innings", "outings", "cannings":
		return word[:len(word)-1], true
	case "skies":
		return "sky", true
	case "dying":
		return "die", true
	case "lying":
		return "lie", true
	case "tying":
		return "tie", true
	}
	return "", false
}

// appendLetters writes one byte for each character of word. The rules need to
// know only whether a non-ASCII character repeats the one before it, so two
// stand-ins, taken in turn, serve for all of them.
func appendLetters(w letters, word string) letters {
	standIn, previous := byte(utf8.RuneSelf), rune(0)
	for _, r := range word {
		if r < utf8.RuneSelf {
			w = append(w, byte(r))
			continue
		}
		if r != previous {
			standIn ^= 1
		}
		w, previous = append(w, standIn), r
	}
	return w
}

// splitOwn cuts w after its last stand-in. It returns how many bytes of word
// the first part stands for, and the second part.
func splitOwn(word string, w letters) (head int, tail letters) {
	n := len(w)
	for n > 0 && w[n-1] < utf8.RuneSelf {
		n--
	}
	for range n {
		_, size := utf8.DecodeRuneInString(word[head:])
		head += size
	}
	return head, w[n:]
}
