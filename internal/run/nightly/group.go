package nightly

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"paperpipe/internal/identity"
	"paperpipe/internal/run"
	"paperpipe/internal/storage/staged"
)

// group is all that shares one id.
type group struct {
	records   []arrived
	rows      []staged.Row
	past      []staged.Row // in history/ and undo/; loaded only where something may be erased
	deletions []staged.Row // from files that have left the input
}

// arrived is a record of the input.
type arrived struct {
	staged.Record
	at      run.Position
	arrival int64
	update  bool // the scan did not keep it as a paper
	damaged bool
	erased  bool // its text has left _work
}

// source is where one of identity's records comes from: the input, a row, or, with neither, a stored deletion.
type source struct {
	identity.Record
	arrival int64
	turn    int // among what has that arrival
	hash    [sha256.Size]byte
	record  *arrived
	row     *staged.Row
}

// Within an arrival, a row comes before the records, which may say more than when it was made.
const (
	deletionTurn = iota
	earlyTurn
	recordTurn
	lateTurn
)

// timeline returns the group in order of arrival.
func (g *group) timeline(a *arrivals) (sources []source, records []identity.Record) {
	for i := range g.records {
		r := &g.records[i]
		record := identity.Record{Paper: r.Paper, Deletion: r.Deletion, Damaged: r.damaged}
		sources = append(sources, source{Record: record, arrival: r.arrival, turn: recordTurn, hash: r.Raw, record: r})
	}
	for _, d := range g.deletions {
		sources = append(sources, source{Record: identity.Record{Paper: d.Paper, Deletion: true}, arrival: d.TextArrival})
	}
	for i := range g.rows {
		sources = append(sources, g.sourcesOf(&g.rows[i], a)...)
	}
	slices.SortStableFunc(sources, func(x, y source) int {
		order := cmp.Or(cmp.Compare(x.arrival, y.arrival), x.turn-y.turn)
		if order != 0 || x.record == nil {
			return order
		}
		return cmp.Or(x.record.at.Segment()-y.record.at.Segment(), cmp.Compare(x.SourceFile, y.SourceFile), cmp.Compare(x.SourceLine, y.SourceLine))
	})
	for _, s := range sources {
		records = append(records, s.Record)
	}
	return sources, records
}

// sourcesOf lets a row speak for the records that it was made from: for its
// text at that text's date and arrival, and for its metadata at the latest of each.
func (g *group) sourcesOf(row *staged.Row, a *arrivals) []source {
	text := source{
		Record:  identity.Record{Paper: row.Paper, StoredAs: row.StoredAs, Outdated: g.isOutdated(row, a)},
		arrival: row.TextArrival, turn: earlyTurn, hash: row.TextHash, row: row,
	}
	if a.partial {
		text.turn = lateTurn
	}
	if row.TextArrival == 0 {
		text.arrival, text.turn = g.migratedArrival(row, a), lateTurn
	}
	if text.Outdated {
		return []source{text}
	}
	if a.rechecks(row.TextArrival) { // its date may be as wrong as its text
		text.arrival, text.Updated, text.Version = 0, "", 0
		return []source{text}
	}
	metadata := text
	text.Updated, metadata.Abstract = row.TextUpdated, ""
	if metadata.arrival = slices.Max(append(slices.Clip(row.Arrivals), text.arrival)); metadata.arrival == text.arrival && text.Updated == metadata.Updated {
		return []source{text}
	}
	return []source{text, metadata}
}

// isOutdated reports whether the input holds all that a row was made from, so that it can be made again without it.
func (g *group) isOutdated(row *staged.Row, a *arrivals) bool {
	covered := func(number int64) bool {
		if row.TextArrival == 0 { // the order of its records was never noted
			return a.flagsChanged(number)
		}
		return a.rechecks(number) || slices.ContainsFunc(g.records, func(r arrived) bool { return r.arrival == a.latest(number) && !r.Deletion })
	}
	return !a.partial && len(row.Arrivals) > 0 && !slices.ContainsFunc(row.Arrivals, func(number int64) bool { return !covered(number) })
}

// migratedArrival puts a row of format version 1 after the records that it was made from or has replaced.
func (g *group) migratedArrival(row *staged.Row, a *arrivals) (arrival int64) {
	for i := range g.records {
		r := &g.records[i]
		if a.get(r.arrival).Migrated && (isOwnRecord(row, r) || slices.Contains(row.Supersedes, hex.EncodeToString(r.Raw[:]))) {
			arrival = max(arrival, r.arrival)
		}
	}
	return arrival
}

// isOwnRecord reports whether a record has a row's text, though a later release may read or clean it otherwise.
func isOwnRecord(row *staged.Row, r *arrived) bool {
	return r.Raw == row.TextHash ||
		row.TextArrival == 0 && slices.Contains(row.Arrivals, r.arrival) && r.SourceFile == row.SourceFile && r.SourceLine == row.SourceLine
}
