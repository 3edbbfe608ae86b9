package nightly

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"slices"
	"strconv"

	"paperpipe/internal/run"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/spill"
	"paperpipe/internal/storage/staged"
)

// The reasons for which keyphrase itself rejects a paper.
const (
	reasonBlocked    = "blocked"
	reasonSuperseded = "superseded"
	reasonDamaged    = "damaged_input"
	reasonFailed     = "model_failed"
)

// todo is what comes of planning.
type todo struct {
	planned bool
	pending int64 // papers due for the model
	done    int64 // of those, kept or rejected
	amended int64 // stored rows to edit

	keptApart int64 // due papers whose id another labelled paper has

	orders    byPosition    // papers of the input that are due
	refreshes byPosition    // those that bring a later date for a stored text
	redos     *spill.Sorter // stored papers that are due and not in the input, by part
	edits     *spill.Sorter // by part
	rejects   *spill.Sorter // by position

	gold     map[string]bool   // text hashes of the labelled papers
	owed     map[string]string // ids of a part that has lost a file and have no order yet, with the loss
	lost     map[part]losses
	outdated map[part]bool // parts that lack this release's columns
	models   map[part]string
}

func newTodo(r *run.Run) todo {
	sorter := func(share int64) *spill.Sorter { return spill.New(r.TempDir(), r.SortMemory()/share) }
	return todo{
		orders: byPosition{sorter(2), map[int]bool{}}, refreshes: byPosition{sorter(4), map[int]bool{}},
		redos: sorter(4), edits: sorter(4), rejects: sorter(4),
		gold: map[string]bool{}, owed: map[string]string{},
		lost: map[part]losses{}, outdated: map[part]bool{}, models: map[part]string{},
	}
}

func (t *todo) close() {
	for _, sorter := range []*spill.Sorter{t.orders.sorter, t.refreshes.sorter, t.redos, t.edits, t.rejects} {
		sorter.Close()
	}
}

func (t *todo) backlog() int64 { return t.pending - t.done }

// plan joins the input with the stored papers by id, on disk, and sorts what comes
// of it back into input order. The ledger narrows the join; the tables alone decide it.
func (j *job) plan(ctx context.Context) error {
	return j.Phase("plan", 0, func(*progress.Meter) error {
		if err := j.checkParts(); err != nil {
			return err
		}
		s, err := j.narrow(ctx)
		if err != nil {
			return err
		}
		byID := spill.New(j.TempDir(), j.SortMemory())
		defer byID.Close()
		if err := j.addStored(ctx, byID, s); err != nil {
			return err
		}
		for i := range j.segments {
			if err := j.addArrivals(ctx, byID, i, s); err != nil {
				return err
			}
		}
		if err := eachGroup(ctx, byID, j.settle); err != nil {
			return err
		}
		if err := j.checkOwed(); err != nil {
			return err
		}
		records := &j.Metrics.Records
		records.Skipped, j.planned = records.Read-records.TotalRejected()-j.pending, true
		if j.keptApart > 0 {
			j.Log.Warn("labelled papers that share an id and have no update date are kept apart, as FILE:ID, not taken for revisions", "papers", j.keptApart)
		}
		j.Log.Info("planned", "to_do", j.pending, "already_done", records.Skipped)
		return nil
	})
}

// A record of the join is the id's hash, its kind, a position and some fields.
const (
	kindAt    = 16
	fieldsAt  = kindAt + 1 + 8
	isStored  = 0
	isArrival = 1
)

func joinRecord(buffer []byte, id string, kind byte, at run.Position, v version) []byte {
	hash := run.IDHash(id)
	buffer = at.Append(append(append(buffer[:0], hash[:]...), kind))
	return spill.AppendFields(buffer, id, v.hash, v.updated, v.origin)
}

