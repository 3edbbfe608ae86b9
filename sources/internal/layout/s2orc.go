package layout

import (
	"cmp"

	"paperpipe/internal/identity"
	"paperpipe/internal/storage/rawjson"
	"paperpipe/paper"
)

// s2orcMetadata is the 2020 release's metadata, all of whose keys are common ones.
var s2orcMetadata = &layout{
	name:    "S2ORC 2020 metadata",
	scheme:  paper.SchemeSemanticScholar,
	keys:    []string{"has_pdf_parse"},
	matches: func(r Record) bool { return r.has("paper_id") && r.hasAny("has_pdf_parse", "mag_field_of_study") },
}

// s2orcParses has no title, and an abstract that is a list of paragraphs.
var s2orcParses = &layout{
	name:    "S2ORC 2020 PDF parses",
	scheme:  paper.SchemeSemanticScholar,
	keys:    []string{"_pdf_hash"},
	matches: func(r Record) bool { return r.has("paper_id", "abstract") && r.hasAny("_pdf_hash", "body_text") },
}

// s2orc2019 prefers the publisher's abstract to those parsed from the PDF or the LaTeX.
var s2orc2019 = &layout{
	name:   "S2ORC 2019",
	scheme: paper.SchemeSemanticScholar,
	keys:   []string{"metadata", "grobid_parse", "latex_parse"},
	matches: func(r Record) bool {
		return r.has("paper_id", "metadata") && (r.hasAny("grobid_parse", "latex_parse") || !r.hasAny(names[abstractField]...))
	},
	read: func(r Record, p *paper.Paper) (err error) {
		meta, _ := Record(nil).Parse(string(r.Get("metadata")))
		if p.Title, err = prose(cmp.Or(meta.Get("title"), r.Get("title")), "title"); err != nil {
			return err
		}
		p.Year = year(meta.Get("year").Text())
		p.Venue = cmp.Or(label(meta.Get("venue")), label(meta.Get("journal")))
		p.DOI = doi(meta.Get("doi"))
		p.PMID = identity.PMID(label(meta.Get("pubmed_id")))
		p.ArxivID = label(meta.Get("arxiv_id"))
		for _, part := range []rawjson.Value{r.Get("metadata"), r.Get("grobid_parse"), r.Get("latex_parse")} {
			if p.Abstract == "" && err == nil {
				p.Abstract, err = prose(part.Get("abstract"), "abstract")
			}
		}
		return err
	},
}
