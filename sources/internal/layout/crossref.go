package layout

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"paperpipe/internal/storage/rawjson"
	"paperpipe/paper"
)

// crossref is a work from the REST API or the bulk files. CSL JSON has the same keys.
var crossref = &layout{
	name: "Crossref works",
	keys: []string{"subtitle", "issued", "deposited", "published_print", "published_online", "posted", "institution"},
	columns: map[field][]string{
		venueField: {"container_title", "short_container_title", "institution"}, // a preprint has only its server
		studyField: {"subject", "group_title"},
	},
	matches: func(r Record) bool {
		return r.Get("issued").Kind() == rawjson.Map ||
			r.has("doi") && (r.Get("deposited").Kind() == rawjson.Map || r.Get("title").Kind() == rawjson.List)
	},
	read: func(r Record, p *paper.Paper) error {
		if title := r.Get("title"); title.Kind() == rawjson.List { // any others are translations
			p.Title = label(title)
		}
		if subtitle := label(r.Get("subtitle")); subtitle != "" && p.Title != "" {
			p.Title = withSubtitle(p.Title, subtitle)
		}
		p.Abstract = abstractHeading.ReplaceAllString(p.Abstract, "")
		for _, key := range []string{"published", "issued", "published_online", "published_print", "posted"} {
			if year, date := dateParts(r.Get(key)); year != 0 {
				p.Year, p.Date = year, date
				break
			}
		}
		// "indexed" also moves when a work is merely cited.
		_, day := dateParts(r.Get("deposited"))
		p.Updated = cmp.Or(timestamp(r.Get("deposited").Get("date-time"), unknownOrder), day, p.Updated)
		return nil
	},
}

// abstractHeading is how most publishers start an abstract, which Crossref gives in JATS.
var abstractHeading = regexp.MustCompile(`(?i)^\s*<(jats:)?title>\s*(abstract|summary)[.:]?\s*</(jats:)?title>\s*`)

func withSubtitle(title, subtitle string) string {
	switch {
	case strings.Contains(strings.ToLower(title), strings.ToLower(subtitle)):
		return title
	case strings.ContainsAny(title[len(title)-1:], ":.?!"):
		return title + " " + subtitle
	}
	return title + ": " + subtitle
}

// dateParts reads {"date-parts": [[year, month, day]]}. The date is empty unless all three are there.
func dateParts(v rawjson.Value) (year int, date string) {
	var parts [3]int
	for i := range parts {
		parts[i], _ = child(child(v.Get("date-parts"), "0"), strconv.Itoa(i)).Int()
	}
	if parts[0] < 1000 || parts[0] >= 3000 {
		return 0, ""
	}
	return parts[0], day(parts[0], parts[1], parts[2])
}

// day spells a date, or returns "" if there is no such day.
func day(year, month, day int) string {
	t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if int(t.Month()) != month || t.Day() != day || t.Year() != year {
		return ""
	}
	return t.Format(time.DateOnly)
}

// Unwrap returns the work inside Crossref's reply for a single DOI, and any other record as it is.
func (r Record) Unwrap() (Record, error) {
	if len(r) > 4 || r.Get("message_type") != `"work"` {
		return r, nil
	}
	return r[:0].Parse(string(r.Get("message")))
}

// bioRxiv is a version of a preprint, from the API of bioRxiv and medRxiv: "details" or, with prefixed keys, "pubs".
var bioRxiv = &layout{
	name: "bioRxiv and medRxiv preprints",
	columns: map[field][]string{
		titleField:    {"title", "preprint_title"},
		abstractField: {"abstract", "preprint_abstract"},
		doiField:      {"doi", "preprint_doi", "biorxiv_doi"},
		dateField:     {"date", "preprint_date"}, // "published" is the journal article's DOI
		updatedField:  {"date"},
		venueField:    {"server", "preprint_platform"},
		studyField:    {"category", "preprint_category"},
	},
	matches: func(r Record) bool {
		return r.has("preprint_title") || r.has("doi", "version", "category") && r.hasAny("server", "jatsxml", "published")
	},
}
