package layout

import (
	"errors"
	"fmt"
	"slices"

	"paperpipe/internal/storage/rawjson"
)

// wrapsRecords returns an error that says what to do if r is no paper but holds papers.
func wrapsRecords(r Record, fields FieldMap) error {
	if titles := length(r.Get("title")); titles > 1 && titles == length(r.Get("abstract")) && r.Get("doi").Kind() != rawjson.String {
		return errors.New("it has a list of titles and a list of abstracts; write one object for each paper")
	}
	own := usual.pick(r)
	if fields.covers(r) || r.has("abstract") || Recognised(r, fields) && own[idField].Value+own[doiField].Value != "" {
		return nil // a paper may well list those that it cites
	}
	return findRecords(r, "", fields, 0)
}

func findRecords(r Record, prefix string, fields FieldMap, depth int) error {
	const maxDepth = 4
	keyed := 0
	for _, m := range r {
		switch {
		case slices.Contains([]string{"references", "citations", "sections"}, m.Key):
		case m.Value.Kind() == rawjson.List && isPaper(child(m.Value, "0"), fields):
			return fmt.Errorf("its records are in a list inside it; name that with --records %.80q", prefix+m.Key)
		case isPaper(m.Value, fields) && (len(m.Key) != 2 || isNumber(m.Key)): // not one paper in two languages
			if keyed++; keyed == 2 {
				return errors.New("its records are the values of an object; write them as a list, or one on each line")
			}
		case m.Value.Kind() == rawjson.Map && depth < maxDepth:
			inner, _ := Record(nil).Parse(string(m.Value))
			if err := findRecords(inner, prefix+m.Key+".", fields, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// isPaper is stricter than Recognised, to which any object with a text is a paper.
func isPaper(v rawjson.Value, fields FieldMap) bool {
	if v.Kind() != rawjson.Map {
		return false
	}
	r, _ := Record(nil).Parse(string(v))
	l := recognise(r, fields)
	return l != nil && (l != plain || r.hasAny(names[titleField]...) && r.hasAny("abstract", "summary") || fields.covers(r))
}

func length(list rawjson.Value) (n int) {
	list.Elements(func(rawjson.Value) { n++ })
	return n
}
