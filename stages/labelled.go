package stages

import (
	"slices"
	"strings"

	"paperpipe/paper"
)

// Labelled rejects a paper without gold keyphrases as "no_keyphrases".
func Labelled() Stage {
	return Check(func(p *paper.Paper) (string, string) {
		if !slices.ContainsFunc(p.Gold, func(phrase string) bool { return strings.TrimSpace(phrase) != "" }) {
			return "no_keyphrases", "the record has no gold keyphrases"
		}
		return "", ""
	})
}
