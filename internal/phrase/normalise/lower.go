package normalise

import (
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// Lower lower-cases s as Python does. That differs from strings.ToLower for
// two letters: a dotted capital I, and a capital sigma at the end of a word.
func Lower(s string) string {
	if strings.Contains(s, "İ") || strings.Contains(s, "Σ") {
		return cases.Lower(language.Und).String(strings.ToValidUTF8(s, "\ufffd"))
	}
	return strings.ToLower(s)
}
