package table

import (
	"time"

	"paperpipe/paper"
)

// Source holds the columns that both `documents` and `papers` carry over from
// the input. An optional column is null where the source has nothing.
type Source struct {
	Lang       string   `parquet:"lang,dict"`
	LangScore  float64  `parquet:"lang_score,optional"`
	Year       int32    `parquet:"year,optional"`
	Date       *int32   `parquet:"date,date"`
	Venue      string   `parquet:"venue,optional"`
	Fields     []string `parquet:"fields_of_study,list"`
	DOI        string   `parquet:"doi,optional"`
	PMID       string   `parquet:"pmid,optional"`
	ArxivID    string   `parquet:"arxiv_id,optional"`
	Updated    string   `parquet:"updated,optional"`
	Labelled   bool     `parquet:"labelled"`
	SourceFile string   `parquet:"source_file,dict"`
	SourceLine int64    `parquet:"source_line"`
}

// SourceOf returns a paper's Source columns.
func SourceOf(p *paper.Paper) Source {
	s := Source{
		Lang: p.Lang, LangScore: p.LangScore, Year: int32(p.Year), Venue: p.Venue, Fields: p.Fields, DOI: p.DOI, PMID: p.PMID,
		ArxivID: p.ArxivID, Updated: p.Updated, Labelled: p.Labelled, SourceFile: p.SourceFile, SourceLine: p.SourceLine,
	}
	if p.Date != "" {
		if date, err := time.Parse(time.DateOnly, p.Date); err == nil {
			s.Date = new(int32(date.Unix() / (24 * 60 * 60)))
		}
	}
	return s
}

// Document is a row of prep's `documents`.
type Document struct {
	ID       string `parquet:"id"`
	Title    string `parquet:"title"`
	Abstract string `parquet:"abstract"`
	Source
	Keywords  []string `parquet:"keywords,list"`
	Tokenised bool     `parquet:"tokenised"`
	News      bool     `parquet:"news"`
	Extra     string   `parquet:"extra,optional"`
}

// Documents returns the rows of some papers.
func Documents(papers []paper.Paper) []Document {
	rows := make([]Document, len(papers))
	for i := range papers {
		p := &papers[i]
		rows[i] = Document{p.ID, p.Title, p.Abstract, SourceOf(p), p.Gold, p.Tokenised, p.News, p.Extra}
	}
	return rows
}

// Tokens is a row of prep's `tokens`.
type Tokens struct {
	ID  string  `parquet:"id"`
	IDs []int32 `parquet:"ids,list" parquet-element:",dict,uncompressed"` // Zstandard gains nothing on packed ids
}

// Reject is a row of `rejects`.
type Reject struct {
	ID         string `parquet:"id,optional"`
	Reason     string `parquet:"reason,dict"`
	Detail     string `parquet:"detail"`
	SourceFile string `parquet:"source_file,dict"`
	SourceLine int64  `parquet:"source_line"`

	DOI          string `parquet:"doi,optional"`
	Year         int32  `parquet:"year,optional"`
	FieldOfStudy string `parquet:"field_of_study,optional,dict"`
}

// Rejects returns the rows of some rejects.
func Rejects(rejects []paper.Reject) []Reject {
	rows := make([]Reject, len(rejects))
	for i, r := range rejects {
		rows[i] = Reject{r.ID, r.Reason, r.Detail, r.SourceFile, r.SourceLine, r.DOI, int32(r.Year), r.FieldOfStudy}
	}
	return rows
}

// Paper is a row of keyphrase's `papers`.
type Paper struct {
	ID             string    `parquet:"id"`
	Title          string    `parquet:"title"`
	Abstract       string    `parquet:"abstract"`
	Keyphrases     []string  `parquet:"keyphrases,list"`
	RawOutput      *string   `parquet:"raw_output"`
	Status         string    `parquet:"status,dict"`
	Truncated      bool      `parquet:"truncated"`
	InputTruncated bool      `parquet:"input_truncated"`
	TextHash       string    `parquet:"text_hash"`
	Model          string    `parquet:"model,dict"`
	RunID          string    `parquet:"run_id,dict"`
	ProcessedAt    time.Time `parquet:"processed_at,timestamp(microsecond)"`
	Source
	Lineage
	Carried
}

