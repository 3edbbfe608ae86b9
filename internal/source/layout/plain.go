package layout

import (
	"regexp"
	"slices"
	"strings"

	"paperpipe/internal/source/rawjson"
	"paperpipe/paper"
)

// plain is any record with an abstract under a usual name. KP20k, KPTimes,
// OAGKX and the taln-ls2n sets are all plain; they differ in their habits.
var plain = &layout{
	name:    "titles and abstracts",
	keys:    []string{"name", "prmu", "url"},
	matches: func(r Record) bool { return r.hasAny(names[abstractField]...) },
	read: func(r Record, p *paper.Paper) error {
		if p.ID == "" && r.has("fulltext", "title") { // Meng's test sets
			p.ID = label(r.Get("name"))
		}
		return nil
	},
}

// unexplained says whether a record without an abstract might hold one under
// a name that we do not know, as against simply lacking it.
func unexplained(r Record) bool {
	if !r.hasAny(names[titleField]...) {
		return len(r) > 0
	}
	return slices.ContainsFunc(r, func(m Member) bool { return !Uses(m.Key, FieldMap{}) && m.Key != "authors" })
}

// habits are what only a whole file shows.
type habits struct {
	separator string // between the keyphrases in a string
	news      bool
	prmu      bool
}

var newsID = regexp.MustCompile(`^"(ny|jp)\d{7}"$`)

// articleBytes lies between the usual lengths of an abstract (1 KB) and a news article (4 KB).
const articleBytes = 2500

func observe(sample []Record, fields FieldMap) habits {
	h := habits{separator: ";"}
	var semicolons, commas, news, articles, length int
	for _, r := range sample {
		gold := common(r)[goldField]
		if path := fields[goldField]; path != "" && r.at(path) != "" {
			gold = r.at(path)
		}
		if gold.Kind() == rawjson.String {
			if strings.Contains(string(gold), ";") {
				semicolons++
			} else if strings.Contains(string(gold), ",") {
				commas++
			}
		}
		if newsID.MatchString(string(r.Get("id"))) || r.has("categories", "date") && r.hasAny("keyword", "prmu") {
			news++
		}
		if r.has("keyword") {
			articles++
			length += len(r.Get("abstract"))
		}
		h.prmu = h.prmu || r.has("prmu")
	}
	h.news = 2*news > len(sample) || articles > 0 && length > articleBytes*articles
	if commas > 10*semicolons && !h.news {
		h.separator = ","
	}
	return h
}

func (h habits) name(labelled bool) string {
	switch {
	case !labelled:
		return plain.name
	case h.news:
		return "KPTimes"
	case h.prmu:
		return "taln-ls2n"
	case h.separator == ",":
		return "OAGKX"
	}
	return "KP20k"
}
