package report

import (
	"github.com/dustin/go-humanize"
)

// cleaningKinds lists the kinds of change, the commonest first.
func (r *Result) cleaningKinds() []string {
	counts := map[string]int64{}
	for kind, changes := range r.Cleaning {
		counts[kind] = changes.Papers
	}
	return ranked(counts, len(counts))
}

// cleaningCounts is the summary's table of what cleaning changed.
func (r *Result) cleaningCounts() section {
	s := section{"Cleaning", [][]string{{"change", "papers"}}}
	for _, kind := range r.cleaningKinds() {
		s.Rows = append(s.Rows, []string{kind, humanize.Comma(r.Cleaning[kind].Papers)})
	}
	return s
}

// cleaning shows each kind of change with its examples.
func (p *page) cleaning(c *chapter) {
	if len(p.Cleaning) == 0 {
		return
	}
	rows := [][]string{{"change", "id", "example", "papers"}}
	for _, kind := range p.cleaningKinds() {
		changes := p.Cleaning[kind]
		first := len(rows)
		for _, e := range changes.Examples {
			rows = append(rows, []string{"", shorten(e.ID, 100), e.Text, ""})
		}
		if len(rows) == first {
			rows = append(rows, make([]string, 4))
		}
		rows[first][0], rows[first][3] = kind, humanize.Comma(changes.Papers)
	}
	note := "A paper counts once for each kind, even if it was rejected later. --keep-boilerplate turns the cutting off."
	c.add(panel{Title: "What cleaning changed", Note: note, Table: &grid{Rows: rows, Text: 3}, Wide: true})
}
