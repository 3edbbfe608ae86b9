package sources

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"paperpipe/internal/storage/rawjson"
	"paperpipe/sources/internal/layout"
)

// maxRowLines bounds how far a quoted cell may run on.
const maxRowLines = 100_000

// csvRows frames the rows of a CSV or TSV file as JSON objects.
//
// encoding/csv has no bound on a record's size, and one stray quote makes it
// swallow the rows that follow. Here a row that does not work out as quoted is
// read again as a single line, so a fault costs that line alone.
type csvRows struct {
	header
	lines    *lines
	keys     []string // in JSON, with their colons; "" for a column that nothing reads
	minWidth int      // some writers leave out empty cells at the end of a row
	again    []frame  // lines to read a second time, the next one last
}

func (s *scanner) csv(name string, l *lines, h header) error {
	if key, ok := h.repeated(s.fields); ok {
		return notUnderstood(name, fmt.Errorf("line %d: two columns are named %q; rename the one that is not wanted", h.line, key))
	}
	t := &csvRows{header: h, lines: l, keys: make([]string, h.width()), minWidth: 1}
	for i, column := range h.record() {
		if layout.Uses(column.Key, s.fields) {
			t.keys[i] = string(rawjson.Quote(column.Key)) + ":"
		}
		if layout.IsText(column.Key, s.fields) {
			t.minWidth = i + 1
		}
	}
	for l.number < h.line {
		if _, err := l.next(); err != nil {
			return ended(name, 0, err)
		}
	}
	format := "CSV"
	if h.delimiter == '\t' {
		format = "TSV"
	}
	return s.frames(&origin{name: name, format: format, parse: parseJSON}, t.next)
}

func (t *csvRows) line() (frame, error) {
	if n := len(t.again); n > 0 {
		f := t.again[n-1]
		t.again = t.again[:n-1]
		return f, nil
	}
	return t.lines.next()
}

func (t *csvRows) next() (frame, error) {
	for {
		f, err := t.line()
		if err != nil || f.fault != nil {
			return f, err
		}
		cells, closed, err := t.row(f)
		if err != nil {
			return frame{}, err
		}
		filled := len(cells)
		for filled > 0 && (frame{text: cells[filled-1]}).blank() {
			filled--
		}
		switch {
		case filled == 0, slices.Equal(cells, t.cells): // files that were joined with cat repeat the header
			continue
		case !closed && (t.delimiter != '\t' || len(cells) != t.width()): // TSV often has no quoting at all
			return frame{line: f.line, fault: errors.New("a quote opens a cell and nothing closes it")}, nil
		case filled > t.width(), len(cells) < t.minWidth:
			return frame{line: f.line, fault: fmt.Errorf("the row has %d cells and the header has %d; a cell that holds the delimiter or a line break needs quotes", len(cells), t.width())}, nil
		}
		return frame{line: f.line, text: t.object(cells)}, nil
	}
}

// row reads the cells that start on line first, and says whether its quotes closed.
func (t *csvRows) row(first frame) (cells []string, closed bool, err error) {
	sp := splitter{delimiter: t.delimiter}
	sp.feed(first.text)
	var more []frame
	for size := first.size(); sp.open && !sp.broken && len(sp.cells) < t.width() && size <= maxRecord && len(more) < maxRowLines; {
		f, err := t.line()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, false, err
		}
		if more, size = append(more, f), size+f.size()+1; f.fault != nil {
			break
		}
		sp.feed(f.text)
	}
	// In TSV without quoting, a quote that starts one cell may meet one that ends a later cell.
	var unquoted []string
	if t.delimiter == '\t' && (sp.open || sp.broken || len(sp.cells) < t.width() || len(more) > 0 && len(sp.cells) > t.width()) {
		unquoted = strings.SplitN(first.text, "\t", t.width()+2)
	}
	fits := len(unquoted) == t.width() || len(unquoted) == t.width()+1 && unquoted[t.width()] == ""
	if !sp.open && !sp.broken && !fits {
		return sp.cells, true, nil
	}
	slices.Reverse(more)
	t.again = append(t.again, more...)
	if fits {
		return unquoted, true, nil
	}
	return splitLine(first.text, t.delimiter), false, nil
}

func (t *csvRows) object(cells []string) string {
	parts := []string{"{"}
	for i, key := range t.keys {
		if key == "" {
			continue
		}
		cell := ""
		if i < len(cells) {
			cell = cells[i]
		}
		parts = append(parts, key, string(t.value(cell)), ",")
	}
	return strings.Join(append(parts[:max(1, len(parts)-1)], "}"), "")
}

// value types a cell. The spellings of null are those of R, SQL and MySQL.
func (t *csvRows) value(cell string) rawjson.Value {
	if t.padded() {
		cell = strings.TrimSpace(cell)
	}
	if slices.Contains([]string{"", "NA", "NULL", `\N`}, cell) {
		return "null"
	}
	if strings.HasSuffix(cell, ".0") { // a whole number, if it is a number at all
		if _, ok := rawjson.Value(cell).Int(); ok && '1' <= cell[0] && cell[0] <= '9' {
			return rawjson.Value(cell)
		}
	}
	return rawjson.Quote(cell)
}
