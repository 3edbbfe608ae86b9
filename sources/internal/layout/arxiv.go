package layout

import (
	"cmp"
	"strings"

	"paperpipe/internal/storage/rawjson"
	"paperpipe/paper"
)

// arxiv is the metadata snapshot. A paper's date is that of its first version.
var arxiv = &layout{
	name: "arXiv snapshot",
	keys: []string{"versions", "journal_ref", "submitter"},
	matches: func(r Record) bool {
		return r.has("categories", "abstract") && r.hasAny("update_date", "versions", "submitter")
	},
	read: func(r Record, p *paper.Paper) error {
		p.ArxivID = p.ID
		p.Fields = strings.Fields(strings.Join(p.Fields, " "))
		p.Venue = cmp.Or(p.Venue, label(r.Get("journal_ref")))
		p.Date = cmp.Or(date(r.at("versions.0.created"), unknownOrder), p.Date)
		r.Get("versions").Elements(func(v rawjson.Value) { p.Version = max(p.Version, version(v.Get("version"))) })
		return nil
	},
}
