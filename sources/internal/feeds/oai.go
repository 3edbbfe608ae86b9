package feeds

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"paperpipe/paper"
)

var oai = &xmlFormat{layout: "OAI-PMH", records: []string{"record", "error"}, fatal: oaiError, read: readOAI}

// oaiError reads an <error>, which a server sends with status 200. A day without papers is one too.
func oaiError(record string) (cause string, skip bool) {
	if name, _ := tagName(record); name != "error" {
		return "", false
	}
	e, _ := parseXML(Record{Text: record})
	if code := e.attribute("code"); code != "noRecordsMatch" {
		return cmp.Or(code, "error"), false
	}
	return "", true
}

func readOAI(record element, p *paper.Paper) error {
	header, metadata := record.child("header"), record.child("metadata")
	p.ID, p.Updated = header.child("identifier").text(), revised(header.child("datestamp").text())
	if p.ID == "" {
		return errors.New("the record has no identifier")
	}
	if id, _ := findArxiv(p.ID); id != "" {
		p.ID, p.Scheme, p.ArxivID = id, paper.SchemeArxiv, id
	}
	if header.attribute("status") == "deleted" {
		return deletion(p, p.ID, p.Scheme)
	}
	for e := range metadata.children {
		switch e.name() {
		case "arXiv", "arXivRaw":
			readArxiv(e, p)
			return nil
		case "dc":
			readDublinCore(e, p)
			return nil
		case "article":
			id, updated := p.ID, p.Updated
			err := readJATS(e, p)
			p.ID, p.Updated = id, updated // a deletion will name it so
			return err
		}
	}
	return errors.New("the record's metadata is not arXiv, arXivRaw, oai_dc or JATS; harvest it with one of those as the metadataPrefix")
}

// readArxiv reads either of arXiv's own formats. A paper's date is that of its first version.
func readArxiv(e element, p *paper.Paper) {
	p.Title, p.Abstract = e.child("title").prose(), e.child("abstract").prose()
	p.Venue, p.DOI = e.child("journal-ref").text(), findDOI(e.child("doi").text())
	p.Fields = list(e.child("categories").text(), " ")
	created := e.child("created").text()
	for version := range e.all("version") {
		n, _ := strconv.Atoi(strings.TrimPrefix(version.attribute("version"), "v"))
		if p.Version = max(p.Version, n); n == 1 || created == "" {
			created = version.child("date").text()
		}
	}
	setPublished(p, dayOf(created))
}

// dayOf drops the time of day from an RFC 3339 time, whose "T" would join the day's number.
func dayOf(text string) string {
	if len(text) > len("2006-01-02") && text[4] == '-' {
		return text[:len("2006-01-02")]
	}
	return text
}

// classCode matches the codes of the MSC and of ACM, which arXiv lists among its subjects.
var classCode = regexp.MustCompile(`\d|^[A-K]\.m\b`)

// readDublinCore reads oai_dc. Only arXiv's subjects are known to be fields of study.
func readDublinCore(dc element, p *paper.Paper) {
	p.Title = inEnglish(dc, "title")
	p.Abstract = inEnglish(dc, "description")
	setPublished(p, dayOf(dc.child("date").text()))
	for e := range dc.all("identifier") {
		text := e.text()
		if strings.HasPrefix(text, "doi:") || strings.HasPrefix(text, "10.") || strings.Contains(text, "doi.org/") {
			p.DOI = cmp.Or(p.DOI, findDOI(text))
		} else if p.Scheme == paper.SchemeArxiv && !strings.HasPrefix(text, "http") {
			p.Venue = cmp.Or(p.Venue, text)
		}
	}
	for e := range dc.all("subject") {
		if subject := e.text(); p.Scheme == paper.SchemeArxiv && !classCode.MatchString(subject) {
			p.Fields = appendText(p.Fields, subject)
		}
	}
}

// inEnglish returns the text of the first child of a name that is marked as English, or else of the first.
func inEnglish(dc element, name string) (first string) {
	for e := range dc.all(name) {
		text := e.prose()
		if name == "description" && strings.HasPrefix(text, "Comment: ") { // arXiv's page counts and the like
			continue
		}
		if text != "" && languageOf(e, "") == "en" {
			return text
		}
		first = cmp.Or(first, text)
	}
	return first
}
