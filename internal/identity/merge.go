package identity

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"

	"paperpipe/paper"
)

// Merge returns the paper's values, each from the record that counts most among
// those that carry it. It needs a standing record.
func (p Resolved) Merge(records []Record) paper.Paper {
	var m paper.Paper
	for _, i := range p.Standing {
		r := &records[i]
		m.Title, m.Scheme, m.Venue = cmp.Or(r.Title, m.Title), cmp.Or(r.Scheme, m.Scheme), cmp.Or(r.Venue, m.Venue)
		m.DOI, m.PMID, m.ArxivID = cmp.Or(r.DOI, m.DOI), cmp.Or(r.PMID, m.PMID), cmp.Or(r.ArxivID, m.ArxivID)
		m.Year, m.Date = cmp.Or(r.Year, m.Year), cmp.Or(r.Date, m.Date)
		m.Updated, m.Version = cmp.Or(r.Updated, m.Updated), cmp.Or(r.Version, m.Version)
		m.Extra = MergeExtra(m.Extra, r.Extra)
		if len(r.Fields) > 0 {
			m.Fields = r.Fields
		}
		if len(r.Gold) > 0 || r.Labelled && !m.Labelled {
			m.Gold, m.Labelled, m.AuthorKeywords = r.Gold, r.Labelled, r.AuthorKeywords
		}
	}
	text := &records[p.Text]
	m.Abstract, m.Lang, m.LangScore, m.Tokenised, m.News = text.Abstract, text.Lang, text.LangScore, text.Tokenised, text.News
	origin := &records[p.Origin(records)]
	m.ID, m.SourceFile, m.SourceLine = origin.ID, origin.SourceFile, origin.SourceLine
	return m
}

// Origin returns the first record that has the standing text and its date, so
// that a mere copy of a paper changes nothing about it.
func (p Resolved) Origin(records []Record) int {
	text := &records[p.Text]
	for _, i := range p.Standing {
		if r := &records[i]; r.Abstract == text.Abstract && r.Title == text.Title && r.Updated == text.Updated && r.Version == text.Version {
			return i
		}
	}
	return p.Text
}

// MergeExtra lays one JSON object over another. A null or an empty string replaces nothing.
func MergeExtra(under, over string) string {
	if under == "" || over == "" || under == over {
		return cmp.Or(over, under)
	}
	var old, values map[string]json.RawMessage
	if json.Unmarshal([]byte(under), &old) != nil || json.Unmarshal([]byte(over), &values) != nil || values == nil {
		return over
	}
	maps.DeleteFunc(old, func(key string, _ json.RawMessage) bool {
		v, has := values[key]
		return has && string(v) != "null" && string(v) != `""`
	})
	if len(old) == 0 {
		return over
	}
	maps.Copy(values, old)
	var merged bytes.Buffer
	encoder := json.NewEncoder(&merged)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(values) != nil {
		return over
	}
	return string(bytes.TrimSpace(merged.Bytes()))
}
