package layout

import (
	"paperpipe/paper"
)

// plain is any record with an abstract under a usual name. KP20k, KPTimes,
// OAGKX and the taln-ls2n sets are all plain; they differ in their style.
var plain = &layout{
	name: "titles and abstracts",
	keys: []string{"name", "prmu", "url"},
	matches: func(r Record) bool {
		return r.hasAny(names[abstractField]...) && !r.has("corpusid", "model") // Semantic Scholar's tldrs are a model's summaries
	},
	read: func(r Record, p *paper.Paper) error {
		if p.ID == "" && r.has("fulltext", "title") { // Meng's test sets
			p.ID = label(r.Get("name"))
		}
		return readExternalIDs(r, p) // a Semantic Scholar release that the user has joined
	},
}
