package sources

import (
	"fmt"
	"slices"
	"strings"

	"paperpipe/sources/internal/layout"
)

const (
	headerLines   = 50  // how far down a header may stand
	maxColumnName = 128 // bytes
	maxColumns    = 4096
)

// header is a guess at the line that names a table's columns.
type header struct {
	line      int64
	delimiter byte
	cells     []string
	score     int  // how many of the names mean something to us
	known     bool // whether they make a layout
	regular   bool // whether the next row is as wide
}

func (h header) width() int { return len(h.cells) }

// padded says whether a space follows the delimiter, as it does in prose.
func (h header) padded() bool { return h.width() > 1 && strings.HasPrefix(h.cells[1], " ") }

// record returns the first n names as a record's keys.
func (h header) record(n int) layout.Record {
	r := make(layout.Record, n)
	for i := range r {
		r[i] = layout.Member{Key: layout.Key(h.cells[i]), Value: `""`}
	}
	return r
}

// findHeader tries each early line with each delimiter, which passes over
// titles and notes above the header. Unless the file is named as a table, the
// header must be borne out by the row below it, for prose also has commas.
func (s *scanner) findHeader(head string, tabular bool) (best header) {
	rows := strings.SplitN(head, "\n", headerLines+1)
	for i, row := range rows[:min(len(rows), headerLines)] {
		if strings.HasPrefix(strings.TrimSpace(row), "{") {
			continue
		}
		for _, delimiter := range []byte(",\t;|") {
			h := header{line: int64(i + 1), delimiter: delimiter}
			h.cells = splitLine(strings.TrimSuffix(row, "\r"), delimiter)
			if h.width() > maxColumns || slices.ContainsFunc(h.cells, func(name string) bool { return len(name) > maxColumnName }) {
				continue
			}
			s.judge(&h, rows[i+1:], tabular)
			if h.beats(best) {
				best = h
			}
		}
	}
	return best
}

func (s *scanner) judge(h *header, below []string, tabular bool) {
	names := h.record(h.width())
	for _, name := range names {
		if layout.Uses(name.Key, s.fields) {
			h.score++
		}
	}
	if next := slices.IndexFunc(below, func(row string) bool { return strings.TrimSpace(row) != "" }); next >= 0 {
		h.regular = len(splitLine(below[next], h.delimiter)) == h.width()
	}
	tight := h.width() > 1 && !h.padded()
	h.known = layout.Recognised(names, s.fields) && (tabular || tight && (h.score > 1 || h.regular) || h.score > 1 && h.score == h.width())
}

func (h header) beats(other header) bool {
	switch {
	case h.known != other.known:
		return h.known
	case h.score != other.score:
		return h.score > other.score
	}
	return !h.known && h.width() > other.width()
}

func (h header) unknown() error {
	if h.width() == 0 {
		return fmt.Errorf("no header in the first %d lines; add a line that names the columns, such as id,title,abstract", headerLines)
	}
	return fmt.Errorf("line %d: %w, or add a header line if there is none", h.line, layout.Unknown([]layout.Record{h.record(h.width())}))
}

// repeated returns a meaningful name that two columns share.
func (h header) repeated(fields layout.FieldMap) (string, bool) {
	seen := map[string]bool{}
	for _, name := range h.record(h.width()) {
		if seen[name.Key] && layout.Decides(name.Key, fields) {
			return name.Key, true
		}
		seen[name.Key] = true
	}
	return "", false
}
