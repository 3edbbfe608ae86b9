package table

import (
	"encoding/json"
	"time"
)

// PaperJSON is a paper as an export or a stream prints it.
type PaperJSON struct {
	ID             string          `json:"id"`
	Status         string          `json:"status"`
	Title          string          `json:"title"`
	Abstract       string          `json:"abstract"`
	Keyphrases     []string        `json:"keyphrases"`
	Phrases        []KeyphraseJSON `json:"phrases"`
	Concepts       []ConceptJSON   `json:"concepts,omitzero"` // nil without a thesaurus
	RawOutput      *string         `json:"raw_output"`
	Truncated      bool            `json:"truncated"`
	InputTruncated bool            `json:"input_truncated"`
	Lang           string          `json:"lang"`
	LangScore      float64         `json:"lang_score,omitempty"`
	Year           int32           `json:"year,omitempty"`
	Date           string          `json:"date,omitempty"`
	Updated        string          `json:"updated,omitempty"`
	Venue          string          `json:"venue,omitempty"`
	Fields         []string        `json:"fields_of_study,omitempty"`
	DOI            string          `json:"doi,omitempty"`
	PMID           string          `json:"pmid,omitempty"`
	ArxivID        string          `json:"arxiv_id,omitempty"`
	Extra          json.RawMessage `json:"extra,omitempty"`
	SourceFile     string          `json:"source_file"`
	SourceLine     int64           `json:"source_line"`
	TextHash       string          `json:"text_hash"`
	Model          string          `json:"model"`
	RunID          string          `json:"run_id"`
	ProcessedAt    time.Time       `json:"processed_at"`
}

// KeyphraseJSON is a phrase in a PaperJSON, where it has no ID, or on its own.
type KeyphraseJSON struct {
	ID        string  `json:"id,omitempty"`
	Rank      int32   `json:"rank"`
	Phrase    string  `json:"phrase"`
	Stem      string  `json:"stem"`
	Present   bool    `json:"present"`
	Score     float64 `json:"score"`
	Field     *string `json:"field"`
	StartChar *int32  `json:"start_char"`
	EndChar   *int32  `json:"end_char"`
}

// ConceptJSON is the same for a concept.
type ConceptJSON struct {
	ID        string  `json:"id,omitempty"`
	ConceptID string  `json:"concept_id"`
	Label     string  `json:"label"`
	Rank      int32   `json:"rank"`
	Score     float64 `json:"score"`
}

// JSON returns a phrase on its own.
func (k Keyphrase) JSON() KeyphraseJSON {
	line := KeyphraseJSON{k.ID, k.Rank, k.Phrase, k.Stem, k.Present, k.Score, nil, k.StartChar, k.EndChar}
	if k.Field != "" {
		line.Field = &k.Field
	}
	return line
}

// JSON returns a concept on its own.
func (c Concept) JSON() ConceptJSON { return ConceptJSON(c) }

// JSON returns a paper with its phrases and concepts.
func (r *Paper) JSON(phrases []Keyphrase, concepts []Concept) PaperJSON {
	line := PaperJSON{
		ID: r.ID, Status: r.Status, Title: r.Title, Abstract: r.Abstract, Keyphrases: []string{}, Phrases: []KeyphraseJSON{},
		RawOutput: r.RawOutput, Truncated: r.Truncated, InputTruncated: r.InputTruncated,
		Lang: r.Lang, LangScore: r.LangScore, Year: r.Year, Date: r.Paper().Date, Updated: r.Updated, Venue: r.Venue, Fields: r.Fields,
		DOI: r.DOI, PMID: r.PMID, ArxivID: r.ArxivID, Extra: json.RawMessage(r.Extra), SourceFile: r.SourceFile, SourceLine: r.SourceLine,
		TextHash: r.TextHash, Model: r.Model, RunID: r.RunID, ProcessedAt: r.ProcessedAt.UTC(),
	}
	for _, k := range phrases {
		k.ID = ""
		line.Keyphrases, line.Phrases = append(line.Keyphrases, k.Phrase), append(line.Phrases, k.JSON())
	}
	if concepts != nil {
		line.Concepts = []ConceptJSON{}
	}
	for _, c := range concepts {
		c.ID = ""
		line.Concepts = append(line.Concepts, c.JSON())
	}
	return line
}
