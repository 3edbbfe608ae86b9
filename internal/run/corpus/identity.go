package corpus

import (
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"

	"paperpipe/internal/identity"
	"paperpipe/internal/run"
	"paperpipe/internal/storage/spill"
	"paperpipe/internal/storage/staged"
	"paperpipe/paper"
)

// The reasons of a record that is not its paper's document, though the paper may have one.
const (
	reasonReplaced = "duplicate_id" // another text stands
	reasonMerged   = "merged"       // it has no abstract, and its values went into the document
)

// resolveIDs applies the rules of package identity to every id that several records have.
func (d *decider) resolveIDs(ctx context.Context, inputs []run.Scanned) error {
	ranks := make([]int, len(inputs))
	for rank, i := range d.Metrics.Arrival {
		ranks[i] = rank
	}
	var inputOf []int // by segment
	for i, in := range inputs {
		inputOf = append(inputOf, slices.Repeat([]int{i}, len(in.Segments))...)
	}
	return d.EachRepeat(ctx, d.segments, d.steps, func(records []identity.Record, at []run.Position) error {
		g := group{records, at}
		if arrived := g.sortedBy(func(at run.Position) int { return ranks[inputOf[at.Segment()]] }); !slices.Equal(arrived.at, at) {
			g, d.result.Reordered = arrived, true
		}
		for i := range g.records {
			g.records[i].Damaged = inputs[inputOf[g.at[i].Segment()]].Damage != ""
		}
		for _, p := range identity.Resolve(g.records, d.Metrics.StartedAt) {
			if err := d.resolve(g, p); err != nil {
				return err
			}
		}
		return nil
	})
}

// group is the records that share an id, and their positions.
type group struct {
	records []identity.Record
	at      []run.Position
}

func (g group) sortedBy(rank func(run.Position) int) (sorted group) {
	if slices.IsSortedFunc(g.at, func(a, b run.Position) int { return rank(a) - rank(b) }) {
		return g
	}
	order := make([]int, len(g.at))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return rank(g.at[a]) - rank(g.at[b]) })
	for _, i := range order {
		sorted.records, sorted.at = append(sorted.records, g.records[i]), append(sorted.at, g.at[i])
	}
	return sorted
}

func (g group) place(i int) string {
	return run.Place(g.records[i].SourceFile, g.records[i].SourceLine)
}

// resolve decides on the records of one paper. One becomes its document, with the values of all.
func (d *decider) resolve(g group, p identity.Resolved) error {
	blocked := func(i int) bool { return !d.isUpdate(g.at[i]) && d.dropped.has(g.at[i]) } // the only check so far
	erase := func(records []int, reason, detail string) (err error) {
		for _, i := range records {
			if d.result.Erased[g.at[i].Segment()] = true; err == nil && !d.isUpdate(g.at[i]) && !blocked(i) {
				err = d.reject(g.at[i], reason, detail)
			}
		}
		return err
	}
	isBlocked := slices.ContainsFunc(p.Standing, blocked) || slices.ContainsFunc(p.Erased, blocked)
	if len(p.Erased) > 0 {
		if err := erase(p.Erased, paper.Deleted, "its provider deleted it in "+g.place(slices.Max(p.Deletions))); err != nil {
			return err
		}
	}
	if p.Text < 0 || g.records[p.Text].Abstract == "" {
		return nil
	}
	merged := p.Merge(g.records)
	if isBlocked || d.rules.Blocked.Match(new(staged.KeyOf(&merged)), p.ID) != "" {
		return erase(p.Standing, "blocked", run.BlockedDetail)
	}
	if p.Apart {
		d.result.Apart++
	}
	origin := p.Origin(g.records)
	name := fmt.Sprintf("%s (%s)", p.ID, g.place(origin))
	for _, i := range p.Standing {
		r, at := &g.records[i], g.at[i]
		var err error
		switch isCopy := r.Abstract == merged.Abstract && r.Title == g.records[origin].Title; {
		case d.isUpdate(at):
			d.result.Rejected[run.NoAbstract]--
			d.result.Rejected[reasonMerged]++
			err = d.decide(at, staged.Verdict{Reason: reasonMerged, Detail: "has no abstract, and updates " + name})
		case i == origin, isCopy && d.rules.Dedup == DedupNone:
			err = d.keep(at, &r.Paper, merged, p.ID)
		case isCopy:
			err = d.reject(at, "duplicate", "has the same text as "+name)
		default:
			err = d.reject(at, reasonReplaced, "gives way to the text of "+name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// keep gives a staged paper its merged values and its final id.
func (d *decider) keep(at run.Position, own *paper.Paper, merged paper.Paper, id string) error {
	var v staged.Verdict
	var c change
	if id != own.ID {
		v.NewID, c.id = id, id
	}
	if merged.ID, merged.SourceFile, merged.SourceLine = own.ID, own.SourceFile, own.SourceLine; !reflect.DeepEqual(own, &merged) {
		v.Merged = &merged
	}
	if merged.Title != own.Title {
		hash := staged.KeyOf(&merged).Hash
		c.title, c.hash = merged.Title, string(hash[:])
		d.retitled.set(at)
	}
	if c != (change{}) {
		d.buffer = spill.AppendFields(at.Append(d.buffer[:0]), c.id, c.title, c.hash)
		if err := d.changes.Add(d.buffer); err != nil {
			return err
		}
	}
	if v == (staged.Verdict{}) {
		return nil
	}
	return d.decide(at, v)
}

// change is what the later checks must know of a paper that is not as it was staged. Empty fields are unchanged.
type change struct{ id, title, hash string }

// changesInOrder returns a function that looks papers up, at ascending positions.
func (d *decider) changesInOrder() func(run.Position) (change, error) {
	var record []byte
	next, err := d.changes.Cursor()
	if err == nil {
		record, err = next()
	}
	return func(at run.Position) (change, error) {
		for err == nil && run.PositionIn(record) < at {
			record, err = next()
		}
		if err == nil && run.PositionIn(record) == at {
			fields := spill.Fields(record[8:])
			return change{fields[0], fields[1], fields[2]}, nil
		}
		if errors.Is(err, io.EOF) {
			return change{}, nil
		}
		return change{}, err
	}
}
