package layout

import (
	"cmp"
	"regexp"
	"strings"

	"paperpipe/internal/storage/rawjson"
)

// style holds the conventions that only a whole file shows.
type style struct {
	separator string // between the keyphrases in a string
	news      bool
	prmu      bool
	untitled  bool // no record has a key for the title
	order     dateOrder
	ambiguous bool // some dates needed an order
}

func observe(sample []Record, l *layout, fields FieldMap) style {
	s := style{separator: ";", news: isNews(sample), untitled: len(sample) > 0}
	var semicolons, commas int
	for _, r := range sample {
		var values [fieldCount]rawjson.Value
		for f, m := range l.aliases.pick(r) {
			values[f] = m.Value
		}
		for f, path := range fields.paths {
			if path != "" {
				values[f] = cmp.Or(r.at(path), values[f])
			}
		}
		switch gold := string(values[goldField]); {
		case !strings.HasPrefix(gold, `"`), strings.HasPrefix(gold, `"[`): // a list
		case strings.Contains(gold, ";"):
			semicolons++
		case strings.Contains(gold, ","):
			commas++
		}
		for _, f := range []field{dateField, updatedField} {
			order, ambiguous := orderOf(string(values[f]))
			s.order, s.ambiguous = cmp.Or(s.order, order), s.ambiguous || ambiguous
		}
		s.untitled = s.untitled && values[titleField] == ""
		s.prmu = s.prmu || r.has("prmu")
	}
	if commas > 10*semicolons && !s.news && l == plain {
		s.separator = ","
	}
	return s
}

var newsID = regexp.MustCompile(`^"(ny|jp)\d{7}"$`)

// articleBytes lies between the usual lengths of an abstract (1 KB) and a news article (4 KB).
const articleBytes = 2500

// isNews tells KPTimes from KP20k. Stripped of its ids and categories it has
// the keys of KP20k's first release, and only its length is left to go by.
func isNews(sample []Record) bool {
	var marked, articles, length int
	for _, r := range sample {
		if newsID.MatchString(string(r.Get("id"))) || r.has("categories", "date") && r.hasAny("keyword", "prmu") {
			marked++
		}
		if r.has("keyword") {
			articles++
			length += len(r.Get("abstract"))
		}
	}
	return 2*marked > len(sample) || length > articleBytes*articles
}

func (s style) name(labelled bool) string {
	switch {
	case !labelled:
		return plain.name
	case s.news:
		return "KPTimes"
	case s.prmu:
		return "taln-ls2n"
	case s.separator == ",":
		return "OAGKX"
	}
	return "KP20k"
}
