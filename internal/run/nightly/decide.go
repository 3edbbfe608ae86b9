package nightly

import (
	"cmp"
	"context"
	"errors"
	"slices"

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

// store gives a paper its row, and reports whether its stored row, if any, is thereby dealt with.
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

func (d *decision) verdict(r *arrived, v verdict) { d.errs = append(d.errs, d.plan.rule(r.at, v)) }

func (d *decision) erase(r *arrived, reason, detail string) {
	d.verdict(r, verdict{reason: reason, detail: detail})
}

func (d *decision) edit(row *staged.Row, action staged.Action) {
	d.errs = append(d.errs, d.plan.edit(*row, action))
}
