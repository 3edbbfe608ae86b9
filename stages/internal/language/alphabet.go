package language

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// alphabets settle the languages whose papers have few function words, and share those
// with their neighbours. Each has letters of its own, and others outside ASCII that it shares.
var alphabets = [...]struct{ code, own, shared string }{
	{"pl", "łńśźż", "ąćęó"},
	{"cs", "ěřů", "áčďéíňóšťúýž"},
	{"ru", "ыэ", "абвгдеёжзийклмнопрстуфхцчшщъьюя"},
	{"uk", "ґєї", "абвгдежзиійклмнопрстуфхцчшщьюя"},
}

// wordsPerOwnLetter is how rare a language's own letters may be in prose of it.
const wordsPerOwnLetter = 25

// byAlphabet returns the language that no other leads in function words, if the
// text has plenty of its own letters and none that it lacks. Or else it returns "".
func (t *tally) byAlphabet(parts []string, s script) string {
	_, most, _ := t.leader(s)
	for _, a := range alphabets {
		i := slices.IndexFunc(lexicons[:], func(l lexicon) bool { return l.code == a.code })
		if lexicons[i].script != s || t.hits[i] < max(most, 2) || t.hits[i] < 2*t.hits[0] {
			continue
		}
		own, alien := 0, false
		for _, part := range parts {
			for _, r := range part {
				if r < utf8.RuneSelf || scriptOf(r) != s {
					continue
				}
				if r = unicode.ToLower(r); strings.ContainsRune(a.own, r) {
					own++
				} else if !strings.ContainsRune(a.shared, r) {
					alien = true
				}
			}
		}
		if !alien && own >= max(3, t.words()/wordsPerOwnLetter) {
			return a.code
		}
	}
	return ""
}
