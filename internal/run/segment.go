package run

import (
	"cmp"
	"errors"

	"paperpipe/internal/run/metrics"
	"paperpipe/internal/storage/store"
)

// A segment ends with the chunk that reaches either size. That bounds both the
// work a crash can lose and the keys that are loaded at once.
const (
	segmentBytes   = 32 << 20
	segmentRecords = 50_000
)

// Segment is a run of an input's records, staged by one task.
type Segment struct {
	Task     string           `json:"task"`  // its name
	Basis    string           `json:"basis"` // a digest of its task's key
	Chunks   int              `json:"chunks"`
	Offset   int64            `json:"offset"` // stored bytes of the input up to its end
	Records  int64            `json:"records"`
	Kept     int              `json:"kept"`
	Rejected map[string]int64 `json:"rejected"`
	Cleaning metrics.Cleaning `json:"cleaning,omitempty"`
	Fields   FieldNames       `json:"fields,omitempty"`
	Last     bool             `json:"last"`

	// Of the kept papers, those with gold phrases, and those among them that are a benchmark's.
	Labelled  int   `json:"labelled,omitempty"`
	Benchmark int   `json:"benchmark,omitempty"`
	Erased    []int `json:"erased,omitempty"` // see Run.Erase

	FirstUnreadable string `json:"first_unreadable,omitempty"`
	Damage          string `json:"damage,omitempty"` // what ended the input early

	// Papers and Keys have a record for each kept paper, in the same order. A receipt lists them apart.
	Papers  store.File `json:"papers,omitzero"`
	Keys    store.File `json:"keys,omitzero"`
	Rejects store.File `json:"rejects,omitzero"`
	Updates store.File `json:"updates,omitzero"` // see Run.Updates
}

func (s *Segment) attach(files []store.File) {
	s.Papers, s.Keys, s.Rejects, s.Updates = files[0], files[1], files[2], files[3]
}

// Segments lists the segments of all inputs, in order.
func Segments(scanned []Scanned) (all []*Segment) {
	for _, in := range scanned {
		all = append(all, in.Segments...)
	}
	return all
}

// Kept counts the papers of some segments.
func Kept(segments []*Segment) (n int64) {
	for _, s := range segments {
		n += int64(s.Kept)
	}
	return n
}

// Content fingerprints the staged records of some segments.
func Content(segments []*Segment) string {
	var sums []string
	for _, s := range segments {
		sums = append(sums, s.Papers.SHA256, s.Keys.SHA256, s.Rejects.SHA256, s.Updates.SHA256)
	}
	return store.Fingerprint(sums)
}

type segmentWriter struct {
	Segment
	task                           *store.Task
	papers, keys, rejects, updates *store.Writer
	bytes                          int
}

func newSegmentWriter(task *store.Task, key store.Key) (*segmentWriter, error) {
	w := &segmentWriter{Segment: Segment{Task: task.Name(), Basis: store.Fingerprint(key)[:32], Rejected: map[string]int64{}}, task: task}
	for _, file := range []**store.Writer{&w.papers, &w.keys, &w.rejects, &w.updates} {
		var err error
		if *file, err = task.Create(""); err != nil {
			task.Discard()
			return nil, err
		}
	}
	return w, nil
}

func (w *segmentWriter) full(records int) bool {
	return w.bytes >= segmentBytes || w.Records >= int64(cmp.Or(records, segmentRecords))
}

func (w *segmentWriter) add(p *piece) error {
	w.Chunks++
	w.Offset = p.offset
	w.Records += int64(p.records)
	w.Kept, w.Labelled, w.Benchmark = w.Kept+p.kept, w.Labelled+p.labelled, w.Benchmark+p.benchmark
	w.bytes += p.bytes
	w.Fields.Add(p.fields)
	w.Cleaning.Add(p.changes)
	for _, r := range p.rejected {
		if w.Rejected[r.Reason]++; w.FirstUnreadable == "" && unreadable(w.Rejected) > 0 {
			w.FirstUnreadable = describe(r)
		}
	}
	_, errPapers := w.papers.Write(p.papers)
	_, errKeys := w.keys.Write(p.keys)
	_, errRejects := w.rejects.Write(p.rejects)
	_, errUpdates := w.updates.Write(p.updates)
	return errors.Join(errPapers, errKeys, errRejects, errUpdates)
}

func (w *segmentWriter) commit() error {
	if err := w.task.Commit(w.Segment); err != nil {
		return err
	}
	w.attach(w.task.Files())
	return nil
}
