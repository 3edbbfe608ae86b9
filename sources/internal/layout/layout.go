// Package layout recognises which data set a record comes from, and turns it
// into a paper. It sees only keys and values, so every layout reads from JSON,
// CSV and Parquet alike.
package layout

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"paperpipe/paper"
)

// A layout adds what is peculiar to a data set to the common fields.
type layout struct {
	name    string
	matches func(Record) bool
	// read, if there is one, runs after the common fields are set.
	read func(Record, *paper.Paper) error
	// keys are those that matches and read use beyond the common fields.
	keys []string
	// columns replaces the usual keys of some fields. A field with none is not read.
	columns  map[field][]string
	scheme   string // of the id, where its spelling cannot show it
	joinRole JoinRole
	deletes  bool // its records delete papers

	aliases aliases // the usual keys and columns together
}

// layouts runs from the particular to the general; a record has the first that matches.
var layouts = []*layout{
	ownPapers, ownDocuments, openAlexDeletions, openAlex, s2orc2019, s2orcParses, s2orcMetadata, s2Deletions, s2orcV2,
	s2FullText, s2Abstracts, s2Papers, peS2o, arxiv, crossref, bioRxiv, scopus, webOfScience, webOfScienceSheet, pubMedSummary,
	deepKPG, sourceAndTarget, ldkp, midas, plain,
}

// used holds every key that a layout looks at.
var used = map[string]bool{}

func init() {
	for _, l := range layouts {
		l.aliases = newAliases(l.columns)
		for _, key := range slices.AppendSeq(slices.Clone(l.keys), maps.Keys(l.aliases)) {
			used[key] = true
		}
	}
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
	FullText bool     // whether it has full texts, which are not read
	Mapped   FieldMap // the paths of the field map that the sample has

	layout     *layout
	fields     FieldMap
	style      style
	titlesOnly bool
	benchmark  bool // it is a labelled data set, so a record without keyphrases is labelled too
}

// Detect chooses the layout that most of a file's first records have.
func Detect(sample []Record, fields FieldMap) (*Reader, error) {
	votes := map[*layout]int{}
	for _, r := range sample {
		votes[recognise(r, fields)]++
	}
	for l, n := range votes {
		if l != nil && l.deletes && n < len(sample) { // among papers, a bare id is a paper that lacks the rest
			delete(votes, l)
		}
	}
	best := slices.MaxFunc(layouts, func(a, b *layout) int { return votes[a] - votes[b] })
	if len(sample) > 0 && !slices.ContainsFunc(sample, func(r Record) bool { return wrapsRecords(r, fields) == nil }) {
		return nil, wrapsRecords(sample[0], fields)
	}
	if votes[best] == 0 {
		if slices.ContainsFunc(sample, func(r Record) bool { return len(r) > 0 && !TitleOnly(r, fields) }) {
			return nil, Unknown(sample)
		}
		best = plain
	}
	d := &Reader{Name: best.name, layout: best, fields: fields, Mapped: fields.Seen(sample)}
	d.style = observe(sample, best, fields)
	d.titlesOnly = votes[best] == 0 && len(sample) > 0
	d.FullText = slices.ContainsFunc(sample, d.hasFullText)
	for _, r := range sample {
		var p paper.Paper
		if d.Read(r, &p) == nil && p.Labelled {
			d.Labelled, d.benchmark = true, !p.AuthorKeywords
			break
		}
	}
	if best == plain {
		d.Name = d.style.name(d.benchmark)
	}
	return d, nil
}

func (d *Reader) hasFullText(r Record) bool {
	for _, key := range []string{"fulltext", "full_text", "body_text", "body", "content", "sec_text", "grobid_parse"} {
		if r.has(key) && !d.fields.uses(key) {
			return true
		}
	}
	return r.has("text") && (r.has("abstract") || d.layout == peS2o && isS2ORC(r))
}

// Read fills p from r. An error means that the record is malformed, and never quotes it.
func (d *Reader) Read(r Record, p *paper.Paper) error {
	// Files do get concatenated, so a record that is plainly of another layout is read as that.
	l := recognise(r, d.fields)
	if l == nil || l == plain || l.deletes {
		l = d.layout
	}
	if l.deletes && !l.matches(r) {
		return errors.New("the record is not a deletion like the others in its file")
	}
	if err := d.readCommon(r, l, p); err != nil {
		return err
	}
	if p.ID != "" {
		p.Scheme = l.scheme
	}
	if l.read != nil {
		if err := l.read(r, p); err != nil {
			return err
		}
	}
	if err := d.readMapped(r, p); err != nil {
		return err
	}
	if p.AuthorKeywords && len(p.Gold) == 0 {
		p.Labelled, p.AuthorKeywords = false, false
	}
	if l == plain {
		p.Labelled = p.Labelled || d.benchmark
		p.News = d.style.news
	}
	if p.Scheme == "" && p.ID != "" && (label(r.Get("corpusid")) == p.ID || len(p.ID) == 40 && label(r.Get("paperid")) == p.ID) {
		p.Scheme = paper.SchemeSemanticScholar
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
	if d.titlesOnly {
		warnings = append(warnings, "no key is known as the abstract, so the papers have none; if there is one, name it with --field abstract=KEY")
	}
	return warnings
}

// JoinRole says which part of a Semantic Scholar release the file is.
type JoinRole byte

// The parts of a release and its diffs.
const (
	NoJoin JoinRole = iota
	Papers
	Abstracts
	Deletions
)

// JoinRole returns the file's part in a join.
func (d *Reader) JoinRole() JoinRole { return d.layout.joinRole }

// Uses says whether any layout, or the field map, looks at a top-level key.
// A columnar file need not load the others.
func Uses(key string, fields FieldMap) bool { return used[key] || fields.uses(key) }

// Recognised says whether a record, or a header as one, has a known layout.
func Recognised(r Record, fields FieldMap) bool { return recognise(r, fields) != nil }

// IsText says whether a key is the usual or the mapped one for the title or the abstract.
func IsText(key string, fields FieldMap) bool {
	return key == "ti" || key == "ab" || key == cmp.Or(fields.paths[titleField], "title") || key == cmp.Or(fields.paths[abstractField], "abstract")
}

// Decides says whether a key gives a paper's id, text or gold, as against metadata.
func Decides(key string, fields FieldMap) bool {
	return len(usual[key]) > 0 && usual[key][0].field <= goldField || fields.uses(key)
}
