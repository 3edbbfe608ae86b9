package nightly

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"reflect"
	"slices"
	"time"

	"paperpipe/internal/identity"
	"paperpipe/internal/run"
	"paperpipe/internal/storage/staged"
	"paperpipe/paper"
	"paperpipe/stages"
)

// decision turns what identity.Resolve makes of one id into orders, edits and verdicts.
type decision struct {
	*Job
	*group
	plan     *Plan
	arrivals *arrivals

	sources []source
	records []identity.Record // of each source
	papers  []identity.Resolved
	erased  map[string]bool // stored ids
	errs    []error
}

func (j *Job) decide(ctx context.Context, g *group, in *Input, plan *Plan) error {
	d := &decision{Job: j, group: g, plan: plan, arrivals: in.arrivals, erased: map[string]bool{}}
	if err := d.prepare(ctx, plan.steps); err != nil {
		return err
	}
	d.sources, d.records = g.timeline(in.arrivals)
	d.papers = identity.Resolve(d.records, j.Metrics.StartedAt)
	standing := map[string]bool{}
	for _, p := range d.papers {
		if d.withdraw(p) {
			continue
		}
		for _, i := range p.Erased {
			if r := d.sources[i].record; r != nil {
				d.erase(r, paper.Deleted, "its provider has since deleted the paper")
			}
		}
		if d.store(p) {
			standing[p.ID] = true
		}
	}
	for i := range g.rows {
		switch row := &g.rows[i]; {
		case standing[row.StoredAs]:
		case d.mustErase(row):
			d.erased[row.StoredAs] = true
			d.edit(row, staged.Erase)
		default:
			d.edit(row, staged.Retire)
		}
	}
	for i := range g.past {
		if row := &g.past[i]; d.mustErase(row) {
			d.edit(row, staged.Erase)
		}
	}
	return errors.Join(d.errs...)
}

// prepare cleans the updates, and leaves out the records that can play no part.
func (d *decision) prepare(ctx context.Context, steps []stages.Stage) (err error) {
	abstract := ""
	for _, r := range d.group.records {
		abstract = cmp.Or(abstract, r.Abstract)
	}
	for _, row := range d.group.rows {
		abstract = cmp.Or(abstract, row.Abstract)
	}
	var usable []arrived
	for _, r := range d.group.records {
		key, ok := r.Key(), true
		switch {
		case r.erased && d.blocked.Has(&key):
			d.erase(&r, reasonBlocked, run.BlockedDetail)
			continue
		case r.update && !r.erased && !d.blocked.Has(&key):
			if ok, err = run.CleanUpdate(ctx, steps, &r.Paper, abstract); err != nil {
				return err
			}
		}
		if ok {
			usable = append(usable, r)
		} else {
			d.verdict(&r, verdict{})
		}
	}
	d.group.records = usable
	return nil
}

// withdraw erases a paper if the block list names it or any record of it.
func (d *decision) withdraw(p identity.Resolved) bool {
	members, listed := slices.Concat(p.Standing, p.Erased), ""
	for _, i := range members {
		listed = cmp.Or(listed, d.blocked.Match(d.sources[i].key(), p.ID))
	}
	for i := range d.group.rows { // an outdated row is no member
		if row := &d.group.rows[i]; row.StoredAs == p.ID {
			listed = cmp.Or(listed, d.blocked.Match(rowKey(row), p.ID))
		}
	}
	if listed == "" {
		return false
	}
	d.erased[p.ID] = true
	for _, i := range members {
		s := &d.sources[i]
		if s.record != nil {
			d.erase(s.record, reasonBlocked, run.BlockedDetail)
		} else {
			d.erased[s.StoredAs] = true
		}
		// Its other records, and those to come, may lack the name that was listed.
		if identity.Key(listed) != identity.Key(s.ID) {
			d.blocked.Extend(listed, d.nameOf(s))
		}
	}
	return true
}

