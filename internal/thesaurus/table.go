package thesaurus

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// The names that a header may give its columns, in lower case and with "_" between words.
var (
	idName      = regexp.MustCompile(`^(\w+_)?(id|ui|uri|url|iri|code|identifier)$|^(concept|descriptor|mesh|term)(id|ui)$`)
	labelName   = regexp.MustCompile(`^((concept|descriptor|mesh|main|pref|preferred|skos_pref|subject)_?)?(label|name|term|heading|concept|descriptor|keyword|subject|phrase)s?(_en)?$`)
	synonymName = regexp.MustCompile(`^(skos_)?(synonym|alias|variant|entry_?term|used_?for|(alt|alternative|alternate|hidden|other)_?(label|name|term))(s|es)?(_?\d+|_en)?$`)
	notWord     = regexp.MustCompile(`[^\pL\d]+`)
)

// columns says what each column of a table holds.
type columns struct {
	id, label int
	synonyms  []int
	named     int // how many a header names; without one, every column after the label holds synonyms
}

// columnsOf reads the first row of a table, which is a header if it names a column that we know.
func columnsOf(first []string) (columns, error) {
	c := columns{id: -1, label: -1, named: len(first)}
	for i, cell := range first {
		switch name := strings.Trim(notWord.ReplaceAllString(strings.ToLower(cell), "_"), "_"); {
		case synonymName.MatchString(name):
			c.synonyms = append(c.synonyms, i)
		case c.id < 0 && idName.MatchString(name) && !strings.Contains(cell, "/"):
			c.id = i
		case c.label < 0 && labelName.MatchString(name):
			c.label = i
		}
	}
	switch {
	case c.label >= 0 && c.id < 0 && (c.label == 0 || len(c.synonyms) > 0):
		c.id = c.label
	case c.id < 0, c.label < 0 && len(c.synonyms) == 0 && (c.id > 0 || len(first) == 1): // "Genetic Code" is a label
		return columns{label: min(1, len(first)-1)}, nil
	case c.label < 0 && len(first) == 2 && len(c.synonyms) == 0:
		c.label = 1
	case c.label < 0:
		return c, errors.New("the header names no column of labels; call one `label`")
	}
	return c, nil
}

func (cs *concepts) readTable(r *bufio.Reader, name string) error {
	var c *columns
	return eachRow(r, name, func(row []string) error {
		if c == nil {
			first, err := columnsOf(row)
			if c = &first; err != nil || c.named > 0 {
				return err
			}
		}
		return cs.addRow(*c, row)
	})
}

func (cs *concepts) addRow(c columns, row []string) error {
	switch {
	case len(row) <= max(c.id, c.label) || row[c.label] == "":
		return errors.New("the row has no label")
	case row[c.id] == "":
		return errors.New("the row has no id")
	case c.named == 0 && c.label == 0 && len(row) > 1:
		return fmt.Errorf("the row has %d cells and the first has one; take out any title above the table", len(row))
	case c.named > 0 && len(row) > c.named:
		return fmt.Errorf("the row has %d cells and the header %d; put quotes around a label that holds the separator", len(row), c.named)
	}
	id := row[c.id]
	if strings.HasPrefix(id, "<") && strings.HasSuffix(id, ">") { // as Annif writes a URI
		id = id[1 : len(id)-1]
	}
	err := cs.add(id, row[c.label], true)
	for i, cell := range row {
		if slices.Contains(c.synonyms, i) || c.named == 0 && i > c.label {
			for synonym := range strings.FieldsFuncSeq(cell, func(r rune) bool { return r == '|' || r == ';' || r == '\n' }) {
				err = cmp.Or(err, cs.add(id, synonym, false))
			}
		}
	}
	return err
}

// eachRow calls visit on the trimmed cells of each row that has any, less the empty ones at its end.
func eachRow(r *bufio.Reader, name string, visit func([]string) error) error {
	trimmed := func(row []string) error {
		for i := range row {
			row[i] = strings.TrimSpace(row[i])
		}
		for len(row) > 0 && row[len(row)-1] == "" {
			row = row[:len(row)-1]
		}
		if len(row) == 0 {
			return nil
		}
		return visit(row)
	}
	separator := separatorOf(r, name)
	if separator == '\t' {
		return eachLine(r, func(line string) error {
			row := strings.Split(line, "\t")
			for i := range row {
				row[i] = unquoted(row[i])
			}
			return trimmed(row)
		})
	}
	table := csv.NewReader(r)
	table.Comma, table.Comment, table.FieldsPerRecord, table.TrimLeadingSpace = separator, '#', -1, true
	for {
		row, err := table.Read()
		if bad := new(csv.ParseError); errors.As(err, &bad) {
			return lineError{bad.StartLine, bad.Err}
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := trimmed(row); err != nil {
			line, _ := table.FieldPos(0)
			return lineError{line, err}
		}
	}
}

var (
	uncounted = regexp.MustCompile(`(?m)^#.*|"[^"]*"`) // comments and quoted cells
	tight     = regexp.MustCompile(`[,;][^ ]`)
)

// separatorOf goes by the start of the file. A comma in a list of labels ("Abdomen, Acute") is part of one.
func separatorOf(r *bufio.Reader, name string) rune {
	head, _ := r.Peek(1024)
	text := uncounted.ReplaceAllString(string(head), "")
	at := strings.IndexAny(text, ",;")
	switch {
	case at < 0 || strings.Contains(text, "\t"):
		return '\t'
	case strings.Contains(strings.ToLower(name), ".csv"), 2*len(tight.FindAllString(text, -1)) > len(strings.Fields(strings.ReplaceAll(text, " ", ""))):
		return rune(text[at])
	}
	return '\t'
}

// unquoted takes off the quotes that a spreadsheet puts around a cell.
func unquoted(cell string) string {
	if len(cell) > 1 && cell[0] == '"' && cell[len(cell)-1] == '"' {
		return strings.ReplaceAll(cell[1:len(cell)-1], `""`, `"`)
	}
	return cell
}

// eachLine calls visit on each line that is no comment.
func eachLine(r io.Reader, visit func(string) error) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLineBytes)
	n := 1
	for ; lines.Scan(); n++ {
		if line := lines.Text(); !strings.HasPrefix(line, "#") {
			if err := visit(line); err != nil {
				return lineError{n, err}
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return lineError{n, fmt.Errorf("the line is longer than the limit of %d MiB", maxLineBytes>>20)}
	}
	return lines.Err()
}
