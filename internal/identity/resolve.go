package identity

import (
	"cmp"
	"slices"
	"time"

	"paperpipe/paper"
)

// Record is something that an input says about a paper: a text, an update
// without an abstract, or a deletion.
type Record struct {
	paper.Paper
	Deletion bool // the provider deletes the paper; only ID, Scheme and Updated count
	Damaged  bool // it comes from a damaged file, so it yields to every other record

	// StoredAs is the id of the stored row that the record stands for, if any.
	StoredAs string
	// Outdated says that this row is being made again from the other records. It only passes on its id.
	Outdated bool
}

// Resolved is one paper. Its numbers are indexes of the records given to Resolve.
type Resolved struct {
	// ID is the id to store it under. It is empty if no record stands.
	ID string
	// Apart says that ID is new and qualified, because an unrelated paper has the plain one.
	Apart bool
	// Standing lists its records from the one that counts least to the one that counts most.
	Standing []int
	// Text is the record whose abstract stands. If none has one it is the last
	// of Standing, and if that is empty it is -1.
	Text int
	// Erased lists its records that a deletion has overtaken, and Deletions those deletions.
	Erased, Deletions []int
}

// Resolve takes the records that share a Key, in order of arrival, and returns
// the papers that they are, in order of first appearance. Merge gives each one's values.
func Resolve(records []Record, now time.Time) []Resolved {
	// A provider east of Greenwich is up to a day ahead.
	future := now.UTC().AddDate(0, 0, 2).Format(time.DateOnly)
	dates := make([]string, len(records))
	for i := range records {
		if date := records[i].Updated; date < future {
			dates[i] = date
		}
	}
	groups := group(records)
	papers := make([]Resolved, len(groups.all))
	for n, g := range groups.all {
		p := &papers[n]
		for _, i := range g.members {
			if slices.ContainsFunc(g.deletions, func(d int) bool { return deletes(d, i, dates) }) {
				p.Erased, p.Deletions = append(p.Erased, i), g.deletions
			} else {
				p.Standing = append(p.Standing, i)
			}
		}
		p.rank(records, dates)
	}
	name(papers, groups, records)
	return papers
}

// deletes reports whether a deletion is later than a record: by date if both
// have one and they differ at the precision that they share, else by arrival.
func deletes(deletion, record int, dates []string) bool {
	n := min(len(dates[deletion]), len(dates[record]))
	return cmp.Or(cmp.Compare(dates[deletion][:n], dates[record][:n]), deletion-record) > 0
}

// rank orders the standing records by date, version and arrival. Versions come first if all have one.
func (p *Resolved) rank(records []Record, dates []string) {
	versioned := !slices.ContainsFunc(p.Standing, func(i int) bool { return records[i].Version == 0 })
	slices.SortFunc(p.Standing, func(a, b int) int {
		if records[a].Damaged != records[b].Damaged {
			if records[a].Damaged {
				return -1
			}
			return 1
		}
		date, version := cmp.Compare(dates[a], dates[b]), records[a].Version-records[b].Version
		if versioned {
			return cmp.Or(version, date, a-b)
		}
		return cmp.Or(date, version, a-b)
	})
	p.Text = -1
	for _, i := range p.Standing {
		if p.Text < 0 || records[i].Abstract != "" || records[p.Text].Abstract == "" {
			p.Text = i
		}
	}
}

// name gives each paper its id. A stored paper keeps the one that it has.
func name(papers []Resolved, groups *groups, records []Record) {
	taken := map[string]bool{}
	// Of two stored rows for one paper, the one with the standing text goes on.
	for _, sameText := range []bool{true, false} {
		for i := range records {
			n, known := groups.of[i]
			if r := &records[i]; known && r.StoredAs != "" && !taken[r.StoredAs] {
				if p := &papers[n]; p.ID == "" && p.Text >= 0 && (!sameText || r.Abstract == records[p.Text].Abstract) {
					p.ID, taken[r.StoredAs], taken[Key(r.StoredAs)] = r.StoredAs, true, true
				}
			}
		}
	}
	// A record without an abstract must not push a real paper to a qualified id.
	for _, hasAbstract := range []bool{true, false} {
		for n := range papers {
			p := &papers[n]
			if p.ID != "" || p.Text < 0 || hasAbstract != (records[p.Text].Abstract != "") {
				continue
			}
			first := &records[slices.Min(p.Standing)]
			if p.ID = first.ID; taken[Key(p.ID)] {
				p.ID, p.Apart = Qualified(first.SourceFile, first.ID), true
			}
			for taken[p.ID] {
				p.ID = Unique(p.ID, TextHash(&first.Paper))
			}
			taken[p.ID], taken[Key(p.ID)] = true, true
		}
	}
}
