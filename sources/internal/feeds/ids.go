package feeds

import (
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"paperpipe/paper"
)

var (
	doiPattern    = regexp.MustCompile(`\b10\.\d{4,}(\.\d+)*/\S+`)
	arxivPattern  = regexp.MustCompile(`(?i)(?:arxiv\.org/(?:abs|pdf)/|arxiv(?:\.org)?[:.] ?)(\d{4}\.\d{4,5}|[a-z-]+(?:\.[a-z]{2})?/\d{7})(?:v(\d{1,4}))?`)
	pubMedPattern = regexp.MustCompile(`(?:ncbi\.nlm\.nih\.gov/pubmed/|pubmed\.ncbi\.nlm\.nih\.gov/|\b(?:PMID|PUBMED):? ?)(\d+)`)
	scopusPattern = regexp.MustCompile(`\b2-s2\.0-\d+`)
)

// findDOI returns the first DOI in the texts, without a resolver's address.
func findDOI(texts ...string) string {
	for _, text := range texts {
		doi := text
		if !strings.HasPrefix(text, "10.") || !strings.Contains(text, "/") || strings.Contains(text, " ") {
			doi = doiPattern.FindString(text)
		}
		if unescaped, err := url.PathUnescape(doi); err == nil && strings.Contains(text, "doi.org/") {
			doi = unescaped
		}
		if doi != "" {
			return strings.TrimRight(doi, ",;")
		}
	}
	return ""
}

// findArxiv returns the arXiv id in an address or after "arXiv:", and its version if it has one.
func findArxiv(text string) (id string, version int) {
	m := arxivPattern.FindStringSubmatch(text)
	if m == nil {
		return "", 0
	}
	version, _ = strconv.Atoi(m[2])
	return m[1], version
}

// pmid returns the first of the texts that is a PMID.
func pmid(texts ...string) string {
	for _, text := range texts {
		if id := strings.TrimLeft(text, "0"); isNumber(id) {
			return id
		}
	}
	return ""
}

// readLinks fills the ids that a reference has only in its addresses.
func readLinks(p *paper.Paper, links []string) {
	for _, link := range links {
		if p.DOI == "" && strings.Contains(link, "doi.org/") {
			p.DOI = findDOI(link)
		}
		if m := pubMedPattern.FindStringSubmatch(link); p.PMID == "" && m != nil {
			p.PMID = pmid(m[1])
		}
		if p.ArxivID == "" {
			p.ArxivID, _ = findArxiv(link)
		}
		if id := scopusPattern.FindString(link); p.ID == "" && id != "" {
			p.ID, p.Scheme = id, paper.SchemeScopus
		}
	}
}

// setAccession takes a Web of Science accession number for the paper's id, and says whether the text is one.
func setAccession(p *paper.Paper, text string) bool {
	database, number, _ := strings.Cut(text, ":")
	switch {
	case number == "":
		return false
	case database == "WOS", database == "ISI": // the same numbers, before 2011
		p.ID, p.Scheme = "WOS:"+number, paper.SchemeWebOfScience
	case database == "MEDLINE" && pmid(number) != "":
		p.ID, p.Scheme, p.PMID = pmid(number), paper.SchemePMID, pmid(number)
	default:
		return false
	}
	return true
}
