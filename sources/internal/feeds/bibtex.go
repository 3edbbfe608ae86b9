package feeds

import (
	"cmp"
	"regexp"
	"strings"

	"paperpipe/paper"
)

var bibEntry = regexp.MustCompile(`(?i)^[ \t]*@(?:(?:string|preamble|comment)\s*[{(]|[a-z]+\s*[{(][^=\n]*,|[a-z]+\s*[{(]\s*$)`)

// detectBibTeX allows comments and a short heading before the first entry, but not a document that ends by citing itself.
func detectBibTeX(head string) *Feed {
	const longestHeading = 400
	if strings.ContainsAny(head[:min(len(head), 1)], "{[<") {
		return nil
	}
	heading, entries := 0, 0
	for line := range strings.Lines(head) {
		switch text := strings.TrimLeft(line, whitespace); {
		case strings.HasPrefix(text, "```"):
			return nil
		case strings.HasPrefix(text, "@") && bibEntry.MatchString(text):
			if entries++; heading <= longestHeading || entries > 2 {
				macros := new(macros)
				return &Feed{
					Format: "BibTeX", Layout: "references",
					split: func(in *input) splitter { return (&bibSplitter{input: in, macros: macros}).next },
					read: func(r Record, p *paper.Paper) (values, error) {
						fs, err := parseEntry(r, macros)
						if err == nil {
							readBibTeX(fs, p)
						}
						return fs.values, err
					},
				}
			}
		case !strings.HasPrefix(text, "%"):
			heading += len(text)
		}
	}
	return nil
}

// readBibTeX never takes the citation key, which is unique only within its file.
func readBibTeX(fs fields, p *paper.Paper) {
	p.Title, p.Abstract = fs.first("title"), fs.first("abstract", "abstractnote")
	if subtitle := fs.first("subtitle"); subtitle != "" {
		p.Title = strings.TrimSpace(heading(p.Title) + subtitle)
	}
	p.Venue = fs.first("journal", "journaltitle", "booktitle")
	setPublished(p, fs.first("year")+" "+fs.first("month")+" "+fs.first("day"), fs.first("date"), fs.first("earlyaccessdate"))
	p.Fields = list(fs.first("web-of-science-categories", "research-areas", "primaryclass"), ";")

	p.DOI, p.PMID = findDOI(fs.first("doi")), pmid(fs.all("pmid", "pubmed_id", "pubmed-id")...)
	switch eprint := fs.first("eprint", "arxivid"); strings.ToLower(fs.first("eprinttype", "archiveprefix")) {
	case "pubmed", "pmid":
		p.PMID = cmp.Or(p.PMID, pmid(eprint))
	case "arxiv", "":
		p.ArxivID, _ = findArxiv("arXiv:" + eprint)
	}
	if !setAccession(p, fs.first("unique-id")) {
		setAccession(p, fs.first("key"))
	}
	readLinks(p, fs.all("url", "journal"))

	// Web of Science keeps its own terms apart, in keywords-plus. Scopus has its own in keywords.
	keywords := splitKeywords(fs.first("author_keywords"))
	origin := strings.Join(fs.all("source", "url", "adsurl", "copyright"), " ")
	if p.Scheme == paper.SchemeWebOfScience {
		keywords = list(fs.first("keywords"), ";")
	} else if all := splitKeywords(fs.first("keywords", "keyword")); keywords == nil &&
		!indexers.MatchString(origin) && !strings.HasPrefix(p.DOI, ieeePrefix) && !hasIndexTerms(all) {
		keywords = all
	}
	setKeywords(p, keywords)
}

func splitKeywords(text string) []string {
	if strings.Contains(text, ";") {
		return list(text, ";")
	}
	return list(text, ",")
}
