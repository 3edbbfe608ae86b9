package nightly

import (
	"maps"
	"slices"

	"paperpipe/internal/run"
)

// version is one text under one id: either a stored row or a paper in the input.
type version struct {
	hash    string
	updated string
	// origin stands for the file of a labelled paper, and is empty for others.
	// Texts are revisions of each other only within one origin.
	origin string
}

// versionOf gives a dated paper no origin. Only test sets reuse ids, and they have no update
// dates, while a feed of new papers may well carry its authors' keywords.
func versionOf(hash, updated, origin string) version {
	if updated != "" {
		origin = ""
	}
	return version{hash, updated, origin}
}

// stored is a row of `papers`.
type stored struct {
	version
	id         string // as stored, which may be qualified
	part       string // its file
	supersedes []string
	redo       bool // it is to be made again even from the same text
}

// arrival is a paper in the input.
type arrival struct {
	version
	at   run.Position
	file string
}

// order says to keyphrase an arrival, and how to store the result.
type order struct {
	at         run.Position
	hash       string
	id         string
	origin     string
	replaces   string // the part that holds the row of this id now, if any
	backfill   bool   // that row has the same text
	supersedes []string
}

// amendment is what a row whose text stands learns from the input.
type amendment struct {
	row        *stored
	supersedes []string
	newer      *arrival // a copy with a later date, if there is one
}

// settlement is what becomes of the arrivals of one id. Those in neither list are skipped as done.
type settlement struct {
	orders     []order
	superseded []arrival
	amendment  *amendment
}

// doubt sets aside the arrivals of a damaged input that would compete with a
// sound text. They may be garbled, and replacing a text cannot be undone.
func doubt(rows []*stored, arrivals []arrival, damaged func(arrival) bool) (trusted, doubted []arrival) {
	if !slices.ContainsFunc(arrivals, damaged) {
		return arrivals, nil
	}
	texts, origins := map[string]bool{}, map[string]bool{}
	for _, row := range rows {
		texts[row.hash], origins[row.origin] = true, true
	}
	for _, a := range arrivals {
		if !damaged(a) {
			texts[a.hash], origins[a.origin] = true, true
		}
	}
	for _, a := range arrivals {
		if origins[a.origin] && !texts[a.hash] {
			doubted = append(doubted, a)
		} else {
			trusted = append(trusted, a)
		}
	}
	return trusted, doubted
}

// settle compares the arrivals of one source id, in input order, with its stored rows.
func settle(id string, rows []*stored, arrivals []arrival) settlement {
	if len(arrivals) == 0 {
		return settlement{}
	}
	g := &group{id: id, taken: map[string]bool{}, byHash: map[string]*stored{}, seen: map[string]bool{}}
	var current *stored
	for _, row := range rows {
		g.taken[row.id], g.byHash[row.hash] = true, row
		if row.origin == "" {
			current = row
		}
	}
	var labelled, unlabelled []arrival
	for _, a := range arrivals {
		if a.origin == "" {
			unlabelled = append(unlabelled, a)
		} else {
			labelled = append(labelled, a)
		}
	}
	g.revise(current, unlabelled)
	g.keepApart(rows, labelled)
	return g.settlement
}

type group struct {
	settlement
	id     string
	taken  map[string]bool    // ids in the output
	byHash map[string]*stored // rows that stay
	seen   map[string]bool    // texts dealt with in this run
}

// latest picks one text among the current row, if any, and some arrivals. The
// later update date wins; without one, a new text beats the stored one and a
// later input an earlier one. An old text returns only with a later date.
// winner is the most recent arrival that has the text that stands, or nil.
func latest(current *stored, old map[string]bool, arrivals []arrival) (best version, winner *arrival) {
	// A text is as recent as its most recent copy.
	updated := map[string]string{}
	if current != nil {
		best, updated[current.hash] = current.version, current.updated
	}
	for _, a := range arrivals {
		updated[a.hash] = max(updated[a.hash], a.updated)
	}
	stands := best.hash
	for _, a := range arrivals {
		if date := updated[a.hash]; a.hash != stands && !old[a.hash] && (date == "" || date >= updated[best.hash]) {
			best = a.version
		}
	}
	for _, a := range arrivals {
		if date := updated[best.hash]; date != "" && updated[a.hash] > date {
			best = a.version
		}
	}
	for i, a := range arrivals {
		if a.hash == best.hash && (winner == nil || a.updated >= winner.updated) {
			winner = &arrivals[i]
		}
	}
	return best, winner
}

