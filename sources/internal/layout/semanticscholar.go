package layout

import (
	"cmp"
	"errors"
	"strings"

	"paperpipe/internal/identity"
	"paperpipe/internal/storage/rawjson"
	"paperpipe/paper"
)

// s2Papers has titles and metadata, and no abstracts.
var s2Papers = &layout{
	name:     "Semantic Scholar papers",
	joinRole: Papers,
	keys:     []string{"externalids"},
	matches: func(r Record) bool {
		return r.has("corpusid", "title") && !r.hasAny(names[abstractField]...)
	},
	read: readExternalIDs,
}

// s2Abstracts has no titles.
var s2Abstracts = &layout{
	name:     "Semantic Scholar abstracts",
	joinRole: Abstracts,
	keys:     []string{"openaccessinfo"},
	matches:  func(r Record) bool { return r.has("corpusid", "abstract") && !r.has("title") },
	read:     readExternalIDs,
}

// s2orcV2 has a title and a body, and leaves the abstract to the abstracts data set.
var s2orcV2 = &layout{
	name:     "Semantic Scholar s2orc_v2",
	joinRole: Papers,
	matches: func(r Record) bool {
		return r.has("corpusid", "title") && r.Get("body").Kind() == rawjson.Map && !r.has("abstract")
	},
	read: s2FullText.read,
}

// s2FullText marks title and abstract as spans of the whole text.
var s2FullText = &layout{
	name: "Semantic Scholar s2orc",
	keys: []string{"content", "body"},
	matches: func(r Record) bool {
		return r.has("corpusid") && (r.Get("content").Kind() == rawjson.Map || r.Get("body").Kind() == rawjson.Map)
	},
	read: func(r Record, p *paper.Paper) error {
		content, _ := Record(nil).Parse(string(cmp.Or(r.Get("content"), r.Get("body"))))
		text, annotations := content.Get("text").Text(), content.Get("annotations")
		title, badTitle := firstSpan(text, annotations.Get("title"))
		abstract, badAbstract := firstSpan(text, annotations.Get("abstract"))
		p.Title, p.Abstract = cmp.Or(p.Title, title), cmp.Or(p.Abstract, abstract)
		return cmp.Or(badTitle, badAbstract, readExternalIDs(r, p))
	},
}

func readExternalIDs(r Record, p *paper.Paper) error {
	cmp.Or(r.Get("externalids"), r.at("openaccessinfo.externalids")).Members(func(key string, v rawjson.Value) {
		switch {
		case strings.EqualFold(key, "doi"):
			p.DOI = doi(v)
		case strings.EqualFold(key, "pubmed"):
			p.PMID = identity.PMID(label(v))
		case strings.EqualFold(key, "arxiv"):
			p.ArxivID = label(v)
		}
	})
	return nil
}

var errSpan = errors.New("a title or abstract annotation is not a span of the text")

// firstSpan cuts out the first span of an annotation, which is a string that
// itself holds JSON. Later spans repeat the first. Offsets count code points.
func firstSpan(text string, annotation rawjson.Value) (string, error) {
	if annotation.Kind() == rawjson.String && !isEmpty(annotation) {
		inner := strings.TrimSpace(annotation.Text())
		if end, err := rawjson.Prefix(inner); err != nil || end < len(inner) {
			return "", errSpan
		}
		annotation = rawjson.Value(inner)
	}
	span := child(annotation, "0")
	if span == "" {
		return "", nil
	}
	start, okStart := span.Get("start").Int()
	end, okEnd := span.Get("end").Int()
	if !okStart || !okEnd || start < 0 || end < start {
		return "", errSpan
	}
	from, okStart := byteOffset(text, start)
	size, okEnd := byteOffset(text[from:], end-start)
	if !okStart || !okEnd {
		return "", errSpan
	}
	return strings.Clone(text[from : from+size]), nil
}

func byteOffset(text string, codePoints int) (int, bool) {
	for i := range text {
		if codePoints == 0 {
			return i, true
		}
		codePoints--
	}
	return len(text), codePoints == 0
}

// peS2o has one text, whose first paragraphs are the title and the abstract.
var peS2o = &layout{
	name:    "peS2o",
	scheme:  paper.SchemeSemanticScholar,
	columns: map[field][]string{versionField: nil}, // of the data set
	keys:    []string{"source", "created", "added"},
	matches: func(r Record) bool {
		source := string(r.Get("source"))
		return r.has("text") && !r.hasAny("title", "abstract") && (strings.HasPrefix(source, `"s2`) || strings.HasPrefix(source, `"pes2o`))
	},
	read: func(r Record, p *paper.Paper) error {
		if !r.has("text") {
			return nil
		}
		title, rest, _ := strings.Cut(p.Abstract, "\n\n")
		if isS2ORC(r) {
			rest, _, _ = strings.Cut(rest, "\n\n")
		}
		p.Title, p.Abstract = strings.Clone(title), strings.Clone(rest)
		p.Date, p.Year = date(r.Get("created"), unknownOrder), year(r.Get("created").Text())
		p.Updated = timestamp(r.Get("added"), unknownOrder)
		return nil
	},
}

func isS2ORC(r Record) bool { return strings.Contains(string(r.Get("source")), "s2orc") }
