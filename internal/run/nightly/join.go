package nightly

import (
	"context"
	"encoding/binary"

	"paperpipe/internal/run"
	"paperpipe/internal/storage/spill"
	"paperpipe/internal/storage/table"
)

// The plan joins records and stored rows by id in two sorts on disk. The first has
// only a mention of each, and finds the new papers, which are most. The second has
// the texts of the rest.

// mention is an entry of either sort: what shares an id, and where it is.
type mention struct {
	kind  mentionKind
	place uint64 // a run.Position, or a part's index and a row's number
}

type mentionKind uint8

// Records, then rows, then the rest.
const (
	settledRecord mentionKind = iota
	newPaper
	newUpdate
	newDeletion
	currentRow
	rowToRedo
	pastRow // in history/ or undo/
	storedDeletion
	mustDecide
)

const mentionEnd = run.GroupBytes + 1 + 8

func (m mention) append(to []byte, id string) []byte {
	return binary.BigEndian.AppendUint64(append(run.AppendGroup(to, id), byte(m.kind)), m.place)
}

func mentionIn(entry []byte) mention {
	return mention{mentionKind(entry[run.GroupBytes]), binary.BigEndian.Uint64(entry[run.GroupBytes+1:])}
}

func (m mention) isRecord() bool { return m.kind < currentRow }

// join is the state of both sorts.
type join struct {
	*Job
	in    *Input
	plan  *Plan
	parts []part

	mentions, texts *spill.Sorter
	records, rows   *spill.Sorter // the places whose texts are wanted
	buffer          []byte
}

func (j *Job) newJoin(in *Input, plan *Plan) *join {
	sorter := func(share int64) *spill.Sorter { return spill.New(j.TempDir(), j.SortMemory()/share) }
	return &join{
		Job: j, in: in, plan: plan, parts: j.readable(current, undo, history, deletions),
		mentions: sorter(1), texts: sorter(1), records: sorter(4), rows: sorter(4),
	}
}

func (j *join) close() {
	for _, sorter := range []*spill.Sorter{j.mentions, j.texts, j.records, j.rows} {
		sorter.Close()
	}
}

func (j *join) mention(id string, m mention) error {
	j.buffer = m.append(j.buffer[:0], id)
	return j.mentions.Add(j.buffer)
}

// each calls visit on every id that needs a decision, and orders the other new papers itself.
func (j *join) each(ctx context.Context, visit func(*group) error) error {
	s, err := j.findScope(ctx, j.in, func(id string) error { return j.mention(id, mention{kind: mustDecide}) })
	if err != nil {
		return err
	}
	if err := j.mentionRows(ctx, s); err != nil {
		return err
	}
	if err := j.mentionRecords(ctx, s); err != nil {
		return err
	}
	if err := run.EachGroup(ctx, j.mentions, j.triage); err != nil {
		return j.NameCrowdedID(ctx, j.in.staged, err)
	}
	j.mentions.Close()
	if err := j.loadTexts(ctx); err != nil {
		return err
	}
	return run.EachGroup(ctx, j.texts, func(entries [][]byte) error {
		g, err := j.decode(entries)
		if err != nil {
			return err
		}
		return visit(g)
	})
}

func (j *join) mentionRows(ctx context.Context, s *scope) error {
	for n, p := range j.parts {
		if !s.mayHold(string(p)) || j.plan.outdatedDeletions[p] {
			continue
		}
		kind := map[kind]mentionKind{current: currentRow, undo: pastRow, history: pastRow, deletions: storedDeletion}[p.kind()]
		if kind == currentRow && j.mustRedo(p) {
			kind = rowToRedo
		}
		err := table.EachValue(j.path(p.papers()), "source_id", func(row int64, id string) error {
			if !s.has(id) {
				return nil
			}
			return j.mention(id, mention{kind, uint64(n)<<32 | uint64(row)})
		})
		if err != nil {
			return err
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return nil
}

func (j *join) mentionRecords(ctx context.Context, s *scope) error {
	for n, segment := range j.in.segments {
		if segment.settled && !s.mayHold(segment.name) {
			continue
		}
		keys, err := j.RecordKeys(ctx, segment.Segment)
		if err != nil {
			return err
		}
		for row := range keys {
			k, kind := &keys[row], newPaper
			switch {
			case !s.has(k.ID):
				continue
			case segment.settled:
				kind = settledRecord
			case k.Deletion:
				kind = newDeletion
			case row >= segment.Kept:
				kind = newUpdate
			}
			if !segment.settled && (j.blocked.Has(k) || segment.IsErased(row)) {
				err = j.mention(k.ID, mention{kind: mustDecide})
			}
			if err == nil {
				err = j.mention(k.ID, mention{kind, uint64(run.At(n, row))})
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// triage deals with an id at once if it can, and else asks for its texts.
func (j *join) triage(entries [][]byte) error {
	var count [mustDecide + 1]int
	for _, entry := range entries {
		count[mentionIn(entry).kind]++
	}
	arrived, forced := count[newPaper]+count[newUpdate]+count[newDeletion], count[mustDecide] > 0
	records, rows := arrived+count[settledRecord], count[currentRow]+count[rowToRedo]
	erasing := forced || count[newDeletion] > 0
	switch {
	case forced:
	case arrived+count[rowToRedo] == 0, count[newPaper]+count[settledRecord]+rows+count[pastRow] == 0:
		return nil
	case count[newPaper] == 1 && records+rows+count[storedDeletion] == 1 && len(j.plan.missing) == 0:
		return j.plan.orderNew(run.Position(mentionIn(entries[0]).place))
	}
	for _, entry := range entries {
		var err error
		switch m, place := mentionIn(entry), entry[run.GroupBytes+1:]; {
		case m.kind == mustDecide, m.kind == pastRow && !erasing:
		case m.isRecord():
			err = j.records.Add(place)
		case records > 0 || forced:
			err = j.rows.Add(place)
		case m.kind == rowToRedo && j.Limit == 0:
			err = j.plan.orderStored(entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
