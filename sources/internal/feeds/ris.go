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
func risTag(oneSpace bool) tagReader {
	return func(line string) (tag, rest string) {
		tag, spaces, rest := cutTag(line)
		rest, hyphen := cutHyphen(rest)
		switch {
		case !hyphen:
		case len(tag) == 2 && (spaces == 2 || spaces == 1 && (oneSpace || tag == "ER" && isBlank(rest))),
			tag == "DOI" && spaces > 0, tag == "PMID":
			return tag, rest
		}
		return "", ""
	}
}

func detectRIS(head string) *Feed {
	for _, cut := range []tagReader{risTag(false), risTag(true)} {
		if tags := firstTags(head, 1000, cut); len(tags) >= 2 && slices.Contains(tags, "TY") {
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
	origin := strings.Join(append(fs.all("DB", "DP", "AN"), links...), " ")
	readRISIDs(fs, links, p)

	var keywords []string
	for _, f := range fs {
		if f.tag == "KW" { // EndNote gives each a line of one field
			for line := range strings.Lines(f.text) {
				keywords = appendText(keywords, squeeze(line))
			}
		}
	}
	if !indexers.MatchString(origin) && !strings.HasPrefix(p.DOI, ieeePrefix) && !hasIndexTerms(keywords) {
		setKeywords(p, keywords)
	}
	return nil
}

// readRISIDs finds the ids in the places where each database puts them.
func readRISIDs(fs fields, links []string, p *paper.Paper) {
	p.DOI, p.PMID = findDOI(fs.all("DO", "DOI", "DI", "L3", "M3")...), pmid(fs.first("PM", "PMID"))
	readLinks(p, slices.Concat(links, fs.all("PM", "C3"))) // Cochrane writes "PUBMED 123"
	database, linked := strings.ToLower(strings.Join(fs.all("DB", "DP"), " ")), strings.Join(links, " ")+" "
	accession := fs.first("AN")
	// ID is a reference manager's local number, unless Ovid's link shows it to be the database's.
	if id := fs.first("ID"); id != "" && strings.Contains(linked, "&AN="+id+" ") {
		p.ID, p.Scheme, accession = id, "", id
	}
	switch has := strings.Contains; {
	case setAccession(p, accession):
	case has(database, "scopus"):
		p.PMID = cmp.Or(p.PMID, pmid(fs.first("C2")))
	case has(database, "embase"):
		// Conference abstracts share the DOI of their supplement, so Embase's own number comes first.
		p.ID, p.PMID = cmp.Or(p.ID, embaseNumber.FindString(fs.first("U2", "AN"))), cmp.Or(p.PMID, pmid(fs.first("C5")))
	case has(database, "central"), has(database+linked, "proquest"): // their accession numbers are not PMIDs
	case database == "nlm", has(database, "pubmed"), has(database, "medline"):
		if p.PMID = cmp.Or(p.PMID, pmid(accession)); p.PMID != "" {
			p.ID, p.Scheme = p.PMID, paper.SchemePMID
		}
	}
}

var embaseNumber = regexp.MustCompile(`^L\d+$`)

// ieeePrefix starts the DOIs of IEEE, whose exports add its thesaurus terms and do not name their origin.
const ieeePrefix = "10.1109/"
