package staged

import (
	"crypto/sha256"

	"github.com/zeebo/xxh3"

	"paperpipe/paper"
)

// Key is what the global decisions need to know of a paper.
type Key struct {
	ID, Scheme         string
	DOI, PMID, ArxivID string
	Hash               [16]byte          // of its text as staged
	Raw                [sha256.Size]byte // identity.TextHash of its text as read
	Deletion           bool

	// For its reject.
	Year         int
	FieldOfStudy string
	SourceFile   string
	SourceLine   int64
}

// KeyOf returns a paper's key, less Raw.
func KeyOf(p *paper.Paper) Key {
	k := Key{
		ID: p.ID, Scheme: p.Scheme, DOI: p.DOI, PMID: p.PMID, ArxivID: p.ArxivID,
		Hash: xxh3.HashString128Seed(p.Abstract, xxh3.HashString(p.Title)).Bytes(),
		Year: p.Year, SourceFile: p.SourceFile, SourceLine: p.SourceLine,
	}
	if len(p.Fields) > 0 {
		k.FieldOfStudy = p.Fields[0]
	}
	return k
}

// Record is a paper, an update without an abstract, or a deletion.
type Record struct {
	paper.Paper
	Raw      [sha256.Size]byte // as in Key
	Deletion bool
}

// Key returns the record's key.
func (r *Record) Key() Key {
	k := KeyOf(&r.Paper)
	k.Raw, k.Deletion = r.Raw, r.Deletion
	return k
}

// Verdict is what was decided about one staged paper. A paper without one is
// kept as it is, for training.
type Verdict struct {
	Row    int    // among the papers of its segment
	Reason string // if it is rejected
	Detail string
	NewID  string // if its own id belongs to a paper of another file
	Split  string // if it is held out
	// Merged takes the staged paper's place, if other records have changed it.
	Merged *paper.Paper
}

// Row is a row of keyphrase's papers, less what the model says: as it is stored, or as it is to be.
type Row struct {
	Part   string // that holds the row of this id now, if any
	Action Action // on that row
	paper.Paper
	StoredAs string // its id in the output
	TextHash [sha256.Size]byte

	// As in table.Lineage.
	Supersedes  []string
	Arrivals    []int64
	TextArrival int64
	TextUpdated string
}

// Action is what becomes of a stored row.
type Action uint8

// The actions.
const (
	Update Action = iota // it takes other metadata
	Retire               // it moves to the history
	Redo                 // the model does its text again, and it is kept for a rollback
	Erase                // it leaves no copy
)

func paperFields(c *cursor, p *paper.Paper) {
	c.strings(&p.ID, &p.Title, &p.Abstract, &p.Lang, &p.Date, &p.Updated, &p.Venue, &p.DOI, &p.ArxivID, &p.SourceFile)
	c.strings(&p.Scheme, &p.PMID)
	integer(c, &p.Version)
	c.float(&p.LangScore)
	c.list(&p.Gold)
	c.list(&p.Fields)
	hasExtra := p.Extra != ""
	c.bools(&p.Labelled, &p.Tokenised, &p.News, &p.AuthorKeywords, &hasExtra)
	integer(c, &p.Year)
	integer(c, &p.SourceLine)
	if hasExtra {
		c.strings(&p.Extra)
	}
}

// The codec of each kind of record.
var (
	Papers = Codec[paper.Paper]{paperFields}
	// Encoded rows sort by their part.
	Rows = Codec[Row]{func(c *cursor, r *Row) {
		c.strings(&r.Part, &r.StoredAs, &r.TextUpdated)
		integer(c, &r.Action)
		paperFields(c, &r.Paper)
		c.fixed(r.TextHash[:])
		c.list(&r.Supersedes)
		if n := c.length(len(r.Arrivals)); c.reading && n > 0 {
			r.Arrivals = make([]int64, n)
		}
		for i := range r.Arrivals {
			integer(c, &r.Arrivals[i])
		}
		integer(c, &r.TextArrival)
	}}
	Rejects = Codec[paper.Reject]{func(c *cursor, r *paper.Reject) {
		c.strings(&r.ID, &r.Reason, &r.Detail, &r.SourceFile, &r.Scheme, &r.Updated, &r.DOI, &r.FieldOfStudy)
		integer(c, &r.Year)
		integer(c, &r.SourceLine)
	}}
	Records = Codec[Record]{recordFields}
	Keys    = Codec[Key]{func(c *cursor, k *Key) {
		c.strings(&k.ID, &k.Scheme, &k.DOI, &k.PMID, &k.ArxivID, &k.FieldOfStudy, &k.SourceFile)
		c.fixed(k.Hash[:])
		c.fixed(k.Raw[:])
		c.bools(&k.Deletion)
		integer(c, &k.Year)
		integer(c, &k.SourceLine)
	}}
	Verdicts = Codec[Verdict]{func(c *cursor, v *Verdict) {
		integer(c, &v.Row)
		c.strings(&v.Reason, &v.Detail, &v.NewID, &v.Split)
		merged := v.Merged != nil
		if c.bools(&merged); merged {
			if c.reading {
				v.Merged = new(paper.Paper)
			}
			paperFields(c, v.Merged)
		}
	}}
)

func recordFields(c *cursor, r *Record) {
	paperFields(c, &r.Paper)
	c.fixed(r.Raw[:])
	c.bools(&r.Deletion)
}
