// Package identity says which records are one paper, and which of its texts
// and values stand. It is pure, and prep and keyphrase share it.
package identity

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"paperpipe/paper"
)

// Version changes whenever the same records would get other ids or resolve otherwise.
const Version = 1

// Assign gives a paper its id: the source's own; without one its DOI, PMID or
// arXiv id; without those a hash of its text. It sets Scheme and Version where
// the id shows them, and tidies DOI, PMID and ArxivID. A second call changes nothing.
func Assign(p *paper.Paper) {
	if p.DOI = bareDOI(p.DOI); IsPlaceholder(p.DOI) {
		p.DOI = ""
	}
	p.PMID = PMID(p.PMID)
	if IsPlaceholder(p.ArxivID) {
		p.ArxivID = ""
	}
	arxiv, version := Arxiv(p.ArxivID)
	if IsPlaceholder(p.ID) {
		if p.ID, p.Scheme = cmp.Or(DOI(p.DOI), p.PMID, arxiv), ""; p.ID == "" {
			p.ID = TextID(TextHash(p))
			return
		}
	}
	key, scheme, own := parse(p.ID)
	switch key {
	case p.PMID:
		scheme = cmp.Or(scheme, paper.SchemePMID)
	case arxiv:
		own = cmp.Or(own, version)
	}
	p.Scheme, p.Version = cmp.Or(p.Scheme, scheme), cmp.Or(p.Version, own)
	switch p.Scheme {
	case paper.SchemeDOI:
		p.DOI = cmp.Or(p.DOI, bareDOI(p.ID))
	case paper.SchemePMID:
		p.PMID = cmp.Or(p.PMID, PMID(key))
	case paper.SchemeArxiv:
		p.ArxivID = cmp.Or(p.ArxivID, key)
	}
}

// Key returns the form in which ids compare. Records with different keys are
// different papers; Resolve decides among those that share one.
func Key(id string) string {
	key, _, _ := parse(id)
	return key
}

// Scheme returns the scheme that an id's spelling shows, or "".
func Scheme(id string) string {
	_, scheme, _ := parse(id)
	return scheme
}

// IsPlaceholder reports whether a value only says that there is no id.
func IsPlaceholder(id string) bool {
	if id = strings.TrimSpace(id); len(id) > len("not applicable") || isNumber(id) {
		return false
	}
	switch strings.ToLower(strings.Trim(id, `-–—?.#<>()[]_ `)) {
	case "", "n/a", "n.a", "na", "none", "nan", "null", "nil", `\n`, "undefined", "unknown", "missing", "tbd", "not available", "not applicable":
		return true
	}
	return false
}

// TextHash returns the SHA-256 of the title, a NUL and the abstract.
func TextHash(p *paper.Paper) [sha256.Size]byte {
	var room [4096]byte
	return sha256.Sum256(append(append(append(room[:0], p.Title...), 0), p.Abstract...))
}

// TextID is the id of a paper that has only its text to go by.
func TextID(hash [sha256.Size]byte) string { return hex.EncodeToString(hash[:16]) }

// Qualified is the id of a paper whose own id an earlier paper has.
func Qualified(file, id string) string { return file + ":" + id }

// Unique is the id of a paper whose qualified id is taken too.
func Unique(qualified string, hash [sha256.Size]byte) string {
	return qualified + ":" + hex.EncodeToString(hash[:6])
}

// DOI returns a DOI in lower case and without a resolver's prefix, or "" if s is none.
func DOI(s string) string {
	s = bareDOI(s)
	rest, ok := strings.CutPrefix(s, "10.")
	registrant, suffix, _ := strings.Cut(rest, "/")
	if !ok || suffix == "" || !isNumber(strings.ReplaceAll(registrant, ".", "")) {
		return ""
	}
	return strings.ToLower(s)
}

