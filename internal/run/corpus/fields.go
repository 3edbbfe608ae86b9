package corpus

import (
	"cmp"
	"slices"
	"strings"

	"paperpipe/internal/run"
	"paperpipe/paper"
)

// spellings maps a field of study to the spelling that the input first has for it, where the two differ in case.
type spellings map[string]string

func spellingsOf(segments []*run.Segment) spellings {
	first, s := map[string]string{}, spellings{}
	for _, segment := range segments {
		for _, name := range segment.Fields {
			if usual, seen := first[strings.ToLower(name)]; !seen {
				first[strings.ToLower(name)] = name
			} else if usual != name {
				s[name] = usual
			}
		}
	}
	return s
}

func (s spellings) of(field string) string { return cmp.Or(s[field], field) }

func (s spellings) apply(papers []paper.Paper) {
	for i := 0; i < len(papers) && len(s) > 0; i++ {
		var fields []string
		for _, field := range papers[i].Fields {
			if !slices.Contains(fields, s.of(field)) {
				fields = append(fields, s.of(field))
			}
		}
		papers[i].Fields = fields
	}
}
