package feeds

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"paperpipe/paper"
)

// medlineTag reads "TI  - text", in which the tag is padded to four characters.
func medlineTag(line string) (tag, rest string) {
	tag, spaces, rest := cutTag(line)
	rest, hyphen := cutHyphen(rest)
	if next, _ := utf8.DecodeRuneInString(rest); !hyphen || len(tag) < 2 || len(tag)+spaces != 4 || rest != "" && !unicode.IsSpace(next) {
		return "", ""
	}
	return tag, rest
}

// detectMEDLINE also takes the same format from PubMed Central and ERIC, whose records start with PMC and OWN.
func detectMEDLINE(head string) *Feed {
	var opener string
	switch tags := firstTags(head, 1000, medlineTag); {
	case len(tags) < 2, slices.Contains(tags, "TY"):
		return nil
	case tags[0] != "PMC" && slices.Contains(tags, "PMID"):
		opener = "PMID"
	case tags[0] == "PMC", tags[0] == "OWN":
		opener = tags[0]
	default:
		return nil
	}
	return &Feed{
		Format: "MEDLINE text", Layout: "PubMed",
		split: func(in *input) splitter { return (&medlineSplitter{input: in, opener: opener}).next },
		read: readFields(medlineTag, func(fs fields, p *paper.Paper) error {
			if opener == "PMID" && pmid(fs.first("PMID")) == "" {
				return errNoPMID
			}
			return readMEDLINE(fs, p)
		}),
	}
}

// medlineSplitter ends a record where the next starts, since the format has no end mark.
type medlineSplitter struct {
	*input
	opener       string // the first tag of each record
	lastComplete bool
}

func (s *medlineSplitter) next() (Record, error) {
	// PubMed ends each article with SO, the citation, and gives each book a BTI.
	var open, fromPubMed, complete, ended bool
	for {
		line, err := s.peekLine()
		tag, _ := medlineTag(line)
		switch {
		case err != nil && (!open || !errors.Is(err, io.EOF)):
			return Record{}, err
		case err != nil && !complete && (s.lastComplete || fromPubMed && !ended):
			return Record{}, cutOff(err, "the last record's SO line")
		case err != nil, open && tag == s.opener:
			s.lastComplete = complete
			return s.take(), nil //nolint:nilerr // the end of the file ends the last record
		case !open:
			s.drop()
			open = tag != ""
		}
		fromPubMed, complete = fromPubMed || tag == "STAT", complete || tag == "SO" || tag == "BTI"
		if ended, err = s.readLine(); err != nil {
			return Record{}, err
		}
	}
}

func readMEDLINE(fs fields, p *paper.Paper) error {
	if p.PMID = pmid(fs.first("PMID")); p.PMID != "" {
		p.ID, p.Scheme = p.PMID, paper.SchemePMID
	} else {
		p.ID = fs.first("PMC", "OID")
	}
	if len(fs.all("TI")) > 1 {
		return errors.New("the record has two titles, so the line that starts the next record is missing")
	}
	p.Title = pubMedTitle(fs.first("TI"), fs.first("TT"), fs.first("BTI"))
	p.Abstract = strings.Join(fs.all("AB"), " ")
	p.Venue = fs.first("JT", "TA", "BTI")
	p.Updated = revised(fs.first("LR", "DRDT"))
	setPublished(p, fs.first("DP"), fs.first("DEP", "CTDT"))
	for _, id := range fs.all("AID", "LID") {
		if strings.HasSuffix(id, "[doi]") || strings.Contains(id, "doi.org/") {
			p.DOI = cmp.Or(p.DOI, findDOI(strings.TrimSuffix(id, "[doi]")))
		}
	}
	var keywords []string
	var owner string
	for i, f := range fs {
		switch f.tag {
		case "OTO":
			owner = squeeze(f.text)
		case "OT":
			if owner == authorsKeywords {
				keywords = appendText(keywords, strings.TrimPrefix(squeeze(f.text), "*")) // the mark of a major topic
			}
		case "OAB":
			if p.Abstract == "" && (i+1 == len(fs) || fs[i+1].tag != "OABL" || squeeze(fs[i+1].text) == "eng") {
				p.Abstract = squeeze(f.text)
			}
		}
	}
	setKeywords(p, keywords)
	return nil
}