func bareDOI(s string) string {
	if s = strings.TrimSpace(s); s == "" || s[0] == '1' {
		return s
	}
	if rest, ok := cutPrefix(withoutProtocol(s), "doi.org/", "dx.doi.org/"); ok {
		if unescaped, err := url.PathUnescape(rest); err == nil {
			return unescaped
		}
		return rest
	}
	s, _ = cutPrefix(s, "doi:", "doi ", "info:doi/", "urn:doi:")
	return s
}

// PMID returns a PubMed id as a bare number, or "" if s is none.
func PMID(s string) string {
	s, _ = cutPMIDPrefix(withoutProtocol(strings.TrimSpace(s)))
	if s = strings.TrimLeft(strings.TrimSuffix(strings.TrimSuffix(s, "/"), ".0"), "0"); !isNumber(s) {
		return ""
	}
	return s
}

func cutPMIDPrefix(s string) (string, bool) {
	return cutPrefix(s, "pmid:", "pmid ", "pubmed:", "pubmed.ncbi.nlm.nih.gov/", "ncbi.nlm.nih.gov/pubmed/")
}

var arxivID = regexp.MustCompile(`^(?:(\d\d(?:0[1-9]|1[0-2])\.\d{4,5})|([a-z-]+)(?:\.[A-Za-z-]+)?(/\d\d(?:0[1-9]|1[0-2])\d{3}))(?:v(\d{1,3}))?$`)

// Arxiv splits an arXiv id from its version, which is 0 if it has none. id is "" if s is no arXiv id.
func Arxiv(s string) (id string, version int) {
	s, _ = cutPrefix(withoutProtocol(strings.TrimSpace(s)), "arxiv:", "arxiv.org/abs/", "arxiv.org/pdf/", "oai:arxiv.org:")
	if len(s) < 9 || s[4] != '.' && !strings.Contains(s, "/") {
		return "", 0
	}
	m := arxivID.FindStringSubmatch(strings.TrimSuffix(s, ".pdf"))
	if m == nil {
		return "", 0
	}
	version, _ = strconv.Atoi(m[4])
	return m[1] + m[2] + m[3], version
}

func parse(id string) (key, scheme string, version int) {
	if !strings.ContainsAny(id, "./: ") {
		// OpenAlex's numbers are long; W1 may be anybody's.
		if len(id) > 7 && id[0] == 'W' && isNumber(id[1:]) {
			scheme = paper.SchemeOpenAlex
		}
		return id, scheme, 0
	}
	bare := withoutProtocol(id)
	if work, ok := cutPrefix(bare, "openalex.org/works/", "openalex.org/"); ok {
		return strings.ToUpper(work), paper.SchemeOpenAlex, 0
	}
	if doi := DOI(id); doi != "" {
		return doi, paper.SchemeDOI, 0
	}
	if _, ok := cutPMIDPrefix(bare); ok && PMID(id) != "" {
		return PMID(id), paper.SchemePMID, 0
	}
	if number, ok := cutPrefix(id, "corpusid:"); ok {
		return number, paper.SchemeSemanticScholar, 0
	}
	if number, ok := cutPrefix(id, "2-s2.0-", "scopus_id:"); ok {
		return "2-s2.0-" + number, paper.SchemeScopus, 0
	}
	if number, ok := cutPrefix(id, "wos:", "isi:"); ok {
		return "WOS:" + number, paper.SchemeWebOfScience, 0
	}
	if arxiv, version := Arxiv(id); arxiv != "" {
		return arxiv, paper.SchemeArxiv, version
	}
	return id, "", 0
}

func withoutProtocol(s string) string {
	s, _ = cutPrefix(s, "https://", "http://")
	s, _ = cutPrefix(s, "www.")
	return s
}

// cutPrefix cuts the first of some prefixes that s has, in any case, and the spaces after it.
func cutPrefix(s string, prefixes ...string) (string, bool) {
	for _, prefix := range prefixes {
		if len(s) > len(prefix) && strings.EqualFold(s[:len(prefix)], prefix) {
			return strings.TrimSpace(s[len(prefix):]), true
		}
	}
	return s, false
}

func isNumber(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}
