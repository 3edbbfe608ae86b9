// Package layout recognises which data set a record comes from, and turns it
// into a paper. It sees only keys and values, so every layout reads from JSON,
// CSV and Parquet alike.
package layout

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"paperpipe/paper"
)

// ErrDeleted is what reading a record gives if the provider deletes a paper with it.
var ErrDeleted = errors.New("the provider deleted this paper")

// A layout adds what is peculiar to a data set to the common fields.
type layout struct {
	name    string
	matches func(Record) bool
	// read, if there is one, runs after the common fields are set.
	read func(Record, *paper.Paper) error
	// keys are those that matches and read use beyond the common fields.
	keys []string
	// noGold says that any keywords in the record are a machine's.
	noGold bool
}

// layouts runs from the particular to the general; a record has the first that matches.
var layouts = []*layout{
	ownPapers, ownDocuments, openAlex, s2orc2019, s2orcParses, s2orcMetadata,
	s2FullText, s2Abstracts, s2Papers, peS2o, arxiv, deepKPG, sourceAndTarget, midas, plain,
}

func recognise(r Record, fields FieldMap) *layout {
	for _, l := range layouts {
		if l.matches(r) {
			return l
		}
	}
	if fields.covers(r) {
		return plain
	}
	return nil
}

// Reader reads the records of one file. It is safe for concurrent use.
type Reader struct {
	Name     string   // of the layout, for the log
	Labelled bool     // whether the file has gold keyphrases
	Mapped   FieldMap // the paths of the field map that the sample has

	layout *layout
	fields FieldMap
	style  style
}

// Detect chooses the layout that most of a file's first records have.
func Detect(sample []Record, fields FieldMap) (*Reader, error) {
	votes := map[*layout]int{}
	for _, r := range sample {
		votes[recognise(r, fields)]++
	}
	best := slices.MaxFunc(layouts, func(a, b *layout) int { return votes[a] - votes[b] })
	if votes[best] == 0 {
		if slices.ContainsFunc(sample, unexplained) {
			return nil, Unknown(sample)
		}
		best = plain
	}
	d := &Reader{Name: best.name, layout: best, fields: fields, Mapped: fields.Seen(sample)}
	d.style = observe(sample, fields)
	for _, r := range sample {
		var p paper.Paper
		if d.Read(r, &p) == nil && p.Labelled {
			d.Labelled = true
			break
		}
	}
	if best == plain {
		d.Name = d.style.name(d.Labelled)
	}
	return d, nil
}

// Unknown is the error for records of no known layout.
func Unknown(sample []Record) error {
	const most = 30
	var keys []string
	for _, r := range sample {
		for _, m := range r {
			if key := fmt.Sprintf("%.40q", m.Key); len(keys) < most && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	return fmt.Errorf("unknown layout: no abstract among the keys %s; "+
		"say where the text is with --field abstract=KEY and --field title=KEY", strings.Join(keys, ", "))
}

// Read fills p from r. An error means that the record is malformed, and never quotes it.
func (d *Reader) Read(r Record, p *paper.Paper) error {
	// Files do get concatenated, so a record that is plainly of another layout is read as that.
	l := recognise(r, d.fields)
	if l == nil || l == plain {
		l = d.layout
	}
	if err := d.readCommon(r, l, p); err != nil {
		return err
	}
	if l.read != nil {
		if err := l.read(r, p); err != nil {
			return err
		}
	}
	if err := d.readMapped(r, p); err != nil {
		return err
	}
	if l == plain {
		p.Labelled = p.Labelled || d.Labelled
		p.News = d.style.news
	}
	if p.Year == 0 {
		p.Year = year(p.Date)
	}
	return nil
}

// Warnings lists what the user should know was left out of the file's papers.
func (d *Reader) Warnings() []string {
	var warnings []string
	if d.style.ambiguous && d.style.order == unknownOrder {
		warnings = append(warnings, "dates such as 01/02/2024 may be day or month first, so only the year is kept; write them as YYYY-MM-DD")
	}
	if d.layout == plain && d.style.untitled {
		warnings = append(warnings, "no key is known as the title, so the papers have none; name it with --field title=KEY")
	}
	return warnings
}

// Half says which half of a Semantic Scholar release the file is.
type Half byte

// The halves, in the order in which a join wants them.
const (
	NoJoin Half = iota // the file needs no join
	Papers
	Abstracts
)

// Half returns the file's part in a join.
func (d *Reader) Half() Half {
	switch d.layout {
	case s2Papers:
		return Papers
	case s2Abstracts:
		return Abstracts
	}
	return NoJoin
}

// Uses says whether any layout, or the field map, looks at a top-level key.
// A columnar file need not load the others.
func Uses(key string, fields FieldMap) bool {
	_, common := aliases[key]
	return common || fields.uses(key) ||
		slices.ContainsFunc(layouts, func(l *layout) bool { return slices.Contains(l.keys, key) })
}

// Recognised says whether a record, or a header as one, has a known layout.
func Recognised(r Record, fields FieldMap) bool { return recognise(r, fields) != nil }

// IsText says whether a key is the usual or the mapped one for the title or the abstract.
func IsText(key string, fields FieldMap) bool {
	return key == cmp.Or(fields.paths[titleField], "title") || key == cmp.Or(fields.paths[abstractField], "abstract")
}

// Decides says whether a key gives a paper's id, text or gold, as against metadata.
func Decides(key string, fields FieldMap) bool {
	a, common := aliases[key]
	return common && a.field <= goldField || fields.uses(key)
}
