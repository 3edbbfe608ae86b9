// Package feeds reads the XML and tagged text that providers and reference
// managers write. Records are found serially by their outer marks alone, so
// that a bad one costs only itself, and can then be read in parallel.
package feeds

import (
	"bufio"
	"fmt"

	"paperpipe/paper"
	"paperpipe/sources/internal/layout"
)

// Feed is one file in one of the formats.
type Feed struct {
	Format string // in words, such as "XML"
	Layout string // in words, such as "PubMed"
	// FullText says that the records may have a body, which is not read.
	FullText bool

	split func(*input) splitter
	read  func(r Record, p *paper.Paper) (values, error)
}

// Record is a record that has been found and not yet read.
type Record struct {
	Line  int64
	Text  string
	Fault error // why it cannot be read, if that is already known
}

// A splitter gives records one by one, then io.EOF.
type splitter func() (Record, error)

// values gives the texts that a record has under a path, whatever its case.
type values func(path string) []string

// Detect returns the feed that starts with head, or nil if head is in none of the formats.
func Detect(head string) *Feed {
	for _, detect := range []func(string) *Feed{detectXML, detectWebOfScience, detectMEDLINE, detectRIS, detectBibTeX} {
		if f := detect(head); f != nil {
			return f
		}
	}
	return nil
}

// Records returns a function that gives the records of r one by one, then
// io.EOF. A record of more than limit bytes comes with a Fault and no text. A
// file that is cut off ends in a *decompress.Damage.
func (f *Feed) Records(r *bufio.Reader, limit int) func() (Record, error) {
	return f.split(&input{r: r, limit: limit, line: 1})
}

// Read fills p from a record, and returns what the record has under each of
// paths. It is safe for concurrent use. An error never quotes the record.
func (f *Feed) Read(r Record, paths []string, p *paper.Paper) (layout.Record, error) {
	at, err := f.read(r, p)
	if err != nil {
		return nil, err
	}
	var found layout.Record
	for _, path := range paths {
		if texts := at(path); len(texts) > 0 {
			found = append(found, layout.Member{Key: layout.Key(path), Value: jsonValue(texts)})
		}
	}
	return found, nil
}

func tooMany(what string, limit int) error {
	return fmt.Errorf("the record is %w of %d %s", layout.ErrTooLarge, limit, what)
}
