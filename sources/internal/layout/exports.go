package layout

import (
	"cmp"
	"strconv"
	"time"

	"paperpipe/paper"
)

// scopus is the CSV export. Its Index Keywords are not the authors'.
var scopus = &layout{
	name:    "Scopus export",
	columns: map[field][]string{idField: {"id", "eid"}, goldField: {authorKeywords}},
	matches: func(r Record) bool {
		return r.has("eid", "title") && r.hasAny("source_title", authorKeywords, "index_keywords")
	},
}

// webOfScience is the tab-delimited export, whose columns are two-letter tags.
// The column ID holds Keywords Plus, which a program derives from the references.
var webOfScience = &layout{
	name: "Web of Science export",
	keys: []string{"pt", "pd"},
	columns: map[field][]string{
		idField: {"ut"}, titleField: {"ti"}, abstractField: {"ab"}, goldField: {"de"}, yearField: {"py"},
		venueField: {"so"}, studyField: {"wc", "sc"}, doiField: {"di"}, pmidField: {"pm"},
	},
	scheme:  paper.SchemeWebOfScience,
	matches: func(r Record) bool { return r.has("ti") && r.hasAny("ut", "pt", "ab") },
	read: func(r Record, p *paper.Paper) error {
		p.AuthorKeywords = true
		p.Date = webOfScienceDate(r.Get("pd").Text(), p.Year)
		return nil
	},
}

// webOfScienceSheet is the export for Excel, saved as CSV, in which the columns are spelt out.
var webOfScienceSheet = &layout{
	name: webOfScience.name,
	columns: map[field][]string{
		idField: {"ut_(unique_wos_id)", "ut_(unique_id)"}, goldField: {authorKeywords}, studyField: {"wos_categories", "research_areas"},
	},
	scheme:  paper.SchemeWebOfScience,
	matches: func(r Record) bool { return r.hasAny("ut_(unique_wos_id)", "ut_(unique_id)") },
	read: func(r Record, p *paper.Paper) error {
		p.Date = cmp.Or(p.Date, webOfScienceDate(r.Get("publication_date").Text(), p.Year))
		return nil
	},
}

// webOfScienceDate reads MAR 15 or 2024 MAR 15. A month or a season alone is no date.
func webOfScienceDate(text string, year int) string {
	for _, form := range [][2]string{{"Jan 2 2006", text + " " + strconv.Itoa(year)}, {"2006 Jan 2", text}, {"Jan 2 2006", text}} {
		if t, err := time.Parse(form[0], form[1]); err == nil {
			return t.Format(time.DateOnly)
		}
	}
	return ""
}

// pubMedSummary is the CSV that PubMed's site saves. It has no abstracts.
var pubMedSummary = &layout{
	name:    "PubMed summary",
	keys:    []string{"citation"},
	columns: map[field][]string{venueField: {"journal/book"}},
	matches: func(r Record) bool { return r.has("pmid", "title", "citation", "journal/book") },
}
