package export

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"time"

	"paperpipe/internal/storage/table"
)

type jsonPaper struct {
	ID             string          `json:"id"`
	Title          string          `json:"title"`
	Abstract       string          `json:"abstract"`
	Keyphrases     []string        `json:"keyphrases"`
	Phrases        []jsonPhrase    `json:"phrases"`
	RawOutput      *string         `json:"raw_output"`
	Truncated      bool            `json:"truncated"`
	InputTruncated bool            `json:"input_truncated"`
	Lang           string          `json:"lang"`
	Year           int32           `json:"year,omitempty"`
	Date           string          `json:"date,omitempty"`
	Updated        string          `json:"updated,omitempty"`
	Venue          string          `json:"venue,omitempty"`
	Fields         []string        `json:"fields_of_study,omitempty"`
	DOI            string          `json:"doi,omitempty"`
	ArxivID        string          `json:"arxiv_id,omitempty"`
	Extra          json.RawMessage `json:"extra,omitempty"`
	SourceFile     string          `json:"source_file"`
	SourceLine     int64           `json:"source_line"`
	TextHash       string          `json:"text_hash"`
	Model          string          `json:"model"`
	RunID          string          `json:"run_id"`
	ProcessedAt    time.Time       `json:"processed_at"`
}

type jsonPhrase struct {
	ID        string  `json:"id,omitempty"` // where it stands alone
	Rank      int32   `json:"rank"`
	Phrase    string  `json:"phrase"`
	Stem      string  `json:"stem"`
	Present   bool    `json:"present"`
	Score     float64 `json:"score"`
	Field     *string `json:"field"`
	StartChar *int32  `json:"start_char"`
	EndChar   *int32  `json:"end_char"`
}

func phraseOf(k table.Keyphrase, id string) jsonPhrase {
	p := jsonPhrase{id, k.Rank, k.Phrase, k.Stem, k.Present, k.Score, nil, k.StartChar, k.EndChar}
	if k.Field != "" {
		p.Field = &k.Field
	}
	return p
}

// JSONLines writes a line for each paper, or for each phrase.
func (f *Folder) JSONLines(ctx context.Context, w io.Writer, byPhrase bool) error {
	return f.lines(ctx, w, func(encode func(any) error, p *table.Paper, phrases []table.Keyphrase) (err error) {
		if byPhrase {
			for i := 0; i < len(phrases) && err == nil; i++ {
				err = encode(phraseOf(phrases[i], p.ID))
			}
			return err
		}
		line := jsonPaper{
			ID: p.ID, Title: p.Title, Abstract: p.Abstract, Keyphrases: append([]string{}, p.Keyphrases...), Phrases: []jsonPhrase{},
			RawOutput: p.RawOutput, Truncated: p.Truncated, InputTruncated: p.InputTruncated,
			Lang: p.Lang, Year: p.Year, Date: p.Paper().Date, Updated: p.Updated, Venue: p.Venue, Fields: p.Fields,
			DOI: p.DOI, ArxivID: p.ArxivID, Extra: json.RawMessage(p.Extra), SourceFile: p.SourceFile, SourceLine: p.SourceLine,
			TextHash: p.TextHash, Model: p.Model, RunID: p.RunID, ProcessedAt: p.ProcessedAt.UTC(),
		}
		for _, k := range phrases {
			line.Phrases = append(line.Phrases, phraseOf(k, ""))
		}
		return encode(line)
	})
}

func (f *Folder) lines(ctx context.Context, w io.Writer, write func(encode func(any) error, p *table.Paper, phrases []table.Keyphrase) error) error {
	return buffered(w, func(w *bufio.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		return f.each(ctx, func(p *table.Paper, phrases []table.Keyphrase) error { return write(encoder.Encode, p, phrases) })
	})
}
