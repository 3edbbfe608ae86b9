package layout

import (
	"slices"
	"strings"

	"paperpipe/internal/identity"
	"paperpipe/internal/storage/rawjson"
	"paperpipe/paper"
)

// field is something that a paper has and that data sets name in various ways.
type field int

const (
	idField field = iota
	titleField
	abstractField
	goldField
	yearField
	dateField
	updatedField
	venueField
	studyField
	doiField
	pmidField
	arxivField
	versionField
	fieldCount
)

// names lists each field's keys, best first. The first is its name in a field map.
var names = [fieldCount][]string{
	idField:    {"id", "paper_id", "paperid", "corpusid", "corpus_id", "doc_id", "docid", "document_id", "article_id", "_id", "uid", "pmid", "eid"},
	titleField: {"title", "paper_title", "document_title", "article_title", "headline"},
	abstractField: {
		"abstract", "abstract_text", "abstracttext", "paper_abstract", "paperabstract", "abstract_note", "summary", "text",
	},
	goldField:    {"keywords", "keyword", "keyphrases", authorKeywords, "key_words", "key_phrases"},
	yearField:    {"year", "publication_year", "pub_year"},
	dateField:    {"date", "publication_date", "publicationdate", "published", "pub_date"},
	updatedField: {"updated", "update_date", "updated_date", "updated_at"},
	venueField:   {"venue", "journal", "source_title", "publication_title", "booktitle"},
	studyField:   {"fields_of_study", "mag_field_of_study", "s2fieldsofstudy", "fieldsofstudy", "categories", "field_of_study", "field"},
	doiField:     {"doi"},
	pmidField:    {"pmid", "pubmed_id"},
	arxivField:   {"arxiv_id"},
	versionField: {"version"},
}

// authorKeywords is the key under which the providers' exports give what the authors chose.
const authorKeywords = "author_keywords"

// IDKeys lists the keys that may hold an id, best first.
var IDKeys = slices.Concat(names[idField], []string{"name"})

type alias struct {
	field field
	rank  int
}

// aliases gives the fields that each key may hold.
type aliases map[string][]alias

var usual = newAliases(nil)

func newAliases(columns map[field][]string) aliases {
	m := aliases{}
	for f, keys := range names {
		if own, ok := columns[field(f)]; ok {
			keys = own
		}
		for rank, key := range keys {
			m[key] = append(m[key], alias{field(f), rank})
		}
	}
	return m
}

// pick finds each field's member. Metadata falls back from an empty key to
// the next, but a null abstract is not replaced by a summary or a full text.
func (as aliases) pick(r Record) (members [fieldCount]Member) {
	var ranks [fieldCount]int
	for _, m := range r {
		for _, a := range as[m.Key] {
			if a.field > goldField && isEmpty(m.Value) || a.field == idField && isNoID(m.Value) {
				continue
			}
			if members[a.field].Value == "" || a.rank <= ranks[a.field] {
				members[a.field], ranks[a.field] = m, a.rank
			}
		}
	}
	return members
}

func isNoID(v rawjson.Value) bool {
	return isEmpty(v) || identity.IsPlaceholder(strings.Trim(string(v), `"`))
}

func (d *Reader) readCommon(r Record, l *layout, p *paper.Paper) error {
	members := l.aliases.pick(r)
	for f, m := range &members {
		if m.Value == "" || d.fields.paths[f] != "" && r.at(d.fields.paths[f]) != "" && !l.deletes {
			continue
		}
		if err := d.set(p, field(f), m.Value); err != nil {
			return err
		}
	}
	p.AuthorKeywords = members[goldField].Key == authorKeywords
	return nil
}

func (d *Reader) readMapped(r Record, p *paper.Paper) error {
	for f, path := range d.fields.paths {
		if path == "" {
			continue
		}
		if v := r.at(path); v != "" {
			if err := d.set(p, field(f), v); err != nil {
				return err
			}
		}
	}
	p.Extra = d.fields.extras(r)
	return nil
}

func (d *Reader) set(p *paper.Paper, f field, v rawjson.Value) (err error) {
	switch f {
	case idField:
		if p.ID, p.Scheme = label(v), ""; v.Kind() == rawjson.Number {
			p.ID = strings.TrimSuffix(p.ID, ".0") // pandas makes floats of ids when one is missing
		}
	case titleField:
		p.Title, err = prose(v, "title")
	case abstractField:
		p.Abstract, err = prose(v, "abstract")
	case goldField:
		p.Gold, p.Labelled = phrases(v, d.style.separator), v.Kind() != rawjson.Null
	case yearField:
		if p.Year = year(v.Text()); p.Year == 0 && len(v) < 12 {
			p.Year = year(thousands.Replace(v.Text()))
		}
	case dateField:
		if p.Date = date(v, d.style.order); p.Date == "" && p.Year == 0 {
			p.Year = year(v.Text())
		}
	case updatedField:
		p.Updated = timestamp(v, d.style.order)
	case venueField:
		p.Venue = label(v)
	case studyField:
		p.Fields = distinct(phrases(v, ";"))
	case doiField:
		p.DOI = doi(v)
	case pmidField:
		p.PMID = identity.PMID(label(v))
	case arxivField:
		p.ArxivID = label(v)
	case versionField:
		p.Version = version(v)
	}
	return err
}

// version reads 2, "2" or "v2". Anything else is no revision's number.
func version(v rawjson.Value) int {
	n, ok := rawjson.Value(strings.TrimPrefix(v.Text(), "v")).Int()
	if !ok || n < 0 || n > 9999 {
		return 0
	}
	return n
}
