package feeds

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"paperpipe/internal/storage/decompress"
	"paperpipe/paper"
	"paperpipe/sources/internal/layout"
)

// xmlFormat says which elements of a kind of XML are records. Names have no namespace prefix.
type xmlFormat struct {
	layout  string
	records []string
	// In a list of deletions, each element named deleted is a record.
	deletions []string
	deleted   string
	// fatal, if set, recognises a server's error message among the records. It returns
	// the cause of a failed request, skip for an empty result, and neither for a paper.
	fatal func(record string) (cause string, skip bool)
	// trim, if set, cuts the full text from a record.
	trim func(record string) string
	read func(element, *paper.Paper) error
}

// detectXML goes by the first few elements, since people wrap records in a root of their own.
func detectXML(head string) *Feed {
	if !strings.HasPrefix(strings.TrimLeft(head, whitespace), "<") {
		return nil
	}
	names := append(firstElements(head, 5), "")
	for i, name := range names[:min(len(names)-1, 3)] {
		var format *xmlFormat
		switch next := names[i+1]; {
		case name == "MedlineCitationSet", name == "MedlineCitation", name == "BookDocumentSet":
			format = bareCitations
		case name == "PubmedArticleSet", name == "PubmedBookArticleSet", slices.Contains(pubMed.records, name):
			format = pubMed
		case name == "pmc-articleset", name == "article" && (next == "front" || next == "processing-meta"):
			format = jats
		case name == "OAI-PMH", name == "record" && next == "header":
			if slices.Contains(names, "ListIdentifiers") {
				return nil // it has no papers, and must not pass for a day without any
			}
			format = oai
		case (name == "feed" || name == "entry") && strings.Contains(head, "http://www.w3.org/2005/Atom"):
			format = atom
		default:
			continue
		}
		return format.feed(names[0])
	}
	return nil
}

// firstElements returns up to n names. The decoder neither reads a DTD nor expands its entities.
func firstElements(head string, n int) (names []string) {
	d := xml.NewDecoder(strings.NewReader(strings.ToValidUTF8(head, "?")))
	d.Strict = false
	d.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	for len(names) < n {
		token, err := d.RawToken()
		if err != nil {
			break
		}
		if start, ok := token.(xml.StartElement); ok {
			names = append(names, start.Name.Local)
		}
	}
	return names
}

func (x *xmlFormat) feed(root string) *Feed {
	return &Feed{
		Format: "XML", Layout: x.layout, FullText: x.trim != nil,
		split: func(in *input) splitter { return (&xmlSplitter{input: in, format: x, root: root}).next },
		read: func(r Record, p *paper.Paper) (values, error) {
			if x.trim != nil {
				r.Text = x.trim(r.Text)
			}
			e, err := parseXML(r)
			if err != nil {
				return nil, err
			}
			return e.values, x.read(e, p)
		},
	}
}

// xmlSplitter looks at no more of a tag than its name, so no fault in one record hides the next.
type xmlSplitter struct {
	*input
	format   *xmlFormat
	root     string
	roots    int    // how many are open; files get concatenated
	record   string // the name of the open record, if any
	deleting bool
}

func (s *xmlSplitter) next() (Record, error) {
	for {
		r, err := s.find()
		if err != nil || r.Fault != nil || s.format.fatal == nil {
			return r, err
		}
		if cause, skip := s.format.fatal(r.Text); cause != "" {
			return Record{}, &decompress.Damage{Cause: fmt.Errorf("line %d is the server's error %.80q in place of papers; download the file again", r.Line, cause)}
		} else if !skip {
			return r, nil
		}
	}
}

