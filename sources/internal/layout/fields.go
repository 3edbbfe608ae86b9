package layout

import (
	"slices"
	"strings"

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
	arxivField
	fieldCount
)

// names lists each field's keys, best first. The first is its name in a field map.
var names = [fieldCount][]string{
	idField:    {"id", "paper_id", "paperid", "corpusid", "corpus_id", "doc_id", "docid", "document_id", "article_id", "_id", "uid", "pmid", "eid"},
	titleField: {"title", "paper_title", "document_title", "article_title", "headline"},
	abstractField: {
		"abstract", "abstract_text", "abstracttext", "paper_abstract", "paperabstract", "abstract_note", "summary", "text",
	},
	goldField:    {"keywords", "keyword", "keyphrases", "author_keywords", "key_words", "key_phrases"},
	yearField:    {"year", "publication_year", "pub_year"},
	dateField:    {"date", "publication_date", "publicationdate", "published", "pub_date"},
	updatedField: {"updated", "update_date", "updated_date", "updated_at"},
	venueField:   {"venue", "journal", "source_title", "publication_title", "booktitle"},
	studyField:   {"fields_of_study", "mag_field_of_study", "s2fieldsofstudy", "fieldsofstudy", "categories"},
	doiField:     {"doi"},
	arxivField:   {"arxiv_id"},
}

// IDKeys lists the keys that may hold an id, best first.
var IDKeys = slices.Concat(names[idField], []string{"name"})

type alias struct {
	field field
	rank  int
}

var aliases = func() map[string]alias {
	m := map[string]alias{}
	for f, keys := range names {
		for rank, key := range keys {
			m[key] = alias{field(f), rank}
		}
	}
	return m
}()

// common picks each field's value. Metadata falls back from an empty key to
// the next, but a null abstract is not replaced by a summary or a full text.
func common(r Record) (values [fieldCount]rawjson.Value) {
	var ranks [fieldCount]int
	for _, m := range r {
		a, ok := aliases[m.Key]
		if !ok || (a.field > goldField || a.field == idField) && isEmpty(m.Value) {
			continue
		}
		if values[a.field] == "" || a.rank <= ranks[a.field] {
			values[a.field], ranks[a.field] = m.Value, a.rank
		}
	}
	return values
}

func (d *Reader) readCommon(r Record, l *layout, p *paper.Paper) error {
	for f, v := range common(r) {
		f := field(f)
		if v == "" || f == goldField && l.noGold || d.fields.paths[f] != "" && r.at(d.fields.paths[f]) != "" {
			continue
		}
		if err := d.set(p, f, v); err != nil {
			return err
		}
	}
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
		if p.ID = label(v); v.Kind() == rawjson.Number {
			p.ID = strings.TrimSuffix(p.ID, ".0") // pandas makes floats of ids when one is missing
		}
	case titleField:
		p.Title, err = prose(v, "title")
	case abstractField:
		p.Abstract, err = prose(v, "abstract")
	case goldField:
		p.Gold, p.Labelled = phrases(v, d.style.separator), v.Kind() != rawjson.Null
	case yearField:
		p.Year = year(v.Text())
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
	case arxivField:
		p.ArxivID = label(v)
	}
	return err
}