// Carried holds the columns that `papers` has from the input besides Source.
type Carried struct {
	Extra          string   `parquet:"extra,optional"`
	Gold           []string `parquet:"gold,list"`
	AuthorKeywords bool     `parquet:"author_labelled"`
	Tokenised      bool     `parquet:"tokenised"`
	News           bool     `parquet:"news"`
}

// CarriedOf returns a paper's Carried columns.
func CarriedOf(p *paper.Paper) Carried {
	return Carried{p.Extra, p.Gold, p.AuthorKeywords, p.Tokenised, p.News}
}

// Paper returns the paper of a row, with its text as stored.
func (r *Paper) Paper() paper.Paper {
	p := paper.Paper{
		ID: r.SourceID, Title: r.Title, Abstract: r.Abstract, Gold: r.Gold, Labelled: r.Labelled, Tokenised: r.Tokenised, News: r.News,
		Lang: r.Lang, Year: int(r.Year), Updated: r.Updated, Venue: r.Venue, Fields: r.Fields, DOI: r.DOI, ArxivID: r.ArxivID,
		LangScore: r.LangScore, PMID: r.PMID, Extra: r.Extra, SourceFile: r.SourceFile, SourceLine: r.SourceLine,
		Scheme: r.Scheme, Version: int(r.Version), AuthorKeywords: r.AuthorKeywords,
	}
	if r.Date != nil {
		p.Date = time.Unix(int64(*r.Date)*24*60*60, 0).UTC().Format(time.DateOnly)
	}
	return p
}

// Lineage holds the columns of `papers` by which a later run weighs a row against new records.
type Lineage struct {
	SourceID    string   `parquet:"source_id"`
	Scheme      string   `parquet:"id_scheme,optional,dict"`
	Version     int32    `parquet:"version,optional"`
	Supersedes  []string `parquet:"supersedes,list"`
	Arrivals    []int64  `parquet:"arrivals,list"`         // of the records that it was made from, ascending
	TextArrival int64    `parquet:"text_arrival,optional"` // 0 for a text that format version 1 stored
	TextUpdated string   `parquet:"text_updated,optional"`
}

// Keyphrase is a row of keyphrase's `keyphrases`.
type Keyphrase struct {
	ID        string  `parquet:"id,dict"`
	Rank      int32   `parquet:"rank"`
	Phrase    string  `parquet:"phrase"`
	Stem      string  `parquet:"stem"`
	Present   bool    `parquet:"present"`
	Score     float64 `parquet:"score"`
	Field     string  `parquet:"field,optional,dict"`
	StartChar *int32  `parquet:"start_char"`
	EndChar   *int32  `parquet:"end_char"`
	Model     string  `parquet:"model,dict"`
	RunID     string  `parquet:"run_id,dict"`
}

// Keyphrases returns the rows of one paper's phrases.
func Keyphrases(p *Paper, phrases []paper.Keyphrase) []Keyphrase {
	rows := make([]Keyphrase, len(phrases))
	for i, k := range phrases {
		rows[i] = Keyphrase{
			ID: p.ID, Rank: int32(i + 1), Phrase: k.Phrase, Stem: k.Stem, Present: k.Present, Score: k.Score,
			Field: k.Field, Model: p.Model, RunID: p.RunID,
		}
		if k.Present {
			rows[i].StartChar, rows[i].EndChar = new(int32(k.Start)), new(int32(k.End))
		}
	}
	return rows
}

// Concept is a row of keyphrase's `concepts`.
type Concept struct {
	ID        string  `parquet:"id,dict"`
	ConceptID string  `parquet:"concept_id"`
	Label     string  `parquet:"label"`
	Rank      int32   `parquet:"rank"`
	Score     float64 `parquet:"score"`
}

// Deletion is a row of keyphrase's `deletions`: a provider's record that deletes a paper.
type Deletion struct {
	SourceID string `parquet:"source_id"`
	Scheme   string `parquet:"id_scheme,optional,dict"`
	Updated  string `parquet:"updated,optional"`
	Arrival  int64  `parquet:"arrival"`
}

// What the model made of a paper.
const (
	StatusOK                  = "ok"
	StatusNoPhrases           = "no_phrases"
	StatusUnsupportedLanguage = "unsupported_language"
)
