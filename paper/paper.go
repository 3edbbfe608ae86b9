// Package paper defines the records that flow between stages.
package paper

// Paper is one scientific paper or news article. A field that the source
// lacks has its zero value.
type Paper struct {
	ID       string
	Scheme   string // the registry that ID belongs to, if the format says so; see SchemeDOI
	Title    string
	Abstract string // for news, the whole article

	// Gold holds the keyphrases that people gave the paper, in the source's order.
	Gold []string
	// Labelled says that the paper comes from a labelled data set, even if its own Gold is empty.
	Labelled bool
	// AuthorKeywords says that Gold came with a provider's record and not from a
	// benchmark, so the paper is filtered like any other. Labelled is then true as well.
	AuthorKeywords bool
	// Tokenised says that text and Gold are in a benchmark's lower-cased, tokenised form.
	Tokenised bool
	// News says that the record is a news article.
	News bool

	Lang      string  // ISO 639-1 where the language has such a code, else ISO 639-3
	LangScore float64 // confidence in Lang, from 0 to 1
	Year      int
	Date      string // of publication, as YYYY-MM-DD
	Updated   string // when the source last revised the record, as YYYY-MM-DD or RFC 3339 in UTC
	Version   int    // the provider's number for this revision, as in arXiv's v2
	Venue     string
	Fields    []string // fields of study, or news categories
	DOI       string
	PMID      string
	ArxivID   string
	Extra     string // other values that were asked for, as a JSON object

	SourceFile string // relative to the input that named it
	SourceLine int64  // from 1; the record's number in a format without lines
}

// The schemes of ids. An id names one paper within its scheme.
const (
	SchemeDOI             = "doi"
	SchemePMID            = "pmid"
	SchemeArxiv           = "arxiv"
	SchemeOpenAlex        = "openalex"
	SchemeSemanticScholar = "s2" // a corpus id, or the hexadecimal paper id
	SchemeScopus          = "scopus"
	SchemeWebOfScience    = "wos"
)

// Keyphrase is one phrase chosen for a paper.
type Keyphrase struct {
	Phrase  string  // as a reader would write it
	Stem    string  // the key to group phrases by
	Score   float64 // from 0 to 1
	Present bool    // whether the phrase occurs in the paper

	// Field is "title" or "abstract", and Start and End count code points into
	// it, from 0 and with End exclusive. All three are zero for an absent phrase.
	Field      string
	Start, End int
}

// Reject accounts for a record that was read and not kept.
type Reject struct {
	ID         string // empty when the record could not be read
	Reason     string // a short code to count by, such as "no_abstract"
	Detail     string // the cause in words; never a quotation of the paper's text
	SourceFile string
	SourceLine int64

	// What the record said of its paper, if anything.
	Scheme       string
	Updated      string
	DOI          string
	Year         int
	FieldOfStudy string // the first
}

// Deleted is the Reason of a record in which a provider deletes a paper. Its ID
// and Scheme name the paper, and Updated is the date of the deletion, if it has one.
const Deleted = "deleted"

// Reject returns the reject that accounts for a paper.
func (p *Paper) Reject(reason, detail string) Reject {
	r := Reject{
		ID: p.ID, Reason: reason, Detail: detail, SourceFile: p.SourceFile, SourceLine: p.SourceLine,
		Scheme: p.Scheme, Updated: p.Updated, DOI: p.DOI, Year: p.Year,
	}
	if len(p.Fields) > 0 {
		r.FieldOfStudy = p.Fields[0]
	}
	return r
}

// Change records that cleaning changed a paper's text.
type Change struct {
	ID      string
	Kind    string // a short code to count by, such as "copyright"
	Example string // the start of what was cut or mended, without any address
}

// Batch is the unit that stages pass on. A stage that drops a paper moves it
// to Rejects, so the two lists together always cover what was read.
type Batch struct {
	Papers  []Paper
	Rejects []Reject
	Changes []Change
}

// Filter rejects each paper for which check returns a reason, and keeps the
// order of the others. check may also change the paper.
func (b *Batch) Filter(check func(p *Paper) (reason, detail string)) {
	kept := b.Papers[:0]
	for i := range b.Papers {
		p := &b.Papers[i]
		reason, detail := check(p)
		if reason == "" {
			kept = append(kept, *p)
			continue
		}
		b.Rejects = append(b.Rejects, p.Reject(reason, detail))
	}
	b.Papers = kept
}
