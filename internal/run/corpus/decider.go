package corpus

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"paperpipe/internal/run"
	"paperpipe/internal/storage/spill"
	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/store"
)

// decider gathers verdicts in any order and hands them back by segment. In memory
// it keeps two bits a paper; the rest spills to disk.
type decider struct {
	*run.Run
	segments []*run.Segment
	rules    Rules

	dropped, renamed marks
	kept             int64
	rejected         map[string]int64

	verdicts *spill.Sorter // position; reason, detail, new id, split
	twinned  *spill.Sorter // the twin's position, position; reason, relation
	buffer   []byte
}

func newDecider(r *run.Run, segments []*run.Segment, rules Rules) *decider {
	return &decider{
		Run: r, segments: segments, rules: rules,
		kept: run.Kept(segments), rejected: map[string]int64{}, dropped: newMarks(segments), renamed: newMarks(segments),
		verdicts: spill.New(r.TempDir(), r.SortMemory()/2), twinned: spill.New(r.TempDir(), r.SortMemory()/2),
	}
}

// marks is a bit for each paper, by segment.
type marks [][]uint64

func newMarks(segments []*run.Segment) (m marks) {
	for _, s := range segments {
		m = append(m, make([]uint64, (s.Kept+63)/64))
	}
	return m
}

func (m marks) has(at run.Position) bool {
	return m[at.Segment()][at.Row()/64]&(1<<(at.Row()%64)) != 0
}
func (m marks) set(at run.Position) { m[at.Segment()][at.Row()/64] |= 1 << (at.Row() % 64) }

func (m marks) none() bool {
	return !slices.ContainsFunc(m, func(words []uint64) bool { return len(words) > 0 && slices.Max(words) != 0 })
}

func (d *decider) close() {
	d.verdicts.Close()
	d.twinned.Close()
}

func (d *decider) drop(at run.Position, reason string) {
	d.dropped.set(at)
	d.kept--
	d.rejected[reason]++
}

// eachKept visits the keys of the papers that no check has dropped yet, with their final ids.
func (d *decider) eachKept(ctx context.Context, visit func(run.Position, *staged.Key) error) error {
	return d.EachKey(ctx, d.segments, func(at run.Position, k *staged.Key) error {
		if d.dropped.has(at) {
			return nil
		}
		if d.renamed.has(at) {
			k.ID = run.QualifiedID(k.SourceFile, k.ID)
		}
		return visit(at, k)
	})
}

func (d *decider) decide(at run.Position, v staged.Verdict) error {
	d.buffer = spill.AppendFields(at.Append(d.buffer[:0]), v.Reason, v.Detail, v.NewID, v.Split)
	return d.verdicts.Add(d.buffer)
}

func (d *decider) reject(at run.Position, reason, detail string) error {
	d.drop(at, reason)
	return d.decide(at, staged.Verdict{Reason: reason, Detail: detail})
}

// rejectTwin rejects a paper with a detail that ends by naming its twin.
func (d *decider) rejectTwin(at, twin run.Position, reason, relation string) error {
	d.drop(at, reason)
	d.buffer = spill.AppendFields(at.Append(twin.Append(d.buffer[:0])), reason, relation)
	return d.twinned.Add(d.buffer)
}

// nameTwins looks the twins up in order, so that each segment's keys load once.
func (d *decider) nameTwins(ctx context.Context) error {
	var keys []staged.Key
	loaded := -1
	return d.twinned.Each(func(record []byte) (err error) {
		twin, at, fields := run.PositionIn(record), run.PositionIn(record[8:]), spill.Fields(record[16:])
		if twin.Segment() != loaded {
			loaded = twin.Segment()
			if keys, err = d.Keys(ctx, d.segments[loaded]); err != nil {
				return err
			}
		}
		k := keys[twin.Row()]
		detail := fmt.Sprintf("%s %s (%s)", fields[1], k.ID, run.Place(k.SourceFile, k.SourceLine))
		return d.decide(at, staged.Verdict{Reason: fields[0], Detail: detail})
	})
}

// record writes the verdicts, merging those on one paper.
func (d *decider) record(ctx context.Context, t *store.Task) (decision, error) {
	result := decision{Rejected: d.rejected, Kept: d.kept}
	if err := d.nameTwins(ctx); err != nil {
		return result, err
	}
	file, err := t.Create("")
	if err != nil {
		return result, err
	}
	var offset int64
	err = run.BySegment(d.verdicts, len(d.segments), func(_ int, records []run.Ruling) error {
		verdicts := merge(records)
		block := staged.Verdicts.Encode(verdicts)
		train, rejects := digests(verdicts)
		result.Blocks = append(result.Blocks, verdictBlock{offset, len(block), train, rejects})
		offset += int64(len(block))
		_, err := file.Write(block)
		return err
	})
	return result, err
}

func merge(records []run.Ruling) (verdicts []staged.Verdict) {
	for _, r := range records {
		if len(verdicts) == 0 || verdicts[len(verdicts)-1].Row != r.Row {
			verdicts = append(verdicts, staged.Verdict{Row: r.Row})
		}
		v := &verdicts[len(verdicts)-1]
		for i, field := range []*string{&v.Reason, &v.Detail, &v.NewID, &v.Split} {
			*field += r.Fields[i] // no field is set twice
		}
	}
	return verdicts
}

func digests(verdicts []staged.Verdict) (train, rejects string) {
	var forTrain, forRejects []byte
	for _, v := range verdicts {
		row := binary.AppendUvarint(nil, uint64(v.Row))
		forTrain = spill.AppendFields(append(forTrain, row...), v.Reason, v.NewID, v.Split)
		if v.Reason != "" {
			forRejects = spill.AppendFields(append(forRejects, row...), v.Reason, v.Detail)
		}
	}
	return store.Fingerprint(forTrain), store.Fingerprint(forRejects)
}
