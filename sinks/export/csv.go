package export

import (
	"context"
	"encoding/csv"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"paperpipe/internal/storage/table"
)

// CSV writes a row for each paper, or for each phrase, that is safe to open in a spreadsheet.
func (f *Folder) CSV(ctx context.Context, w io.Writer, byPhrase bool) error {
	if _, err := io.WriteString(w, "\uFEFF"); err != nil { // without it Excel does not take the file for UTF-8
		return err
	}
	out := csv.NewWriter(w)
	out.UseCRLF = true
	write := func(cells ...string) error {
		for i := range cells {
			cells[i] = inert(cells[i])
		}
		return out.Write(cells)
	}
	header := "id title abstract keyphrases year date venue fields_of_study doi arxiv_id extra model run_id processed_at"
	if byPhrase {
		header = "id rank phrase stem present score field start_char end_char title year model run_id"
	}
	if err := write(strings.Fields(header)...); err != nil {
		return err
	}
	err := f.each(ctx, func(p *table.Paper, phrases []table.Keyphrase) (err error) {
		var year string
		if p.Year != 0 {
			year = number(&p.Year)
		}
		if !byPhrase {
			return write(p.ID, p.Title, p.Abstract, strings.Join(p.Keyphrases, "; "), year, p.Paper().Date, p.Venue,
				strings.Join(p.Fields, "; "), p.DOI, p.ArxivID, p.Extra, p.Model, p.RunID, p.ProcessedAt.UTC().Format(time.RFC3339))
		}
		for i := 0; i < len(phrases) && err == nil; i++ {
			k := phrases[i]
			err = write(k.ID, number(&k.Rank), k.Phrase, k.Stem, strconv.FormatBool(k.Present), strconv.FormatFloat(k.Score, 'f', 4, 64),
				k.Field, number(k.StartChar), number(k.EndChar), p.Title, year, k.Model, k.RunID)
		}
		return err
	})
	if out.Flush(); err != nil {
		return err
	}
	return out.Error()
}

func number(n *int32) string {
	if n == nil {
		return ""
	}
	return strconv.Itoa(int(*n))
}

// formula finds where a spreadsheet could start one: at the start of a cell, or after
// what parts cells or rows where the file is read with other separators.
var formula = regexp.MustCompile(`(^|[;\t\r\n])([\s"]*[-=+@＝＋－＠])`)

// A cell of Excel holds this many UTF-16 units; more would spill into the rows below.
const cellUnits = 32_767

// inert makes a text that a spreadsheet shows as one cell and does not run.
func inert(text string) string {
	text = formula.ReplaceAllString(text, "$1'$2")
	if strings.HasPrefix(text, "\t") || strings.HasPrefix(text, "\r") {
		text = "'" + text
	}
	if len(text) > cellUnits {
		if units := utf16.Encode([]rune(text)); len(units) > cellUnits {
			text = string(utf16.Decode(units[:cellUnits-1])) + "…"
		}
	}
	return text
}
