package feeds

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"paperpipe/paper"
)

// risTag returns a reader of "TI  - text". Some exporters put one space before the hyphen,
// which in any other file is more likely a line of text that starts like "UK - based".
func risTag(marks ...string) tagReader {
	return func(line string) (tag, rest string) {
		if strings.HasPrefix(line, "ER -") && isBlank(line[4:]) {
			return "ER", ""
		}
		if len(line) < 2 || !isTag(line[:2]) {
			return "", ""
		}
		for _, mark := range marks {
			if rest, ok := strings.CutPrefix(line[2:], mark); ok {
				return line[:2], rest
			}
		}
		if tag, rest := medlineTag(line); len(tag) == 3 || tag == "PMID" { // "HER2-" is more likely a keyword
			return tag, rest
		}
		return "", ""
	}
}

func detectRIS(head string) *Feed {
	for _, cut := range []tagReader{risTag("  -"), risTag("  -", " -")} {
		if tags := firstTags(head, 8, cut); len(tags) >= 2 && slices.Contains(tags, "TY") {
			return &Feed{
				Format: "RIS", Layout: "references", read: readFields(cut, readRIS),
				split: func(in *input) splitter { return func() (Record, error) { return nextRIS(in, cut) } },
			}
		}
	}
	return nil
}

// nextRIS starts a record at any tag, as TY is not always first. Ovid has stray tags between
// records, so those that lead to neither TY nor ER before a blank line are dropped.
func nextRIS(in *input, cut tagReader) (Record, error) {
	var open, typed, titled bool
	for {
		line, err := in.peekLine()
		tag, _ := cut(line)
		switch {
		case err != nil && (typed || titled):
			return Record{}, cutOff(err, "the last record's ER line")
		case err != nil:
			return Record{}, err
		case typed && tag == "TY":
			return in.reject("the record's ER line is missing"), nil
		case !open, !typed && !titled && isBlank(line):
			in.drop()
			open = tag != "" && tag != "ER"
		}
		typed, titled = typed || tag == "TY", titled || tag == "TI" || tag == "T1"
		if _, err := in.readLine(); err != nil {
			return Record{}, err
		}
		if open && tag == "ER" {
			return in.take(), nil
		}
	}
}

// indexers matches the databases whose exports mix their index terms with the authors' keywords.
var indexers = regexp.MustCompile(`(?i)scopus|embase|medline|pubmed|\bnlm\b|ovid|ebsco|cinahl|proquest|psyc|cochrane|\beric\b|` +
	`web of science|webofscience|\bwos:|\bisi:|ieee|inspec|compendex|engineering ?village|\bcabi?\b|lilacs|agricola|adsabs|\barxiv\b|openalex`)

// readRIS never takes ID, which is a reference manager's own number for the record.
func readRIS(fs fields, p *paper.Paper) error {
	p.Title = fs.first("TI", "T1", "CT", "BT")
	p.Abstract = cmp.Or(strings.Join(slices.Compact(fs.all("AB")), " "), strings.Join(slices.Compact(fs.all("N2")), " "))
	if p.Venue = fs.first("JF", "T2", "JO", "BT", "JA", "J2"); p.Venue == p.Title {
		p.Venue = ""
	}
	year, _ := parseDate(fs.first("PY", "Y1"))
	day := fs.first("DA")
	if own, _ := parseDate(day); own == 0 && day != "" && isLetter(day[0]) { // "Mar 1"
		day = strconv.Itoa(year) + " " + day
	}
	setPublished(p, fs.first("PY"), fs.first("Y1"), day)

	links := fs.all("UR", "L2")
	p.DOI, p.PMID = findDOI(fs.all("DO", "DOI", "DI", "L3", "M3")...), pmid(fs.first("PM", "PMID"))
	readLinks(p, links)
	database := strings.Join(fs.all("DB", "DP"), " ")
	switch lower := strings.ToLower(database); {
	case setAccession(p, fs.first("AN")):
	case strings.Contains(lower, "scopus"):
		p.PMID = cmp.Or(p.PMID, pmid(fs.first("C2")))
	case strings.Contains(lower, "embase"):
		// Conference abstracts share the DOI of their supplement, so Embase's own number comes first.
		p.ID, p.PMID = cmp.Or(embaseNumber.FindString(fs.first("U2")), p.ID), cmp.Or(p.PMID, pmid(fs.first("C5")))
	case lower == "nlm", strings.Contains(lower, "pubmed"), strings.Contains(lower, "medline"):
		if strings.Contains(lower, "ovid") {
			p.PMID = cmp.Or(p.PMID, pmid(fs.first("AN", "ID"))) // here ID is Ovid's, and so MEDLINE's
		} else if !strings.Contains(lower, "central") && !strings.Contains(lower, "proquest") {
			p.PMID = cmp.Or(p.PMID, pmid(fs.first("AN")))
		}
		if p.PMID != "" {
			p.ID, p.Scheme = p.PMID, paper.SchemePMID
		}
	}

	var keywords []string
	for _, f := range fs {
		if f.tag == "KW" { // EndNote gives each a line of one field
			for line := range strings.Lines(f.text) {
				keywords = appendText(keywords, squeeze(line))
			}
		}
	}
	origin := strings.Join(append(links, database, fs.first("AN")), " ")
	if !indexers.MatchString(origin) && !strings.HasPrefix(p.DOI, ieeePrefix) && !hasIndexTerms(keywords) {
		setKeywords(p, keywords)
	}
	return nil
}

var embaseNumber = regexp.MustCompile(`^L\d+$`)

// ieeePrefix starts the DOIs of IEEE, whose exports add its thesaurus terms and do not name their origin.
const ieeePrefix = "10.1109/"
