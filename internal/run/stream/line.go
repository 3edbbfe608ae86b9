package stream

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"paperpipe/internal/identity"
	"paperpipe/internal/storage/table"
	"paperpipe/paper"
	"paperpipe/stages"
	"paperpipe/stages/keyphrase"
)

const (
	reasonBlank  = "blank_line"
	reasonFailed = "model_failed"
)

// line is a line of the input on its way to an answer.
type line struct {
	result keyphrase.Result // only its Paper, until the model has run
	hash   [sha256.Size]byte
	reject *paper.Reject
}

func lineOf(b paper.Batch) line {
	if len(b.Papers) == 0 {
		return line{reject: &b.Rejects[0]}
	}
	return line{result: keyphrase.Result{Paper: b.Papers[0]}, hash: identity.TextHash(&b.Papers[0])}
}

func (l *line) screen(ctx context.Context, screen []stages.Stage) error {
	for i := 0; i < len(screen) && l.reject == nil; i++ {
		b, err := screen[i](ctx, paper.Batch{Papers: []paper.Paper{l.result.Paper}})
		switch {
		case err != nil:
			return err
		case len(b.Papers) == 0:
			l.reject = &b.Rejects[0]
		default:
			l.result.Paper = b.Papers[0]
		}
	}
	return nil
}

// rejectJSON has empty lists of phrases, so that a caller who reads only those need not tell it from a paper.
type rejectJSON struct {
	ID         *string     `json:"id"`
	Status     string      `json:"status"`
	Reason     string      `json:"reason"`
	Detail     string      `json:"detail"`
	Keyphrases [0]struct{} `json:"keyphrases"`
	Phrases    [0]struct{} `json:"phrases"`
	SourceFile string      `json:"source_file"`
	SourceLine int64       `json:"source_line"`
}

// printed returns a line's answer.
func (s *Stream) printed(l *line) any {
	if r := l.reject; r != nil {
		answer := rejectJSON{Status: "rejected", Reason: r.Reason, Detail: r.Detail, SourceFile: r.SourceFile, SourceLine: r.SourceLine}
		if r.ID != "" {
			answer.ID = &r.ID
		}
		return answer
	}
	r, p := &l.result, &l.result.Paper
	row := table.Paper{
		ID: p.ID, Title: p.Title, Abstract: p.Abstract, Status: table.StatusOK, Truncated: r.Truncated, InputTruncated: r.InputTruncated,
		TextHash: hex.EncodeToString(l.hash[:]), Model: s.Model.Name(), RunID: s.Run.Metrics.RunID,
		ProcessedAt: time.Now().Truncate(time.Microsecond), Source: table.SourceOf(p), Carried: table.CarriedOf(p),
	}
	if r.UnsupportedLanguage {
		row.Status = table.StatusUnsupportedLanguage
	} else if len(r.Keyphrases) == 0 {
		row.Status = table.StatusNoPhrases
	}
	if r.Generated {
		row.RawOutput = &r.RawOutput
	}
	var concepts []table.Concept
	if r.Concepts != nil {
		concepts = make([]table.Concept, len(r.Concepts))
	}
	for i, c := range r.Concepts {
		concepts[i] = table.Concept{ConceptID: c.ID, Label: c.Label, Rank: int32(i + 1), Score: c.Score}
	}
	return row.JSON(table.Keyphrases(&row, r.Keyphrases), concepts)
}
