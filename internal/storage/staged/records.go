package staged

import (
	"crypto/sha256"

	"paperpipe/paper"
)

// Key is what the global decisions need to know of a paper.
type Key struct {
	ID         string
	Hash       [sha256.Size]byte // see TextHash
	Updated    string
	Labelled   bool
	SourceFile string
	SourceLine int64
}

// KeyOf returns a paper's key, with the hash of its text as it is now.
func KeyOf(p *paper.Paper) Key {
	return Key{p.ID, TextHash(p), p.Updated, p.Labelled, p.SourceFile, p.SourceLine}
}

// TextHash returns the SHA-256 of the title, a NUL and the abstract.
func TextHash(p *paper.Paper) [sha256.Size]byte {
	buffer := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	*buffer = append(append(append((*buffer)[:0], p.Title...), 0), p.Abstract...)
	return sha256.Sum256(*buffer)
}

// Verdict is what was decided about one staged paper. A paper without one is
// kept as it is, for training.
type Verdict struct {
	Row    int    // among the papers of its segment
	Reason string // if it is rejected
	Detail string
	NewID  string // if its own id belongs to a paper of another file
	Split  string // if it is held out
}

// Order is a paper that is due for the model, with what its row needs to say.
type Order struct {
	paper.Paper
	StoreAs    string // its id in the output
	TextHash   string
	Origin     string
	Supersedes []string
	Replaces   string // the part that holds its row now, if any
	Repaired   bool   // its text comes from that row
	Backfill   bool   // that row has the same text, and is kept for a rollback
}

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
	Orders = Codec[Order]{func(c *cursor, o *Order) {
		paperFields(c, &o.Paper)
		c.strings(&o.StoreAs, &o.TextHash, &o.Origin, &o.Replaces)
		c.list(&o.Supersedes)
		c.bools(&o.Repaired, &o.Backfill)
	}}
	Rejects = Codec[paper.Reject]{func(c *cursor, r *paper.Reject) {
		c.strings(&r.ID, &r.Reason, &r.Detail, &r.SourceFile, &r.Scheme, &r.Updated, &r.DOI, &r.FieldOfStudy)
		integer(c, &r.Year)
		integer(c, &r.SourceLine)
	}}
	Keys = Codec[Key]{func(c *cursor, k *Key) {
		c.strings(&k.ID, &k.Updated, &k.SourceFile)
		c.fixed(k.Hash[:])
		c.bools(&k.Labelled)
		integer(c, &k.SourceLine)
	}}
	Verdicts = Codec[Verdict]{func(c *cursor, v *Verdict) {
		integer(c, &v.Row)
		c.strings(&v.Reason, &v.Detail, &v.NewID, &v.Split)
	}}
)
