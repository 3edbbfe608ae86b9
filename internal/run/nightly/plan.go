package nightly

import (
	"context"
	"encoding/binary"
	"slices"

	"paperpipe/internal/run"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/spill"
	"paperpipe/internal/storage/staged"
	"paperpipe/stages"
)

// The reasons for which keyphrase itself rejects a paper.
const (
	reasonBlocked    = "blocked"
	reasonSuperseded = "superseded"
	reasonDamaged    = "damaged_input"
	reasonFailed     = "model_failed"
)

// Plan is what a run must do to bring the output in line with its input.
type Plan struct {
	in    *Input
	steps []stages.Stage // of the scan
	parts []part         // by the numbers that stored has

	// Papers that are due for the model: new ones by position, rows that a decision made, and stored rows by part.
	fresh, decided, stored *spill.Sorter
	edits                  *spill.Sorter // rows, by part
	verdicts               *spill.Sorter // by position
	buffer                 []byte

	due, edited int64
	fromRows    int64 // due or quarantined papers that the input has no record of
	quarantined int64
	keptApart   int64 // due papers whose id an unrelated one has

	outdatedDeletions map[part]bool
	missing           map[string]string // ids of a lost part that have no order yet, with the loss
	stale             map[int]bool      // segments whose erased texts are needed again
}

// verdict is what becomes of a record. With neither a reason nor merged, it is as the scan left it.
type verdict struct {
	reason, detail string
	merged         bool // an update has found its paper, and is no longer a reject
}

func (p *Plan) close() {
	for _, sorter := range []*spill.Sorter{p.fresh, p.decided, p.stored, p.edits, p.verdicts} {
		sorter.Close()
	}
}

func (p *Plan) orderNew(at run.Position) error {
	p.due++
	return p.fresh.Add(at.Append(p.buffer[:0]))
}

// orderStored takes a mention of a row. It keeps the hash of its id, because edits change the rows' numbers.
func (p *Plan) orderStored(entry []byte) error {
	p.due, p.fromRows = p.due+1, p.fromRows+1
	return p.stored.Add(slices.Concat(entry[run.GroupBytes+1:][:4], entry[:run.GroupBytes]))
}

// eachStored visits the parts that have rows to redo, with the hashes of those rows' ids.
func (p *Plan) eachStored(ctx context.Context, visit func(part, map[string]bool) error) error {
	n, due := 0, map[string]bool{}
	err := p.stored.EachUntil(ctx, func(entry []byte) (err error) {
		next := int(binary.BigEndian.Uint32(entry))
		if next != n && len(due) > 0 {
			err, due = visit(p.parts[n], due), map[string]bool{}
		}
		n, due[string(entry[4:])] = next, true
		return err
	})
	if err != nil || len(due) == 0 {
		return err
	}
	return visit(p.parts[n], due)
}

// order takes a row for the model, and the record that it counts as, if there is one.
func (p *Plan) order(row *staged.Row, record *arrived, quarantined bool) error {
	at := run.At(len(p.in.segments), 0)
	if record != nil {
		at = record.at
	} else {
		p.fromRows++
	}
	if quarantined {
		p.quarantined++
		return nil
	}
	p.due++
	p.buffer = staged.Rows.Append(at.Append(p.buffer[:0]), row)
	return p.decided.Add(p.buffer)
}

func (p *Plan) edit(row staged.Row, action staged.Action) error {
	p.edited++
	row.Action, row.Title, row.Abstract = action, "", ""
	p.buffer = staged.Rows.Append(p.buffer[:0], &row)
	return p.edits.Add(p.buffer)
}

// A verdict that only takes back an earlier one has this for its row.
const noVerdict = -1

func (p *Plan) rule(at run.Position, v verdict) error {
	ruling := staged.Verdict{Row: at.Row(), Reason: v.reason, Detail: v.detail}
	if v == (verdict{}) {
		if !p.in.segments[at.Segment()].settled {
			return nil
		}
		ruling.Row = noVerdict
	}
	p.buffer = staged.Verdicts.Append(at.Append(p.buffer[:0]), &ruling)
	return p.verdicts.Add(p.buffer)
}

// Plan joins the input with the stored papers by id. The ledger narrows the join; the tables alone decide it.
func (j *Job) Plan(ctx context.Context, in *Input) (plan *Plan, err error) {
	err = j.untilDeadline(ctx, func(ctx context.Context) error {
		for {
			err := j.Phase("plan", 0, func(*progress.Meter) (err error) {
				plan, err = j.plan(ctx, in)
				return err
			})
			if err != nil || len(plan.stale) == 0 {
				return err
			}
			if err := j.rescan(ctx, in, plan.stale); err != nil {
				return err
			}
		}
	})
	if err != nil {
		return nil, err
	}
	if plan.keptApart > 0 {
		j.Log.Warn("some papers have the id of an unrelated paper, so they are stored as FILE:ID", "papers", plan.keptApart)
	}
	if papers := j.onOtherModel(); papers > 0 && !j.o.Backfill {
		j.Log.Warn("some stored papers stand on another model or other settings; --backfill redoes them", "papers", papers)
	}
	j.WarnUnmatched(j.blocked.Unmatched())
	return plan, refuseToLose(plan.missing)
}

func (j *Job) plan(ctx context.Context, in *Input) (p *Plan, err error) {
	sorter := func() *spill.Sorter { return spill.New(j.TempDir(), j.SortMemory()/4) }
	p = &Plan{
		in: in, steps: j.o.screen(), stale: map[int]bool{},
		fresh: sorter(), decided: sorter(), stored: sorter(), edits: sorter(), verdicts: sorter(),
	}
	j.closers = append(j.closers, p.close)
	if err := j.checkParts(); err != nil {
		return nil, err
	}
	if p.missing, err = j.missingPapers(); err != nil {
		return nil, err
	}
	var misread bool
	p.outdatedDeletions, misread = j.outdatedDeletions(in)
	gone := false
	for lost := range j.lost {
		gone = gone || j.isGone(lost) && (lost.kind() == current || lost.kind() == deletions)
	}
	if !gone && !misread && !j.blocked.Lifted && j.listIsApplied() {
		if err := j.findSettled(in); err != nil {
			return nil, err
		}
	}
	join := j.newJoin(in, p)
	defer join.close()
	p.parts = join.parts
	return p, join.each(ctx, func(g *group) error { return j.decide(ctx, g, in, p) })
}
