package sources

import "strings"

// splitter parts lines into cells. A quote is special only if it opens a cell
// and its partner ends the cell, so "Smart" cities is plain text.
type splitter struct {
	delimiter byte
	alone     bool // no line will follow, so a quote left open is plain text
	cells     []string
	open      bool     // a quoted cell runs on past the last line
	partial   []string // its lines so far
	broken    bool     // its closing quote did not end it
}

func splitLine(line string, delimiter byte) []string {
	sp := splitter{delimiter: delimiter, alone: true}
	sp.feed(line)
	return sp.cells
}

func (sp *splitter) feed(line string) {
	for more := true; more && len(sp.cells) <= maxColumns; {
		var cell string
		inside, opens := line, sp.open
		if !sp.open {
			inside, opens = strings.CutPrefix(strings.TrimLeft(line, " "), `"`)
		}
		end := -1
		if opens {
			end = closingQuote(inside)
		}
		after := strings.TrimLeft(inside[end+1:], " ")
		switch {
		case opens && end < 0 && !sp.alone:
			sp.open, sp.partial = true, append(sp.partial, inside)
			return
		case end >= 0 && (after == "" || after[0] == sp.delimiter):
			cell = strings.ReplaceAll(strings.Join(append(sp.partial, inside[:end]), "\n"), `""`, `"`)
			sp.open, sp.partial = false, nil
			_, line, more = strings.Cut(after, string(sp.delimiter))
		case sp.open:
			sp.broken = true
			return
		default:
			cell, line, more = strings.Cut(line, string(sp.delimiter))
		}
		sp.cells = append(sp.cells, cell)
	}
}

// closingQuote returns the index of the first quote that is not doubled, or -1.
func closingQuote(s string) int {
	for i := 0; ; i += 2 {
		n := strings.IndexByte(s[i:], '"')
		if n < 0 {
			return -1
		}
		if i += n; i+1 == len(s) || s[i+1] != '"' {
			return i
		}
	}
}
