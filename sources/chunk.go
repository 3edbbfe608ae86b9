package sources

import (
	"errors"
	"slices"
	"unicode/utf8"

	"paperpipe/internal/identity"
	"paperpipe/paper"
	"paperpipe/sources/internal/layout"
)

// maxRecord bounds a record's bytes. The longest full texts take a few MiB.
const maxRecord = 64 << 20

// frame is one record, found and not yet understood.
type frame struct {
	from   *origin
	line   int64
	text   string
	target string       // the same line of a pair's other file
	fault  error        // why the record is a reject, if framing already knows
	ready  *paper.Paper // the record itself, if a join had to decode it
}

func (f frame) size() int {
	if f.ready != nil {
		return len(f.ready.Title) + len(f.ready.Abstract)
	}
	return len(f.text) + len(f.target)
}

// kind names a layout. These are the ones whose records have no keys.
type kind string

const (
	documents      kind = "text documents"
	tokenised      kind = "tokenised text without keyphrases"
	tokenisedPairs kind = "tokenised text and keyphrases"
)

// origin is what the frames of one file share.
type origin struct {
	name    string
	format  string
	records int64 // how many the file has, if it says
	// Records with keys go through parse and then layout; others through read.
	parse  func(f frame, into layout.Record) (layout.Record, error)
	layout *layout.Reader
	read   func(f frame, p *paper.Paper) error
	kind   kind

	labelled, fullText bool
	mapped             *layout.FieldMap // the paths of the field map that the first records have
}

func (o *origin) joinRole() layout.JoinRole {
	if o == nil || o.layout == nil {
		return layout.NoJoin
	}
	return o.layout.JoinRole()
}

// decode returns the record's paper, with no id if the record has none.
func (f frame) decode(scratch *layout.Record) (p paper.Paper, err error) {
	p.SourceFile, p.SourceLine = f.from.name, f.line
	switch {
	case f.ready != nil:
		p, err = *f.ready, f.fault
		p.Fields, p.Gold = slices.Clone(p.Fields), slices.Clone(p.Gold)
	case f.fault != nil:
		err = f.fault
	case !utf8.ValidString(f.text) || !utf8.ValidString(f.target):
		if err = errEncoding; f.from.format == "Parquet" {
			err = errors.New("the row has text that is not UTF-8, which Parquet requires")
		}
	case f.from.read != nil:
		err = f.from.read(f, &p)
	default:
		if *scratch, err = f.from.parse(f, (*scratch)[:0]); err == nil {
			err = f.from.layout.Read(*scratch, &p)
		}
	}
	return p, err
}

// Chunk is a run of records that are framed and not yet decoded.
type Chunk struct{ frames []frame }

// Len returns the number of records.
func (c Chunk) Len() int { return len(c.frames) }

// Bytes returns the size of the records' text.
func (c Chunk) Bytes() int {
	size := 0
	for _, f := range c.frames {
		size += f.size()
	}
	return size
}

// Decode turns every record into either a paper or a reject. It may run on any
// goroutine, even after EachChunk has returned. Every paper has an id.
func (c Chunk) Decode() paper.Batch {
	batch := paper.Batch{Papers: make([]paper.Paper, 0, len(c.frames))}
	var scratch layout.Record
	for _, f := range c.frames {
		p, err := f.decode(&scratch)
		if err != nil {
			if identity.IsPlaceholder(p.ID) {
				p.ID = ""
			}
			if errors.Is(err, layout.ErrDeleted) && p.ID+p.DOI+p.PMID+p.ArxivID != "" {
				identity.Assign(&p)
			}
			batch.Rejects = append(batch.Rejects, reject(p, err))
			continue
		}
		identity.Assign(&p)
		batch.Papers = append(batch.Papers, p)
	}
	return batch
}

func reject(p paper.Paper, cause error) paper.Reject {
	reason := "malformed"
	if errors.Is(cause, layout.ErrTooLarge) {
		reason = "too_large"
	} else if errors.Is(cause, layout.ErrDeleted) {
		reason = paper.Deleted
	} else if errors.Is(cause, errBlank) {
		reason = "blank_line"
	}
	return p.Reject(reason, cause.Error())
}