// nameOf returns a name for the block list that stands for a record's paper and no other of the group.
func (d *decision) nameOf(s *source) string {
	if prefix := map[string]string{paper.SchemePMID: "pmid:", paper.SchemeSemanticScholar: "corpusid:"}[s.Scheme]; prefix != "" {
		return prefix + identity.Key(s.ID)
	}
	if len(d.papers) == 1 || identity.Scheme(s.ID) != "" {
		return s.ID
	}
	return identity.Unique(identity.Qualified(s.SourceFile, s.ID), s.hash)
}

func (s *source) key() *staged.Key {
	k := staged.KeyOf(&s.Paper)
	k.Raw = s.hash
	return &k
}

func rowKey(row *staged.Row) *staged.Key {
	k := staged.KeyOf(&row.Paper)
	k.Raw = row.TextHash
	return &k
}

// mustErase reports whether a row's paper was withdrawn, or deleted after the row was made.
func (d *decision) mustErase(row *staged.Row) bool {
	if d.erased[row.StoredAs] || d.blocked.Match(rowKey(row), row.StoredAs) != "" {
		return true
	}
	text := identity.Record{Paper: row.Paper}
	text.Updated = row.TextUpdated
	var before, after []identity.Record
	for _, s := range d.sources {
		switch {
		case !s.Deletion || s.Scheme == "" && len(d.papers) > 1:
		case s.arrival < row.TextArrival, s.arrival == row.TextArrival && (s.SourceFile != row.SourceFile || s.SourceLine < row.SourceLine):
			before = append(before, s.Record)
		default:
			after = append(after, s.Record)
		}
	}
	return len(before)+len(after) > 0 && identity.Resolve(slices.Concat(before, []identity.Record{text}, after), time.Now())[0].Text < 0
}

// store gives a paper its row, and reports whether it has one that is no longer the caller's concern.
func (d *decision) store(p identity.Resolved) bool {
	isText := func(i int) bool {
		s := &d.sources[i]
		return s.record != nil && !s.record.update || s.row != nil && (s.Abstract != "" || s.row.Abstract == "")
	}
	exists := slices.ContainsFunc(p.Standing, isText)
	for _, i := range p.Standing {
		if r := d.sources[i].record; r != nil && r.erased {
			d.plan.stale[r.at.Segment()] = true
		} else if r != nil && !exists {
			d.verdict(r, verdict{})
		}
	}
	if !exists {
		return false
	}
	var old *staged.Row
	if i := slices.IndexFunc(d.group.rows, func(row staged.Row) bool { return row.StoredAs == p.ID }); i >= 0 {
		old = &d.group.rows[i]
	}
	row, sameText := d.merge(p, old)
	first := d.judge(p, &row, old)
	delete(d.plan.missing, p.ID)
	if sameText && d.needsWriting(p, &row, old) {
		row.Part = old.Part
		d.edit(&row, staged.Update)
	}
	redo := sameText && d.mustRedo(part(old.Part)) && (first != nil || d.Limit == 0)
	if sameText && !redo {
		return true
	}
	// A row whose text is erased cannot wait for the model.
	replaces := old != nil && (sameText || !d.mustErase(old))
	if row.Part, row.Action = "", staged.Retire; replaces {
		row.Part = old.Part
	}
	if redo {
		row.Action = staged.Redo
		d.freshenText(p, &row)
	}
	if p.Apart {
		d.plan.keptApart++
	}
	d.errs = append(d.errs, d.plan.order(&row, first, d.quarantine.holds(&row, d.Metrics.Model)))
	return replaces
}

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
	if old.Title == row.Title && old.Abstract == row.Abstract || old.TextHash == row.TextHash && !slices.ContainsFunc(old.Arrivals, d.arrivals.flagsChanged) {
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

func (d *decision) verdict(r *arrived, v verdict) { d.errs = append(d.errs, d.plan.rule(r.at, v)) }

func (d *decision) erase(r *arrived, reason, detail string) {
	d.verdict(r, verdict{reason: reason, detail: detail})
}

func (d *decision) edit(row *staged.Row, action staged.Action) {
	d.errs = append(d.errs, d.plan.edit(*row, action))
}
