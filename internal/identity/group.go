package identity

import (
	"cmp"
	"slices"
)

// A record is compared with the latest so many papers, and records of each.
// Past that only an equal DOI, title or abstract counts, so that a file in
// which every record has the same id takes linear time.
const compared = 16

// members are the records of one paper.
type members struct {
	scheme             string
	members, deletions []int
}

// groups sorts the records of one key into papers.
type groups struct {
	records []Record
	words   []*words // of each record, once needed
	all     []*members
	of      map[int]int   // the paper of each record that has one
	exact   map[value]int // the first paper with each value
}

type value struct{ field, text string }

func valuesOf(r *Record) []value {
	all := []value{{"row", r.StoredAs}, {"scheme", r.Scheme}, {"doi", DOI(r.DOI)}, {"abstract", r.Abstract}, {"title", r.Title}}
	return slices.DeleteFunc(all, func(v value) bool { return v.text == "" })
}

func group(records []Record) *groups {
	g := &groups{records: records, words: make([]*words, len(records)), of: map[int]int{}, exact: map[value]int{}}
	// Texts come first, so that an update finds its paper even if it arrived before it.
	for _, hasAbstract := range []bool{true, false} {
		for i := range records {
			if r := &records[i]; !r.Deletion && !r.Outdated && hasAbstract == (r.Abstract != "") {
				g.add(i)
			}
		}
	}
	for i := range records {
		if r := &records[i]; r.Deletion || r.Outdated {
			n, found := g.find(i)
			if found && r.Deletion {
				g.all[n].deletions = append(g.all[n].deletions, i)
			} else if found {
				g.of[i] = n
			}
		}
	}
	return g
}

func (g *groups) add(i int) {
	n, found := g.find(i)
	if !found {
		n, g.all = len(g.all), append(g.all, &members{})
	}
	p := g.all[n]
	p.members, p.scheme, g.of[i] = append(p.members, i), cmp.Or(p.scheme, g.records[i].Scheme), n
	for _, v := range valuesOf(&g.records[i]) {
		if _, known := g.exact[v]; !known {
			g.exact[v] = n
		}
	}
}

// find returns the paper that a record credibly belongs to.
func (g *groups) find(i int) (paper int, found bool) {
	r := &g.records[i]
	fits := func(n int) bool { return r.Scheme == "" || g.all[n].scheme == "" || g.all[n].scheme == r.Scheme }
	for _, v := range valuesOf(r) {
		if n, known := g.exact[v]; known && fits(n) {
			return n, true
		}
	}
	if r.Title == "" && r.Abstract == "" {
		// With nothing to compare, an id is taken at its word if one paper has it and nothing speaks against that.
		return 0, len(g.all) == 1 && r.Scheme == "" && !slices.ContainsFunc(g.all[0].members, func(m int) bool {
			return DOI(r.DOI) != "" && DOI(g.records[m].DOI) != ""
		})
	}
	best := 0.0
	for n := max(0, len(g.all)-compared); n < len(g.all); n++ {
		for _, m := range g.all[n].members[max(0, len(g.all[n].members)-compared):] {
			if score := resemblance(g.wordsOf(i), g.wordsOf(m)); score > best && fits(n) {
				paper, best = n, score
			}
		}
	}
	return paper, best > 0
}

func (g *groups) wordsOf(i int) *words {
	if g.words[i] == nil {
		g.words[i] = newWords(&g.records[i].Paper)
	}
	return g.words[i]
}