func (s *xmlSplitter) find() (Record, error) {
	for {
		ahead, err := s.toTag()
		if err != nil {
			return Record{}, s.end(err)
		}
		name, closing := tagName(ahead)
		isRecord := slices.ContainsFunc(s.format.records, func(r string) bool { return r == string(name) })
		switch {
		case len(name) == 0:
			err = s.skipUnparsed(ahead)
		case s.record != "" && !closing && isRecord && (string(name) != "error" || s.record == "error"),
			s.record != "" && s.record != s.root && closing && string(name) == s.root,
			s.record != "" && s.record == s.format.deleted && (!closing || string(name) != s.record):
			missing := s.record
			s.record = ""
			return s.reject("</" + missing + "> is missing"), nil
		case s.record != "" && closing && string(name) == s.record:
			_, err := s.through('>')
			if err != nil {
				return Record{}, s.end(err)
			}
			s.record = ""
			return s.take(), nil
		case s.record != "":
			s.skipBracket()
		default:
			var r *Record
			if r, err = s.outside(string(name), closing, isRecord); r != nil {
				return *r, nil
			}
		}
		if err != nil {
			return Record{}, s.end(err)
		}
	}
}

// outside reads a tag that is in no record, and returns a record if the tag alone makes one.
func (s *xmlSplitter) outside(name string, closing, isRecord bool) (*Record, error) {
	s.drop()
	isRecord = isRecord || s.deleting && name == s.format.deleted
	if isRecord && !closing {
		s.record, s.deleting = name, s.deleting && name == s.format.deleted
	}
	if !isRecord && name != s.root && !slices.Contains(s.format.deletions, name) {
		s.skipBracket()
		return nil, nil
	}
	if _, err := s.through('>'); err != nil {
		return nil, err
	}
	switch empty := bytes.HasSuffix(s.text, []byte("/>")); {
	case isRecord && closing:
		return new(s.reject("<" + name + "> is missing")), nil
	case isRecord && empty:
		s.record = ""
		return new(s.take()), nil
	case isRecord, empty:
	case name != s.root:
		s.deleting = !closing
	case closing:
		s.roots--
	default:
		s.roots++
	}
	return nil, nil
}

// toTag collects up to the next '<', and returns the bytes that start with it.
func (s *xmlSplitter) toTag() ([]byte, error) {
	const longestName = 64
	for {
		if _, err := s.r.Peek(1); err != nil {
			return nil, err
		}
		window, _ := s.r.Peek(s.r.Buffered())
		i := bytes.IndexByte(window, '<')
		if i < 0 {
			i = len(window)
		}
		s.add(window[:i])
		_, _ = s.r.Discard(i)
		if len(window)-i >= longestName {
			return window[i : i+longestName], nil
		} else if i < len(window) {
			return s.peek(longestName)
		}
	}
}

func (s *xmlSplitter) skipBracket() {
	s.add([]byte("<"))
	_, _ = s.r.Discard(1)
}

// skipUnparsed passes over a comment, CDATA or a processing instruction, in which tags mean nothing.
func (s *xmlSplitter) skipUnparsed(ahead []byte) error {
	for _, marks := range [...][2]string{{"<!--", "-->"}, {"<![CDATA[", "]]>"}, {"<?", "?>"}} {
		if bytes.HasPrefix(ahead, []byte(marks[0])) {
			for {
				if part, err := s.through('>'); err != nil || bytes.HasSuffix(part, []byte(marks[1])) || bytes.HasSuffix(s.text, []byte(marks[1])) {
					return cutOff(err, marks[1])
				}
			}
		}
	}
	s.skipBracket()
	return nil
}

func (s *xmlSplitter) end(err error) error {
	switch {
	case s.record != "":
		return cutOff(err, "</"+s.record+">")
	case s.roots > 0:
		return cutOff(err, "</"+s.root+">")
	}
	return err
}

// tagName returns the name, without its prefix, of the tag that text starts with.
func tagName[Text string | []byte](text Text) (name Text, closing bool) {
	start := 1
	if closing = len(text) > 1 && text[1] == '/'; closing {
		start++
	}
	end := start
	for ; end < len(text) && nameBytes[text[end]]; end++ {
		if text[end] == ':' {
			start = end + 1
		}
	}
	return text[start:end], closing
}

var nameBytes = func() (set [256]bool) {
	for c := range set {
		set[c] = isLetter(byte(c)) || isDigit(byte(c)) || c >= 0x80 || strings.ContainsRune("-_.:", rune(c))
	}
	return set
}()

func deletion(p *paper.Paper, id, scheme string) error {
	p.ID, p.Scheme = id, scheme
	return layout.ErrDeleted
}
