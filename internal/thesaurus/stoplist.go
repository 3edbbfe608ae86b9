package thesaurus

import (
	"bufio"
	"strings"

	"paperpipe/internal/phrase"
)

// StopList holds the keys of phrases never to offer.
type StopList map[string]bool

// LoadStopList reads a file of phrases, one a line.
func LoadStopList(path string) (StopList, error) {
	list := StopList{}
	return list, readText(path, func(r *bufio.Reader) error {
		return eachLine(r, func(line string) error {
			if key := phrase.Key(unquoted(strings.TrimSpace(line))); key != "" {
				list[key] = true
			}
			return nil
		})
	})
}

// Has reports whether the list holds a phrase in any of its spellings.
func (l StopList) Has(text string) bool { return len(l) > 0 && l[phrase.Key(text)] }
