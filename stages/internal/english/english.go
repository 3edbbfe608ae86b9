// Package english says whether a word is a common English one.
package english

import (
	"sync"

	"github.com/trustelem/zxcvbn/frequency"
)

// words holds the commonest words of Wikipedia and of film scripts. The library puts each word
// in only the list where it ranks highest, so "long" is a surname there and "network" a password.
var words = sync.OnceValue(func() map[string]struct{} {
	set := make(map[string]struct{}, 90_000)
	for _, list := range []string{"english_wikipedia", "us_tv_and_film", "surnames", "passwords", "male_names", "female_names"} {
		for _, word := range frequency.FrequencyLists[list] {
			set[word] = struct{}{}
		}
	}
	return set
})

// IsWord reports whether word, in any case, is in the list or is a regular inflection of a word that is.
func IsWord(word string) bool {
	var buffer [32]byte
	if len(word) > len(buffer) {
		return false
	}
	lower := append(buffer[:0], word...)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	if listed(lower) {
		return true
	}
	for _, e := range endings {
		stem := len(word) - len(e.inflected)
		if stem >= 4 && word[stem:] == e.inflected {
			if listed(append(lower[:stem], e.base...)) {
				return true
			}
			copy(lower[stem:], e.inflected)
		}
	}
	return false
}

var endings = []struct{ inflected, base string }{
	{"s", ""}, {"ies", "y"}, {"ed", ""}, {"ed", "e"}, {"ing", ""}, {"ing", "e"}, {"ly", ""}, {"ness", ""},
	{"ise", "ize"}, {"ises", "ize"}, {"ised", "ized"}, {"ising", "izing"}, {"isation", "ization"}, // the lists are American
}

func listed(word []byte) bool {
	_, ok := words()[string(word)]
	return ok
}
