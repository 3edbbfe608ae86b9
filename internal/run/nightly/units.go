package nightly

import (
	"context"

	"paperpipe/internal/run"
	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
)

// A generator sorts a batch by length, so a larger one wastes less; a smaller
// one loses less to an interrupt.
const batchSize = 128

// unit is a task of the model phase. It is plain data, and needs only the store and a model.
type unit struct {
	Orders   store.File // staged.Rows, under _work
	From, To int        // which of them
	Part     part       // to write
	RunID    string
	Model    string // that the plan was made for
}

// each passes on the unit's orders a batch at a time.
func (u unit) each(ctx context.Context, s *store.Store, visit func([]staged.Row) error) error {
	end := 0
	return staged.Blocks(ctx, s.Path(u.Orders), func(b staged.Block) error {
		start := end
		if end += b.Len(); end <= u.From || start >= u.To {
			return nil
		}
		orders, err := staged.Rows.Decode(b)
		if err != nil {
			return err
		}
		return visit(orders[max(u.From, start)-start : min(u.To, end)-start])
	})
}

// cutUnits passes the papers that are due to emit, in units of about size that have no
// Part yet. It holds no published file open meanwhile, so emit may commit.
func (j *Job) cutUnits(ctx context.Context, plan *Plan, size int64, emit func(unit) error) error {
	c := &cutter{job: j, emit: emit}
	defer c.discard()
	cutIfFull := func(err error) error {
		if err != nil || int64(c.count) < size {
			return err
		}
		return c.cut()
	}
	err := j.EachRecord(ctx, plan.in.staged, plan.fresh, func(at run.Position, r *staged.Record, _ []byte) error {
		return cutIfFull(c.add(newRow(r, plan.in.segments[at.Segment()].arrival)))
	})
	if err == nil {
		err = plan.decided.EachUntil(ctx, func(entry []byte) error {
			row, err := staged.Rows.One(entry[8:])
			if err != nil {
				return err
			}
			return cutIfFull(c.add(row))
		})
	}
	if err == nil {
		err = plan.eachStored(ctx, func(p part, due map[string]bool) error { return cutIfFull(c.addStored(ctx, p, due)) })
	}
	if err != nil {
		return err
	}
	return c.cut()
}

type cutter struct {
	job  *Job
	emit func(unit) error

	task  *store.Task // nil between units
	file  *store.Writer
	batch []staged.Row
	count int
}

func (c *cutter) add(o staged.Row) (err error) {
	if c.task == nil {
		c.task = c.job.newTask()
		if c.file, err = c.task.Create(""); err != nil {
			return err
		}
	}
	c.count++
	if c.batch = append(c.batch, o); len(c.batch) < batchSize {
		return nil
	}
	return c.flush()
}

// addStored takes the rows of a part whose ids have one of some hashes.
func (c *cutter) addStored(ctx context.Context, p part, due map[string]bool) error {
	return table.Read(c.job.path(p.papers()), func(rows []table.Paper) error {
		for _, row := range rows {
			if !due[string(run.AppendGroup(nil, row.SourceID))] {
				continue
			}
			order := stagedOf(&row, p)
			order.Action = staged.Redo
			if err := c.add(order); err != nil {
				return err
			}
		}
		return context.Cause(ctx)
	})
}

func (c *cutter) flush() error {
	_, err := c.file.Write(staged.Rows.Encode(c.batch))
	c.batch = c.batch[:0]
	return err
}

func (c *cutter) cut() error {
	if c.task == nil {
		return nil
	}
	if err := c.flush(); err != nil {
		return err
	}
	if err := c.task.Seal(); err != nil {
		return err
	}
	u := unit{Orders: c.task.Files()[0], To: c.count, RunID: c.job.Metrics.RunID, Model: c.job.Metrics.Model}
	c.task, c.count = nil, 0
	return c.emit(u)
}

func (c *cutter) discard() {
	if c.task != nil {
		c.task.Discard()
	}
}