// addArrivals adds a segment's papers that are in scope to the join.
func (j *job) addArrivals(ctx context.Context, byID *spill.Sorter, i int, s scope) error {
	segment := j.segments[i]
	if !segment.joined {
		return nil
	}
	past, err := j.pastVerdicts(segment)
	if err != nil {
		return err
	}
	var record []byte
	return j.EachKey(ctx, []*run.Segment{segment.Segment}, func(at run.Position, k *staged.Key) error {
		at = run.At(i, at.Row())
		if j.blocked.Has(k) {
			return j.reject(at, reasonBlocked, run.BlockedDetail)
		}
		if !s.has(k.ID) {
			if r, rejected := past[place{k.ID, k.SourceFile, k.SourceLine}]; rejected {
				return j.reject(at, r.Reason, r.Detail)
			}
			return nil
		}
		v := version{hash: hex.EncodeToString(k.Raw[:]), updated: k.Updated}
		if k.Labelled {
			v.origin, j.gold[v.hash], segment.labelled = segment.origin, true, true
		}
		record = spill.AppendFields(joinRecord(record, k.ID, isArrival, at, v), k.SourceFile)
		return byID.Add(record)
	})
}

func eachGroup(ctx context.Context, byID *spill.Sorter, visit func(id string, rows []*stored, arrivals []arrival) error) error {
	var key []byte
	var id string
	var rows []*stored
	var arrivals []arrival
	flush := func() (err error) {
		if len(rows)+len(arrivals) > 0 {
			err = visit(id, rows, arrivals)
		}
		rows, arrivals = rows[:0], arrivals[:0]
		return err
	}
	err := byID.EachUntil(ctx, func(record []byte) error {
		if !bytes.Equal(key, record[:kindAt]) {
			if err := flush(); err != nil {
				return err
			}
			key = append(key[:0], record[:kindAt]...)
		}
		f := spill.Fields(record[fieldsAt:])
		id = f[0]
		if v := versionOf(f[1], f[2], f[3]); record[kindAt] == isStored {
			rows = append(rows, &stored{v, f[4], f[5], f[7:], f[6] == "true"})
		} else {
			arrivals = append(arrivals, arrival{v, run.PositionIn(record[kindAt+1:]), f[4]})
		}
		return nil
	})
	if err != nil {
		return err
	}
	return flush()
}

// settle turns what becomes of one id into work.
func (j *job) settle(id string, rows []*stored, arrivals []arrival) error {
	arrivals, doubted := doubt(rows, arrivals, func(a arrival) bool { return j.segments[a.at.Segment()].damaged })
	var errs []error
	for _, a := range doubted {
		delete(j.gold, a.hash)
		errs = append(errs, j.reject(a.at, reasonDamaged, "would replace another text, but comes from a damaged file"))
	}
	slices.SortStableFunc(arrivals, func(a, b arrival) int {
		return cmp.Compare(j.segments[a.at.Segment()].argument, j.segments[b.at.Segment()].argument)
	})
	s := settle(id, rows, arrivals)
	for _, a := range s.superseded {
		delete(j.gold, a.hash)
		errs = append(errs, j.reject(a.at, reasonSuperseded, "a later text has this id"))
	}
	if a := s.amendment; a != nil && a.newer != nil {
		j.amended++
		errs = append(errs, j.refreshes.add(a.newer.at, append([]string{a.row.part, a.row.id}, a.supersedes...)...))
	} else if a != nil {
		errs = append(errs, j.addEdit(part(a.row.part), a.row.id, a.supersedes, nil))
	}
	for _, o := range s.orders {
		if delete(j.owed, o.id); j.quarantine.holds(id, o.hash, j.Metrics.Model) {
			j.Metrics.Records.Rejected[reasonFailed]++
			continue
		}
		if j.pending++; o.id != id && o.replaces == "" {
			j.keptApart++
		}
		errs = append(errs, j.orders.add(o.at, append([]string{o.id, o.origin, o.replaces, strconv.FormatBool(o.backfill)}, o.supersedes...)...))
	}
	for _, row := range rows {
		if row.redo && row.part != "" && j.Limit == 0 && !j.quarantine.holds(id, row.hash, j.Metrics.Model) &&
			!slices.ContainsFunc(s.orders, func(o order) bool { return o.id == row.id }) {
			j.pending++
			j.Metrics.Records.Read++ // from the output
			errs = append(errs, j.redos.Add(spill.AppendFields(nil, row.part, row.id)))
		}
	}
	return errors.Join(errs...)
}

func (j *job) reject(at run.Position, reason, detail string) error {
	j.Metrics.Records.Rejected[reason]++
	j.segments[at.Segment()].verdicts[reason]++
	return j.rejects.Add(spill.AppendFields(at.Append(nil), reason, detail))
}
