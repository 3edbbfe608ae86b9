package run

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"paperpipe/internal/identity"
	"paperpipe/internal/run/metrics"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/run/timing"
	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/store"
	"paperpipe/paper"
	"paperpipe/sources"
	"paperpipe/stages"
)

// Scanned is an input whose records have been staged.
type Scanned struct {
	store.Input
	Segments []*Segment
}

// Scan passes every input through some stages and leaves the outcome under
// _work, in segments. settings holds what the stages depend on. Segments that an
// earlier run committed are reused, so a killed scan resumes inside a file.
func (r *Run) Scan(ctx context.Context, settings store.Key, steps ...stages.Stage) ([]Scanned, error) {
	return r.scanPhase(func(meter *progress.Meter) ([]Scanned, error) {
		scanned := make([]Scanned, len(r.Sources))
		scan := func(ctx context.Context, i, workers int, limit int64) (err error) {
			s := &scanner{run: r, input: r.Sources[i], steps: steps, workers: workers, limit: limit, meter: meter}
			scanned[i], err = s.scan(ctx, settings)
			return err
		}
		if r.Limit == 0 {
			return scanned, r.Parallel(ctx, len(scanned), func(ctx context.Context, i, workers int) error {
				return scan(ctx, i, workers, 0)
			})
		}
		i := 0
		for left := r.Limit; left > 0 && i < len(scanned); i++ {
			if err := scan(ctx, i, r.StageWorkers(1), left); err != nil {
				return nil, err
			}
			left -= scanned[i].Records
		}
		return scanned[:i], nil
	})
}

func (r *Run) scanPhase(scan func(*progress.Meter) ([]Scanned, error)) (scanned []Scanned, err error) {
	var size int64
	for _, in := range r.Sources {
		size += in.Size
	}
	err = r.Phase("scan", size, func(meter *progress.Meter) error {
		scanned, err = scan(meter)
		return err
	})
	if err != nil {
		return nil, err
	}
	r.Store.SaveDigests()
	r.account(scanned)
	return scanned, nil
}

// account enters a scan in the metrics and reports what was wrong with its input.
func (r *Run) account(scanned []Scanned) {
	records := &r.Metrics.Records
	// An output that gathers arrivals answers for the new ones: old input would hide a bad night, or taint every good one.
	old := map[string]bool{}
	for _, in := range r.Store.Manifest().Inputs {
		old[in.SHA256] = in.Arrival > 0
	}
	var judged, malformed int64
	for _, in := range scanned {
		records.Read += in.Records
		var bad int64
		var first string
		for _, s := range in.Segments {
			records.Reject(s.Rejected)
			r.Metrics.Cleaning.Merge(s.Cleaning)
			if bad += unreadable(s.Rejected); first == "" {
				first = s.FirstUnreadable
			}
		}
		if bad > 0 {
			r.Log.Warn("some records could not be read", "count", bad, "first", first)
		}
		if !old[in.SHA256] {
			judged, malformed = judged+in.Records, malformed+bad
		}
		if in.Damage != "" {
			r.Partial(in.Damage)
		}
	}
	if judged == 0 { // with nothing new, it answers for all
		r.CheckMalformed()
	}
	r.checkMalformed(malformed, judged)
}

// WarnIfMostlyRejected warns if most of some records are rejects. Those that a user or a provider asked to go, and older copies, do not count.
func (r *Run) WarnIfMostlyRejected(n metrics.Records) {
	n.Rejected = maps.Clone(n.Rejected)
	for _, reason := range []string{paper.Deleted, "blocked", "superseded"} {
		n.Read -= n.Rejected[reason]
		delete(n.Rejected, reason)
	}
	if rejected := n.TotalRejected(); rejected*2 > n.Read {
		r.Log.Warn(fmt.Sprintf("%d of %d new records were rejected: %s; see rejects/", rejected, n.Read, n.Why()))
	}
}

// CheckMalformed makes the run partial if too many records could not be read.
func (r *Run) CheckMalformed() {
	r.checkMalformed(unreadable(r.Metrics.Records.Rejected), r.Metrics.Records.Read)
}

func (r *Run) checkMalformed(bad, read int64) {
	if bad*100 > read {
		r.Partial(fmt.Sprintf("%d of %d records are malformed, which is over 1%%; see rejects/", bad, read))
	}
}

func unreadable(rejected map[string]int64) int64 {
	return rejected["malformed"] + rejected["too_large"]
}

// scanner scans one input.
type scanner struct {
	run     *Run
	input   *sources.Input
	steps   []stages.Stage
	workers int
	limit   int64
	meter   *progress.Meter

	key      store.Key
	segments []*Segment
	offset   int64 // stored bytes that the meter has been told of
}

