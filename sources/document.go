package sources

import (
	"fmt"
	"io"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"paperpipe/paper"
)

const (
	maxTitle    = 400     // the longest first line, in bytes, that counts as a title
	maxDocument = 1 << 20 // bytes; the longest papers take a fraction of it
)

// document frames a text file as one record.
func (s *scanner) document(name string, r io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(r, maxDocument+1))
	if err != nil {
		return ended(name, 0, err)
	}
	const advice = "export them as CSV with a header, JSON Lines, RIS or MEDLINE, or give each paper a file"
	f := frame{from: &origin{name: name, format: "text", records: 1, kind: documents, read: readDocument}, line: 1, text: string(data)}
	switch {
	case len(data) > maxDocument:
		return notUnderstood(name, fmt.Errorf("it is past the limit of %d MiB for one paper; if it holds many, %s", maxDocument>>20, advice))
	case holdsMany(f.text):
		return notUnderstood(name, fmt.Errorf("it seems to hold many records, in a form that is not known; %s", advice))
	case !utf8.Valid(data): // the reject names the first bad line
		for line := range strings.Lines(f.text) {
			if !utf8.ValidString(line) {
				break
			}
			f.line++
		}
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
