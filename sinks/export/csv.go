package export

import (
	"cmp"
	"context"
	"encoding/csv"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
)

var headers = map[string]string{
	papers:     "id title abstract keyphrases year date venue fields_of_study doi arxiv_id extra model run_id processed_at pmid",
	keyphrases: "id rank phrase stem present score field start_char end_char title year model run_id",
	concepts:   "id rank concept_id label score title year model run_id",
}

// csv writes a table in a form that is safe to open in a spreadsheet.
func (f *folder) csv(ctx context.Context, w io.Writer, table string) error {
	if _, err := io.WriteString(w, "\uFEFF"); err != nil { // without it Excel does not take the file for UTF-8
		return err
	}
	out := csv.NewWriter(w)
	out.UseCRLF = true
	write := func(rows ...[]string) (err error) {
		for _, cells := range rows {
			for i := range cells {
				cells[i] = inert(cells[i])
			}
			err = cmp.Or(err, out.Write(cells))
		}
		return err
	}
	if err := write(strings.Fields(headers[table])); err != nil {
		return err
	}
	err := f.each(ctx, func(p stored) error { return write(p.cells(table)...) })
	out.Flush()
	return cmp.Or(err, out.Error())
}

// cells returns a paper's rows of a table.
func (p stored) cells(table string) (rows [][]string) {
	var year string
	if p.Year != 0 {
		year = number(&p.Year)
	}
	score := func(s float64) string { return strconv.FormatFloat(s, 'f', 4, 64) }
	switch table {
	case papers:
		rows = append(rows, []string{
			p.ID, p.Title, p.Abstract, strings.Join(p.Keyphrases, "; "), year, p.Paper.Paper().Date, p.Venue, strings.Join(p.Fields, "; "),
			p.DOI, p.ArxivID, p.Extra, p.Model, p.RunID, p.ProcessedAt.UTC().Format(time.RFC3339), p.PMID,
		})
	case keyphrases:
		for _, k := range p.phrases {
			rows = append(rows, []string{
				k.ID, number(&k.Rank), k.Phrase, k.Stem, strconv.FormatBool(k.Present), score(k.Score),
				k.Field, number(k.StartChar), number(k.EndChar), p.Title, year, k.Model, k.RunID,
			})
		}
	default:
		for _, c := range p.concepts {
			rows = append(rows, []string{c.ID, number(&c.Rank), c.ConceptID, c.Label, score(c.Score), p.Title, year, p.Model, p.RunID})
		}
	}
	return rows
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