// This many packed pieces may wait for the disk, which stalls for tens of milliseconds when a segment is synced.
const storeBacklog = 12

// describe hashes the input, and sets the key of its tasks.
func (s *scanner) describe(settings store.Key) (store.Input, error) {
	entry, err := s.run.Describe(s.input)
	if err != nil {
		return entry, err
	}
	s.key = store.Key{
		"the input": store.Fingerprint([]any{entry.SHA256, s.input.Names}), "--limit": strconv.FormatInt(s.limit, 10), "--field": store.Fingerprint(s.run.Fields),
		"the reader": fmt.Sprint(entry.Layout, sources.Version, identity.Version, staged.Version, s.run.SegmentRecords),
		"--encoding": s.run.Encoding, "--records": s.run.RecordList,
		"the cleaner": fmt.Sprint(stages.Version),
	}
	maps.Copy(s.key, settings)
	return entry, nil
}

func (s *scanner) scan(ctx context.Context, settings store.Key) (Scanned, error) {
	entry, err := s.describe(settings)
	if err != nil {
		return Scanned{}, err
	}
	if skip, done := s.resume(); !done {
		s.run.logSource(s.input)
		if err := s.read(ctx, skip); err != nil {
			return Scanned{}, fmt.Errorf("scan %s: %w", entry.Name, err)
		}
	}
	for _, segment := range s.segments {
		entry.Records += segment.Records
		entry.Damage = segment.Damage
	}
	return Scanned{entry, s.segments}, nil
}

func (s *scanner) nextTask() *store.Task {
	return s.run.Store.Task(fmt.Sprintf("the scan of %s from segment %d", s.input.Name, len(s.segments)), s.key)
}

// resume takes over the committed segments. It returns how many chunks they
// cover, and whether that is the whole input. A damaged input is never done.
func (s *scanner) resume() (chunks int, done bool) {
	for !done {
		task, segment := s.nextTask(), &Segment{}
		if !task.Done(segment) || segment.Damage != "" {
			break
		}
		segment.attach(task.Files())
		s.segments = append(s.segments, segment)
		chunks, s.offset, done = chunks+segment.Chunks, segment.Offset, segment.Last
	}
	s.meter.Reuse(s.offset)
	if chunks > 0 && !done {
		s.run.Log.Info("resuming "+s.input.Name, "segments_done", len(s.segments))
	}
	return chunks, done
}

// read scans what follows the first skip chunks.
func (s *scanner) read(ctx context.Context, skip int) error {
	pieces := timing.From(s.run.Times, "read", func(ctx context.Context, emit func(*piece) error) error {
		return sources.EachChunk(ctx, s.input, s.limit, func(c sources.Chunk, offset int64) error {
			if skip--; skip >= 0 {
				return nil
			}
			return emit(&piece{chunk: c, records: c.Len(), bytes: c.Bytes(), offset: offset})
		})
	})
	open, err := newSegmentWriter(s.nextTask(), s.key)
	if err != nil {
		return err
	}
	// A segment is synced while the next is filled. Its receipt follows that of the one before.
	var syncing errgroup.Group
	defer func() {
		_ = syncing.Wait() // only an earlier error leaves one unseen
		open.task.Discard()
	}()
	commit := func() error {
		if err := syncing.Wait(); err != nil {
			return err
		}
		full := open
		s.segments = append(s.segments, &full.Segment)
		syncing.Go(func() error {
			defer full.task.Discard()
			return full.commit()
		})
		return nil
	}

	processed := timing.Map(s.run.Times, "process", pieces, s.workers, s.process).
		Then(storeBacklog, func(_ context.Context, p *piece) (*piece, error) { return p, nil })
	err = timing.Each(ctx, s.run.Times, "store", processed, func(p *piece) error {
		if open.full(s.run.SegmentRecords) {
			if err := commit(); err != nil {
				return err
			}
			next, err := newSegmentWriter(s.nextTask(), s.key)
			if err != nil {
				return err
			}
			open = next
		}
		s.meter.Add(p.offset-s.offset, p.records)
		s.offset = p.offset
		return open.add(p)
	})
	if damage, ok := errors.AsType[*sources.DamageError](err); ok {
		if open.Damage = damage.Error(); strings.Contains(strings.ToLower(damage.Cause.Error()), "checksum") ||
			strings.Contains(damage.Cause.Error(), "CRC") {
			open.Damage += "; earlier records of it may be garbled too"
		}
	} else if err != nil {
		return err
	}
	open.Last = true
	defer s.run.Times.Since("store", time.Now())
	if err := commit(); err != nil {
		return err
	}
	return syncing.Wait()
}
