package nightly

import (
	"cmp"
	"encoding/hex"
	"reflect"
	"slices"

	"paperpipe/internal/identity"
	"paperpipe/internal/storage/staged"
	"paperpipe/paper"
)

// merge returns a paper's row, and whether the model's answer for its old one still holds.
func (d *decision) merge(p identity.Resolved, old *staged.Row) (row staged.Row, sameText bool) {
	text, origin := &d.sources[p.Text], &d.sources[p.Origin(d.records)]
	row = staged.Row{Paper: p.Merge(d.records), StoredAs: p.ID, TextHash: origin.hash, TextArrival: text.arrival, TextUpdated: text.Updated}
	if text.row != nil {
		row.TextArrival, row.TextUpdated = text.row.TextArrival, text.row.TextUpdated
	}
	if row.Title != origin.Title {
		row.TextHash = identity.TextHash(&row.Paper)
	}
	for _, i := range p.Standing {
		if s := &d.sources[i]; s.row != nil {
			row.Arrivals = append(row.Arrivals, slices.DeleteFunc(slices.Clone(s.row.Arrivals), d.arrivals.rechecks)...)
		} else {
			row.Arrivals = append(row.Arrivals, s.arrival)
		}
	}
	row.Arrivals = sortedSet(row.Arrivals)
	if old == nil {
		return row, false
	}
	sameRecord := old.TextHash == row.TextHash || text.record != nil && row.Title == text.Title && isOwnRecord(old, text.record)
	if old.Title == row.Title && old.Abstract == row.Abstract || sameRecord && !slices.ContainsFunc(old.Arrivals, d.arrivals.flagsChanged) {
		sameText = true
		row.Title, row.Abstract, row.Lang, row.LangScore = old.Title, old.Abstract, old.Lang, old.LangScore
	}
	if sameText || !d.mustErase(old) {
		row.Extra = identity.MergeExtra(old.Extra, row.Extra) // the run may have lacked a --keep
		row.Supersedes = append(slices.Clone(old.Supersedes), hex.EncodeToString(old.TextHash[:]))
	}
	return row, sameText
}

// freshenText takes the text of a row that is to be redone from the input, as this release cleans it.
func (d *decision) freshenText(p identity.Resolved, row *staged.Row) {
	for _, i := range p.Standing {
		if r := d.sources[i].record; r != nil && r.Raw == row.TextHash && !r.update {
			row.Title, row.Abstract, row.Lang, row.LangScore = r.Title, r.Abstract, r.Lang, r.LangScore
		}
	}
}

// judge gives a verdict on each standing record, notes the texts that lost, and returns the first record that did not.
func (d *decision) judge(p identity.Resolved, row, old *staged.Row) (first *arrived) {
	for _, i := range p.Standing {
		r := d.sources[i].record
		switch {
		case r == nil:
			continue
		case r.Abstract == "" && i != p.Text || r.update:
			d.verdict(r, verdict{merged: r.update})
		case i == p.Text || r.Raw == row.TextHash || old != nil && old.TextHash == row.TextHash && isOwnRecord(old, r),
			r.Abstract == row.Abstract && (r.Title == "" || r.Title == row.Title):
			d.verdict(r, verdict{})
		case r.damaged:
			d.verdict(r, verdict{reason: reasonDamaged, detail: "would replace another text, but comes from a damaged file"})
			continue
		default:
			d.verdict(r, verdict{reason: reasonSuperseded, detail: "a later text has this id"})
			row.Supersedes = append(row.Supersedes, hex.EncodeToString(r.Raw[:]))
			continue
		}
		first = cmp.Or(first, r)
	}
	own := hex.EncodeToString(row.TextHash[:])
	row.Supersedes = sortedSet(slices.DeleteFunc(row.Supersedes, func(hash string) bool { return hash == own }))
	return first
}

// needsWriting reports whether a row differs from the stored one in its values, or
// has outranked a record that the stored one does not account for. Plain copies of a paper leave it alone.
func (d *decision) needsWriting(p identity.Resolved, row, old *staged.Row) bool {
	if !samePaper(row.Paper, old.Paper) || row.TextHash != old.TextHash || row.TextUpdated != old.TextUpdated || !slices.Equal(row.Supersedes, old.Supersedes) {
		return true
	}
	if slices.ContainsFunc(old.Arrivals, func(number int64) bool {
		return d.arrivals.rechecks(number) && !slices.Contains(row.Arrivals, d.arrivals.latest(number))
	}) {
		return true
	}
	return slices.ContainsFunc(p.Standing, func(i int) bool {
		r := d.sources[i].record
		if r == nil || slices.ContainsFunc(old.Arrivals, func(number int64) bool { return d.arrivals.latest(number) == r.arrival }) || d.arrivals.get(r.arrival).Migrated {
			return false
		}
		over := identity.Resolved{Standing: []int{0, 1}}.Merge([]identity.Record{{Paper: old.Paper}, {Paper: r.Paper}})
		if r.Raw == old.TextHash {
			over.Title = old.Title
		} else if r.Abstract != "" {
			over.Abstract = r.Abstract
		}
		return !samePaper(over, old.Paper)
	})
}

func samePaper(a, b paper.Paper) bool {
	if !slices.Equal(a.Gold, b.Gold) || !slices.Equal(a.Fields, b.Fields) {
		return false
	}
	a.Gold, a.Fields = b.Gold, b.Fields
	return reflect.DeepEqual(a, b)
}

func sortedSet[T cmp.Ordered](values []T) []T {
	slices.Sort(values)
	return slices.Compact(values)
}