// revise makes the latest of the unlabelled texts the id's current one.
func (g *group) revise(current *stored, arrivals []arrival) {
	old := map[string]bool{}
	if current != nil {
		for _, hash := range current.supersedes {
			old[hash] = true
		}
	}
	best, winner := latest(current, old, arrivals)
	for _, a := range arrivals {
		if a.hash != best.hash {
			old[a.hash] = true
			g.superseded = append(g.superseded, a)
		}
	}
	switch {
	case current != nil && current.hash == best.hash:
		g.confirm(current, winner, sorted(old))
	case winner == nil:
	case current == nil:
		g.place(*winner, nil, sorted(old))
	default:
		old[current.hash] = true
		delete(old, best.hash)
		g.place(*winner, current, sorted(old))
	}
}

// confirm lets a row stand, and records the dates and texts that it has outlived,
// since a later run may not have them in its input.
func (g *group) confirm(row *stored, copied *arrival, supersedes []string) {
	a := amendment{row: row, supersedes: supersedes}
	if copied != nil && copied.updated > row.updated {
		a.newer = copied
	}
	if row.part != "" && (a.newer != nil || len(supersedes) > len(row.supersedes)) {
		g.amendment = &a
	}
	// To redo the row from an older copy would set its date back.
	if row.supersedes = supersedes; copied != nil && (copied.updated >= row.updated || row.part == "") {
		g.place(*copied, nil, supersedes)
	}
}

// keepApart stores every distinct labelled text. One replaces a row only if that
// row came from the same file and the file no longer has the row's text.
func (g *group) keepApart(rows []*stored, arrivals []arrival) {
	inInput := map[string]bool{}
	for _, a := range arrivals {
		inInput[a.hash] = true
	}
	gone := map[string][]*stored{}
	for _, row := range rows {
		if row.origin != "" && !inInput[row.hash] {
			gone[row.origin] = append(gone[row.origin], row)
		}
	}
	for _, a := range arrivals {
		if edited := gone[a.origin]; len(edited) > 0 && g.byHash[a.hash] == nil && !g.seen[a.hash] {
			gone[a.origin] = edited[1:]
			g.place(a, edited[0], append(slices.Clip(edited[0].supersedes), edited[0].hash))
		} else {
			g.place(a, nil, nil)
		}
	}
}

// place orders an arrival to be stored, in place of a row if one is given,
// unless its text is stored already.
func (g *group) place(a arrival, replaces *stored, supersedes []string) {
	if g.seen[a.hash] {
		return
	}
	g.seen[a.hash] = true
	o := order{at: a.at, hash: a.hash, origin: a.origin, supersedes: supersedes}
	switch same := g.byHash[a.hash]; {
	case replaces != nil:
		delete(g.byHash, replaces.hash)
		o.id, o.replaces = replaces.id, replaces.part
	case same == nil:
		o.id = g.freeID(a)
	case same.redo:
		o.id, o.replaces, o.origin, o.supersedes = same.id, same.part, same.origin, same.supersedes
		o.backfill = true
	default:
		return
	}
	g.orders = append(g.orders, o)
}

func (g *group) freeID(a arrival) string {
	id := g.id
	if g.taken[id] {
		id = run.QualifiedID(a.file, g.id)
	}
	if g.taken[id] {
		id = run.UniqueID(id, a.hash)
	}
	g.taken[id] = true
	return id
}

func sorted(set map[string]bool) []string { return slices.Sorted(maps.Keys(set)) }
