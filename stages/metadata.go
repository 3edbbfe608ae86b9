package stages

import (
	"encoding/json"
	"strings"

	"paperpipe/paper"
	"paperpipe/stages/internal/text"
)

// StripMetadata removes URLs and e-mail addresses, and phone numbers if phones
// is set, from a paper's venue, fields, keywords and the strings in Extra.
// A field or keyword with nothing else in it is dropped. A string in Extra
// that is just one URL stays, because the user asked for that key by name.
func StripMetadata(p *paper.Paper, phones bool) {
	p.Venue = text.Strip(p.Venue, phones)
	p.Fields = stripEach(p.Fields, phones)
	p.Gold = stripEach(p.Gold, phones)
	p.Extra = stripJSON(p.Extra, phones)
}

// stripEach does not write to list, which papers may share.
func stripEach(list []string, phones bool) []string {
	var kept []string
	for i, s := range list {
		stripped := text.Strip(s, phones)
		if kept == nil && stripped != s {
			kept = append(make([]string, 0, len(list)), list[:i]...)
		}
		if kept != nil && stripped != "" {
			kept = append(kept, stripped)
		}
	}
	if kept == nil {
		return list
	}
	return kept
}

func isOneURL(s string) bool {
	return (strings.HasPrefix(s, "https://") || strings.HasPrefix(s, "http://")) && !strings.ContainsAny(s, " \n\t@") && !strings.Contains(s, "%40")
}

// stripJSON rewrites only the strings that change, so the order of keys and the spelling of numbers stay.
func stripJSON(document string, phones bool) string {
	if document == "" {
		return ""
	}
	var out strings.Builder
	done := 0
	decoder := json.NewDecoder(strings.NewReader(document))
	decoder.UseNumber()
	for {
		from := int(decoder.InputOffset())
		token, err := decoder.Token()
		if err != nil {
			return out.String() + document[done:]
		}
		if s, ok := token.(string); ok && !isOneURL(s) {
			if stripped := text.Strip(s, phones); stripped != s {
				quoted, _ := json.Marshal(stripped) // a string cannot fail
				out.WriteString(document[done : from+strings.IndexByte(document[from:], '"')])
				out.Write(quoted)
				done = int(decoder.InputOffset())
			}
		}
	}
}
