package keyphrase

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"path/filepath"
	"slices"

	"paperpipe/internal/jobs"
	"paperpipe/internal/progress"
	"paperpipe/internal/spill"
	"paperpipe/internal/staged"
	"paperpipe/internal/store"
)

// plan joins the input with the stored papers by id, on disk, and sorts what
// comes of it back into input order. The output tables are the only ledger.
func (j *job) plan(ctx context.Context) error {
	return j.Phase("plan", 0, func(*progress.Meter) error {
		byID := spill.New(j.TempDir(), j.SortMemory())
		defer byID.Close()
		if err := j.addStored(ctx, byID); err != nil {
			return err
		}
		if err := j.addArrivals(ctx, byID); err != nil {
			return err
		}
		if err := eachGroup(ctx, byID, j.settle); err != nil {
			return err
		}
		if err := j.checkOwed(); err != nil {
			return err
		}
		records := &j.Metrics.Records
		records.Skipped = records.Read - records.TotalRejected() - j.pending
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

func joinRecord(buffer []byte, id string, kind byte, at jobs.Position, v version) []byte {
	hash := jobs.IDHash(id)
	buffer = at.Append(append(append(buffer[:0], hash[:]...), kind))
	return spill.AppendFields(buffer, id, v.hash, v.updated, v.origin)
}

// whence is what planning needs to know of a segment's input.
type whence struct {
	origin   string
	argument int // which --input named it
	damaged  bool
}

func (j *job) addArrivals(ctx context.Context, byID *spill.Sorter) error {
	for i, in := range j.inputs {
		origin, err := j.origin(i)
		if err != nil {
			return err
		}
		for range in.Segments {
			j.whence = append(j.whence, whence{origin, j.Sources[i].Argument, in.Damage != ""})
		}
	}
	var record []byte
	return j.EachKey(ctx, j.segments, func(at jobs.Position, k *staged.Key) error {
		if j.blocked.Has(k) {
			return j.reject(at, "blocked", jobs.BlockedDetail)
		}
		v := version{hash: hex.EncodeToString(k.Hash[:]), updated: k.Updated}
		if k.Labelled {
			v.origin, j.gold[v.hash] = j.whence[at.Segment()].origin, true
		}
		record = spill.AppendFields(joinRecord(record, k.ID, isArrival, at, v), k.SourceFile)
		return byID.Add(record)
	})
}

// origin tells an input from others of its name, such as another test set's
// test.jsonl in an earlier run, by a digest of its path. A pipe has only its content.
func (j *job) origin(input int) (string, error) {
	path := j.Sources[input].Paths[0]
	if filepath.Dir(path) == j.TempDir() {
		return j.inputs[input].SHA256[:12], nil
	}
	path, err := filepath.Abs(path)
	return store.Fingerprint(path)[:12], err
}

func eachGroup(ctx context.Context, byID *spill.Sorter, visit func(id string, rows []*stored, arrivals []arrival) error) error {
	var key []byte
	var id string
	var rows []*stored
	var arrivals []arrival
	flush := func() (err error) {
		if len(arrivals) > 0 {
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
		if v := (version{f[1], f[2], f[3]}); record[kindAt] == isStored {
			rows = append(rows, &stored{v, f[4], f[5], f[7:], f[6] == "true"})
		} else {
			arrivals = append(arrivals, arrival{v, jobs.PositionIn(record[kindAt+1:]), f[4]})
		}
		return nil
	})
	if err != nil {
		return err
	}
	return flush()
}

func (j *job) settle(id string, rows []*stored, arrivals []arrival) error {
	arrivals, doubted := doubt(rows, arrivals, func(a arrival) bool { return j.whence[a.at.Segment()].damaged })
	for _, a := range doubted {
		delete(j.gold, a.hash)
		if err := j.reject(a.at, "damaged_input", "would replace another text, but comes from a damaged file"); err != nil {
			return err
		}
	}
	slices.SortStableFunc(arrivals, func(a, b arrival) int {
		return cmp.Compare(j.whence[a.at.Segment()].argument, j.whence[b.at.Segment()].argument)
	})
	s := settle(id, rows, arrivals)
	for _, at := range s.superseded {
		if err := j.reject(at, "superseded", "a later text has this id"); err != nil {
			return err
		}
	}
	for _, o := range s.orders {
		j.pending++
		delete(j.owed, o.id)
		j.hasWork[o.at.Segment()] = true
		record := spill.AppendFields(o.at.Append(nil), o.id, o.origin, o.replaces)
		if err := j.orders.Add(spill.AppendFields(record, o.supersedes...)); err != nil {
			return err
		}
	}
	return nil
}

func readOrder(record []byte) order {
	f := spill.Fields(record[8:])
	return order{jobs.PositionIn(record), f[0], f[1], f[2], f[3:]}
}

func (j *job) reject(at jobs.Position, reason, detail string) error {
	j.Metrics.Records.Rejected[reason]++
	return j.rejects.Add(spill.AppendFields(at.Append(nil), reason, detail))
}
