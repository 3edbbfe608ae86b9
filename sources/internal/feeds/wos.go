package feeds

import (
	"regexp"
	"strings"

	"paperpipe/paper"
)

// wosTag reads "TI text". A line that continues a field is indented.
func wosTag(line string) (tag, rest string) {
	tag, spaces, rest := cutTag(line)
	if len(tag) != 2 || spaces == 0 && !isBlank(rest) && tag != "EF" { // the next file may follow EF at once
		return "", ""
	}
	return tag, rest
}

// wosStart matches the file's header or, where that is cut away or altered, a first record's type and next tag.
var wosStart = regexp.MustCompile(`(?m)^(FN[ \xa0].*\s+(VR[ \xa0]\d|PT[ \xa0][A-Z]\s)|PT[ \xa0][A-Z]\s*\n[A-Z][A-Z\d][ \xa0])`)

func detectWebOfScience(head string) *Feed {
	head = head[:min(len(head), longestPreamble)]
	if !strings.Contains(head, "PT") && !strings.Contains(head, "VR") || !wosStart.MatchString(head) {
		return nil
	}
	return &Feed{
		Format: "tagged text", Layout: "Web of Science", read: readFields(wosTag, readWebOfScience),
		split: func(in *input) splitter { return (&wosSplitter{input: in}).next },
	}
}

type wosSplitter struct {
	*input
	inFile bool // between FN and EF
}

func (s *wosSplitter) next() (Record, error) {
	for open := false; ; {
		line, err := s.peekLine()
		tag, _ := wosTag(line)
		switch {
		case err != nil && open:
			return Record{}, cutOff(err, "the last record's ER line")
		case err != nil && s.inFile:
			return Record{}, cutOff(err, "the last line, EF,")
		case err != nil:
			return Record{}, err
		case open && tag == "PT":
			return s.reject("the record's ER line is missing"), nil
		case open:
		case tag == "FN", tag == "EF":
			s.inFile = tag == "FN"
		default:
			s.drop()
			open = tag != "" && tag != "VR" && tag != "ER"
		}
		if _, err := s.readLine(); err != nil {
			return Record{}, err
		}
		if open && tag == "ER" {
			return s.take(), nil
		}
	}
}

// readWebOfScience leaves out ID, the Keywords Plus, which a program takes from the titles of cited papers.
func readWebOfScience(fs fields, p *paper.Paper) error {
	p.Title, p.Abstract, p.Venue = fs.first("TI"), fs.first("AB"), fs.first("SO")
	p.DOI, p.PMID = findDOI(fs.first("DI")), pmid(fs.first("PM"))
	if id := fs.first("UT"); !setAccession(p, id) && id != "" {
		p.ID, p.Scheme = id, paper.SchemeWebOfScience
	}
	p.Fields = list(fs.first("WC", "SC"), ";")
	setPublished(p, fs.first("PY")+" "+fs.first("PD"), fs.first("EA"))
	setKeywords(p, list(fs.first("DE"), ";"))
	return nil
}
