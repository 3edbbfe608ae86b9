package nightly

import (
	"context"
	"encoding/hex"
	"errors"
	"io"

	"paperpipe/internal/run"
	"paperpipe/internal/storage/spill"
	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/paper"
)

// A generator sorts a batch by length, so a larger one wastes less; a smaller
// one loses less to an interrupt.
const batchSize = 128

// unit is a task of the model phase. It is plain data, and needs only the store and a model.
type unit struct {
	Orders   store.File // staged.Orders, under _work
	From, To int        // which of them
	Part     part       // to write
	RunID    string
	Model    string // that the plan was made for
}

// each passes on the unit's orders a batch at a time.
func (u unit) each(ctx context.Context, s *store.Store, visit func([]staged.Order) error) error {
	end := 0
	return staged.Blocks(ctx, s.Path(u.Orders), func(b staged.Block) error {
		start := end
		if end += b.Len(); end <= u.From || start >= u.To {
			return nil
		}
		orders, err := staged.Orders.Decode(b)
		if err != nil {
			return err
		}
		return visit(orders[max(u.From, start)-start : min(u.To, end)-start])
	})
}

// cutUnits passes the papers that are due to emit, in units of about size that have no
// Part yet. It holds no published file open meanwhile, so emit may commit.
func (j *job) cutUnits(ctx context.Context, size int64, emit func(unit) error) error {
	c := &cutter{job: j, emit: emit}
	defer c.discard()
	full := func() bool { return int64(c.count) >= size }
	err := j.eachStaged(ctx, j.orders, func(f []string, p *paper.Paper) error {
		hash := staged.TextHash(p)
		err := c.add(staged.Order{
			Paper: *p, TextHash: hex.EncodeToString(hash[:]),
			StoreAs: f[0], Origin: f[1], Replaces: f[2], Backfill: f[3] == "true", Supersedes: f[4:],
		})
		if err != nil || !full() {
			return err
		}
		return c.cut()
	})
	if err != nil {
		return err
	}
	err = eachPart(j.redos, func(p part, records [][]string) error {
		if err := c.addStored(ctx, p, records); err != nil || !full() {
			return err
		}
		return c.cut()
	})
	if err != nil {
		return err
	}
	return c.cut()
}

type cutter struct {
	job  *job
	emit func(unit) error

	task  *store.Task // nil between units
	file  *store.Writer
	batch []staged.Order
	count int
}

func (c *cutter) add(o staged.Order) (err error) {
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

func (c *cutter) addStored(ctx context.Context, p part, records [][]string) error {
	due := map[string]bool{}
	for _, fields := range records {
		due[fields[0]] = true
	}
	return table.Read(c.job.path(p.papers()), func(rows []table.Paper) error {
		for _, row := range rows {
			if !due[row.ID] {
				continue
			}
			err := c.add(staged.Order{
				Paper: row.Paper(), TextHash: row.TextHash, Repaired: true,
				StoreAs: row.ID, Origin: row.Origin, Replaces: string(p), Backfill: true, Supersedes: row.Supersedes,
			})
			if err != nil {
				return err
			}
		}
		return context.Cause(ctx)
	})
}

func (c *cutter) flush() error {
	_, err := c.file.Write(staged.Orders.Encode(c.batch))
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

// byPosition holds some fields for each of some staged papers.
type byPosition struct {
	sorter   *spill.Sorter
	segments map[int]bool
}

func (b byPosition) add(at run.Position, fields ...string) error {
	b.segments[at.Segment()] = true
	return b.sorter.Add(spill.AppendFields(at.Append(nil), fields...))
}

// eachStaged brings fields and papers together, in input order.
func (j *job) eachStaged(ctx context.Context, b byPosition, visit func(fields []string, p *paper.Paper) error) error {
	next, err := b.sorter.Cursor()
	if err != nil {
		return err
	}
	errEnd := errors.New("no more papers are wanted")
	var record []byte
	advance := func() (err error) {
		if record, err = next(); errors.Is(err, io.EOF) {
			return errEnd
		}
		return err
	}
	if err = advance(); err == nil {
		err = j.Staged(run.Segments(j.inputs), 1, func(i int) bool { return b.segments[i] }).Each(ctx, func(rows run.Rows) (err error) {
			for err == nil && run.PositionIn(record) < rows.First+run.Position(len(rows.Papers)) {
				if err = visit(spill.Fields(record[8:]), &rows.Papers[run.PositionIn(record)-rows.First]); err == nil {
					err = advance()
				}
			}
			return err
		})
	}
	if errors.Is(err, errEnd) {
		return nil
	}
	return err
}
