package prep

import (
	"context"
	"fmt"
	"sync"

	"paperpipe/internal/jobs"
	"paperpipe/internal/progress"
	"paperpipe/internal/report"
	"paperpipe/internal/store"
	"paperpipe/internal/table"
	"paperpipe/internal/tokenizer"
	"paperpipe/paper"
	"paperpipe/pipeline"
)

// A training shard covers up to this many segments of one input: about 250 MB of records.
const shardSegments = 8

// shard is one output file, and the task that writes it.
type shard struct {
	path  string
	key   store.Key
	write func(ctx context.Context, t *store.Task, workers int) (tokens int64, err error)
	split string // set for a token shard, which is what the metrics count
}

// encoding plans the shard of a selection that a model learns from.
type encoding func(name string, from selection, meter *progress.Meter) shard

// shards lists the output files. A training shard is named after its input, so
// adding or editing one input leaves the others' shards in place.
func (j *job) shards(heldOut []selection, encode encoding, meter *progress.Meter) (shards []shard) {
	start := 0
	for _, in := range j.inputs {
		end := start + len(in.Segments)
		for n := 0; start < end; n++ {
			stop := min(start+shardSegments, end)
			name, papers := fmt.Sprintf("%s-%05d", jobs.FileStem(in.Name), n), j.training(start, stop)
			shards = append(shards, encode(name, papers, meter), documentShard(name, papers), j.rejectShard(name, start, stop))
			start = stop
		}
	}
	for _, papers := range heldOut {
		shards = append(shards, encode("part-00000", papers, meter), documentShard("part-00000", papers))
	}
	return shards
}

func (j *job) write(ctx context.Context) error {
	heldOut := func(ctx context.Context) ([]selection, error) { return j.heldOutSplits(ctx, valid, test) }
	return j.writeShards(ctx, heldOut, j.tokenShard)
}

func (j *job) writeShards(ctx context.Context, gather func(context.Context) ([]selection, error), encode encoding) error {
	j.Metrics.Splits = map[string]report.Split{}
	return j.Phase("write", j.Metrics.Records.Kept, func(meter *progress.Meter) error {
		heldOut, err := gather(ctx)
		if err != nil {
			return err
		}
		shards := j.shards(heldOut, encode, meter)
		var mu sync.Mutex
		return j.Parallel(ctx, len(shards), func(ctx context.Context, i, workers int) error {
			s, reused := shards[i], true
			tokens, files, err := store.Do(j.Store, s.path, s.key, func(t *store.Task) (int64, error) {
				reused = false
				return s.write(ctx, t, workers)
			})
			if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			j.files = append(j.files, files...)
			if sum := j.Metrics.Splits[s.split]; s.split != "" {
				j.Metrics.Splits[s.split] = report.Split{Documents: sum.Documents + files[0].Rows, Tokens: sum.Tokens + tokens}
				if reused {
					meter.Reuse(files[0].Rows)
				}
			}
			return nil
		})
	})
}

func documentShard(name string, from selection) shard {
	s := shard{path: fmt.Sprintf("documents/split=%s/%s.parquet", from.split, name), key: store.Key{"its documents": from.fingerprint}}
	s.write = func(ctx context.Context, t *store.Task, workers int) (int64, error) {
		return 0, jobs.WriteTable(t, s.path, func(write func([]table.Document) error) error {
			return from.papers(workers).Each(ctx, func(papers []paper.Paper) error { return write(table.Documents(papers)) })
		})
	}
	return s
}

func (j *job) tokenShard(name string, from selection, meter *progress.Meter) shard {
	s := shard{
		path: fmt.Sprintf("tokens/split=%s/%s.%s", from.split, name, j.o.ShardFormat), split: from.split,
		key: store.Key{"its documents": from.fingerprint, "the tokenizer": j.tokens.digest},
	}
	s.write = func(ctx context.Context, t *store.Task, workers int) (tokens int64, err error) {
		file, err := t.Create(s.path)
		if err != nil {
			return 0, err
		}
		w, err := table.NewTokensWriter(file, j.o.ShardFormat == Arrow)
		if err != nil {
			return 0, err
		}
		err = pipeline.Map(from.papers(workers), workers, j.tokenize).Each(ctx, func(rows []table.Tokens) error {
			for _, row := range rows {
				tokens += int64(len(row.IDs))
			}
			file.Rows += int64(len(rows))
			meter.Add(int64(len(rows)), len(rows))
			return w.Write(rows)
		})
		if err != nil {
			return 0, err
		}
		return tokens, w.Close()
	}
	return s
}

func (j *job) rejectShard(name string, from, to int) shard {
	sums := []any{table.Version, jobs.Content(j.segments[from:to])}
	for _, block := range j.decision.Blocks[from:to] {
		sums = append(sums, block.Rejects)
	}
	s := shard{path: "rejects/" + name + ".parquet", key: store.Key{"its rejects": store.Fingerprint(sums)}}
	s.write = func(ctx context.Context, t *store.Task, _ int) (int64, error) {
		return 0, jobs.WriteTable(t, s.path, func(write func([]table.Reject) error) error {
			for i := from; i < to; i++ {
				verdicts, err := j.verdicts(i)
				if err != nil {
					return err
				}
				rejects, err := j.Rejects(ctx, j.segments[i], verdicts)
				if err != nil {
					return err
				}
				if err := write(table.Rejects(rejects)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return s
}

func (j *job) tokenize(_ context.Context, papers []paper.Paper) ([]table.Tokens, error) {
	encoder := j.tokens.encoders.Get().(*tokenizer.Encoder)
	defer j.tokens.encoders.Put(encoder)
	size := 0
	for i := range papers {
		size += len(papers[i].Title) + len(papers[i].Abstract)
	}
	ids := make([]int32, 0, size/4) // one allocation usually serves the batch
	rows := make([]table.Tokens, len(papers))
	for i := range papers {
		p, start := &papers[i], len(ids)
		text := p.Abstract
		if p.Title != "" {
			text = p.Title + " " + text
		}
		ids = encoder.Append(ids, text)
		rows[i] = table.Tokens{ID: p.ID, IDs: ids[start:]}
	}
	return rows, nil
}
