package export

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"

	"paperpipe/internal/phrase/normalise"
	"paperpipe/internal/storage/table"
)

// linked is a paper as DeepKPG's and KPEval's scorers read it: three lines of normalised text.
type linked struct {
	ID          string `json:"id"`
	Source      string `json:"source"`
	Target      string `json:"target"`
	Predictions string `json:"predictions"` // as KPEval's run_evaluation.py spells it
	Prediction  string `json:"prediction"`  // as its README does
}

// The scorers part a source at its one title mark, and fail on a second.
var titleMark = regexp.MustCompile(`(?i)\[sep\]`)

func (f *folder) link(row *table.Paper) linked {
	if len(row.Gold) == 0 {
		f.withoutGold++
	}
	p := row.Paper()
	n := normalise.For(&p)
	oneLine := func(text string) string {
		return strings.Join(strings.Fields(titleMark.ReplaceAllString(text, "sep")), " ")
	}
	join := func(phrases []string) string {
		var kept []string
		for _, phrase := range phrases {
			// In a tokenised test set an empty phrase counts, so it stays.
			if phrase = oneLine(strings.ReplaceAll(n.Phrase(phrase), ";", " ")); phrase != "" || p.Tokenised {
				kept = append(kept, phrase)
			}
		}
		return strings.Join(kept, " ; ")
	}
	predicted := join(row.Keyphrases)
	return linked{row.ID, oneLine(n.Title(p.Title)) + " [sep] " + oneLine(n.Body(p.Abstract)), join(p.Gold), predicted, predicted}
}

// kpEval writes the file that KPEval calls DATASET_hypotheses_linked.json.
func (f *folder) kpEval(ctx context.Context, w io.Writer) error {
	encoder := newEncoder(w)
	return f.each(ctx, func(p stored) error { return encoder.Encode(f.link(p.Paper)) })
}

// deepKPG writes a line for each paper to each file.
func (f *folder) deepKPG(ctx context.Context, source, target, predictions *bufio.Writer) error {
	return f.each(ctx, func(p stored) error {
		l := f.link(p.Paper)
		fmt.Fprintln(target, l.Target) // a buffer keeps its error for Flush
		fmt.Fprintln(predictions, l.Predictions)
		_, err := fmt.Fprintln(source, l.Source)
		return err
	})
}
