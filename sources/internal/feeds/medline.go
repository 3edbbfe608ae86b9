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
	tags := firstTags(head, 2, medlineTag)
	if len(tags) < 2 || !slices.Contains([]string{"PMID", "PMC", "OWN"}, tags[0]) {
		return nil
	}
	return &Feed{
		Format: "MEDLINE text", Layout: "PubMed", read: readFields(medlineTag, readMEDLINE),
		split: func(in *input) splitter { return (&medlineSplitter{input: in, opener: tags[0]}).next },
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
			return s.take(), nil
		case !open:
			s.drop()
			open = tag == s.opener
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
	} else if len(fs) > 0 && fs[0].tag == "PMID" {
		return errNoPMID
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
