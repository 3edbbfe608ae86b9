// Package english says whether a word is a common English one.
package english

import (
	"strings"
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
	word = strings.ToLower(word)
	if listed(word) {
		return true
	}
	for _, e := range endings {
		if stem, ok := strings.CutSuffix(word, e.inflected); ok && len(stem) >= 4 && listed(stem+e.base) {
			return true
		}
	}
	return false
}

var endings = []struct{ inflected, base string }{
	{"s", ""}, {"ies", "y"}, {"ed", ""}, {"ed", "e"}, {"ing", ""}, {"ing", "e"}, {"ly", ""}, {"ness", ""},
}

func listed(word string) bool {
	_, ok := words()[word]
	return ok
}
