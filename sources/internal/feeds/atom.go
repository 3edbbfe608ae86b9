package feeds

import (
	"cmp"
	"regexp"
	"strings"

	"paperpipe/paper"
)

var atom = &xmlFormat{layout: "Atom", records: []string{"entry"}, fatal: arxivError, read: readAtom}

// arxivError reads the entry with which arXiv's API answers a bad query.
func arxivError(entry string) (cause string, skip bool) {
	const errors = "arxiv.org/api/errors"
	if !strings.Contains(entry, errors) {
		return "", false
	}
	if e, _ := parseXML(Record{Text: entry}); strings.Contains(e.child("id").text(), errors) {
		return cmp.Or(e.child("summary").text(), "error"), false
	}
	return "", false
}

// announcement starts each summary in arXiv's daily feeds.
var announcement = regexp.MustCompile(`^arXiv:\S+ Announce Type: \S+ Abstract: `)

func readAtom(entry element, p *paper.Paper) error {
	p.ID, p.Updated = entry.child("id").text(), revised(entry.child("updated").text())
	p.Title = entry.child("title").prose()
	p.Abstract = cmp.Or(entry.child("summary").prose(), entry.child("content").prose())
	p.Venue = cmp.Or(entry.child("journal_ref").text(), entry.child("journal_reference").text())
	p.DOI = findDOI(entry.child("doi").text(), entry.child("DOI").text())
	setPublished(p, dayOf(entry.child("published").text()))
	id, version := findArxiv(p.ID)
	if id == "" {
		return nil
	}
	p.ID, p.Scheme, p.ArxivID, p.Version = id, paper.SchemeArxiv, id, version
	if prefix := announcement.FindString(p.Abstract); prefix != "" {
		p.Abstract = p.Abstract[len(prefix):]
		if version > 1 {
			p.Year, p.Date = 0, "" // it is the day of this announcement
		}
	}
	primary := entry.child("primary_category").attribute("term")
	p.Fields = appendText(nil, primary)
	for category := range entry.all("category") {
		if term := category.attribute("term"); term != primary && !classCode.MatchString(term) {
			p.Fields = appendText(p.Fields, term)
		}
	}
	return nil
}
