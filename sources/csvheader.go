package sources

import (
	"fmt"
	"slices"
	"strings"

	"paperpipe/internal/storage/rawjson"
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
	score     int      // how many of the names mean something to us
	known     bool     // whether they make a layout
	next      []string // the cells of the row below
	tooWide   bool     // some early line has more than maxColumns
}

func (h header) width() int { return len(h.cells) }

// regular says whether the next row is as wide.
func (h header) regular() bool { return len(h.next) == h.width() }

// padded says whether a space follows the delimiter, as it does in prose.
func (h header) padded() bool { return h.width() > 1 && strings.HasPrefix(h.cells[1], " ") }

// record returns the row below as a record.
func (h header) record() layout.Record {
	r := make(layout.Record, h.width())
	for i := range r {
		if r[i] = (layout.Member{Key: layout.Key(h.cells[i]), Value: layout.Unread}); i < len(h.next) && h.next[i] != "" {
			r[i].Value = rawjson.Quote(h.next[i])
		}
	}
	return r
}

// findHeader tries each early line with each delimiter, which passes over
// titles and notes above the header. Unless the file is named as a table, the
// header must be borne out by the row below it, for prose also has commas.
func (s *scanner) findHeader(head string, tabular bool) (best header) {
	tooWide := false
	rows := strings.SplitN(head, "\n", headerLines+1)
	for i, row := range rows[:min(len(rows), headerLines)] {
		if strings.HasPrefix(strings.TrimSpace(row), "{") {
			continue
		}
		for _, delimiter := range []byte(",\t;|") {
			h := header{line: int64(i + 1), delimiter: delimiter}
			h.cells = splitLine(strings.TrimSuffix(row, "\r"), delimiter)
			if tooWide = tooWide || h.width() > maxColumns; h.width() > maxColumns || slices.ContainsFunc(h.cells, func(name string) bool { return len(name) > maxColumnName }) {
				continue
			}
			s.judge(&h, rows[i+1:], tabular)
			if h.beats(best) {
				best = h
			}
		}
	}
	best.tooWide = tooWide
	return best
}

func (s *scanner) judge(h *header, below []string, tabular bool) {
	if next := slices.IndexFunc(below, func(row string) bool { return strings.TrimSpace(row) != "" }); next >= 0 {
		h.next = splitLine(below[next], h.delimiter)
	}
	names := h.record()
	for _, name := range names {
		if layout.Uses(name.Key, s.fields) {
			h.score++
		}
	}
	tight := h.width() > 1 && !h.padded()
	h.known = (layout.Recognised(names, s.fields) || tabular && layout.TitleOnly(names, s.fields) && h.regular()) && (tabular || tight && (h.score > 1 || h.regular()) || h.score > 1 && h.score == h.width())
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
	switch {
	case h.tooWide:
		return fmt.Errorf("the table is past the limit of %d columns; save it with only those that are needed", maxColumns)
	case h.width() == 0:
		return fmt.Errorf("no header in the first %d lines; add a line that names the columns, such as id,title,abstract", headerLines)
	}
	return fmt.Errorf("line %d: %w; add a header line if there is none", h.line, layout.Unknown([]layout.Record{h.record()}))
}

// repeated returns a meaningful name that two columns share.
func (h header) repeated(fields layout.FieldMap) (string, bool) {
	seen := map[string]bool{}
	for _, name := range h.record() {
		if seen[name.Key] && layout.Decides(name.Key, fields) {
			return name.Key, true
		}
		seen[name.Key] = true
	}
	return "", false
}
