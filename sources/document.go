package sources

import (
	"io"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"paperpipe/paper"
)

// maxTitle is the longest first line, in bytes, that counts as a title.
const maxTitle = 400

// document frames a text file as one record.
func (s *scanner) document(name string, r io.Reader) error {
	text, err := io.ReadAll(io.LimitReader(r, maxRecord+1))
	if err != nil {
		return ended(name, 0, err)
	}
	f := frame{from: &origin{name: name, format: "text", records: 1, kind: documents, read: readDocument}, line: 1, fault: errTooLarge}
	if len(text) <= maxRecord {
		f.text, f.fault = string(text), nil
	}
	return s.emit(f)
}

// readDocument takes the first line for the title, unless the second plainly continues its sentence.
func readDocument(f frame, p *paper.Paper) error {
	if name := f.from.name; name != stdinName {
		p.ID = uncompressed(name)
		p.ID = strings.TrimSuffix(p.ID, path.Ext(p.ID))
	}
	p.Abstract = strings.TrimSpace(strings.ReplaceAll(f.text, "\r\n", "\n"))
	first, rest, ok := strings.Cut(p.Abstract, "\n")
	if next, _ := utf8.DecodeRuneInString(strings.TrimLeft(rest, " \t")); ok && len(first) <= maxTitle && !unicode.IsLower(next) {
		p.Title, p.Abstract = strings.TrimSpace(strings.TrimPrefix(first, "# ")), strings.TrimSpace(rest)
	}
	return nil
}
