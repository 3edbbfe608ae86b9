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

	part  part
	index int // among the part's shards
}

// part is the papers that a set of shards is made of: the training papers of some segments, or a held-out split.
type part struct {
	Name     string
	From, To int
	Split    string // if it is held out
	Staged   store.File
}

// written is the result of a shard's task.
type written struct {
	Tokens int64
	Files  []store.File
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
			shards = append(shards, j.shardsOf(part{Name: fmt.Sprintf("%s-%05d", jobs.FileStem(in.Name), n), From: start, To: stop}, encode, meter)...)
			start = stop
		}
	}
	for _, papers := range heldOut {
		shards = append(shards, j.shardsOf(part{Name: "part-00000", Split: papers.split, Staged: papers.staged}, encode, meter)...)
	}
	return shards
}

func (j *job) shardsOf(p part, encode encoding, meter *progress.Meter) []shard {
	papers := j.training(p.From, p.To)
	if p.Split != "" {
		papers = j.stagedSplit(p.Split, p.Staged)
	}
	shards := []shard{encode(p.Name, papers, meter), documentShard(p.Name, papers)}
	if p.Split == "" {
		shards = append(shards, j.rejectShard(p.Name, p.From, p.To))
	}
	for i := range shards {
		shards[i].part, shards[i].index = p, i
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
		collect := func(s shard, w written, reused bool) {
			mu.Lock()
			defer mu.Unlock()
			j.files = append(j.files, w.Files...)
			if s.split == "" {
				return
			}
			sum, rows := j.Metrics.Splits[s.split], w.Files[0].Rows
			j.Metrics.Splits[s.split] = report.Split{Documents: sum.Documents + rows, Tokens: sum.Tokens + w.Tokens}
			if reused {
				meter.Reuse(rows)
			} else if j.Executor != nil {
				meter.Add(rows, int(rows))
			}
		}
		if j.Executor != nil {
			return j.spreadShards(ctx, shards, collect)
		}
		return j.Parallel(ctx, len(shards), func(ctx context.Context, i, workers int) error {
			w, reused, err := j.writeShard(ctx, shards[i], workers)
			if err == nil {
				collect(shards[i], w, reused)
			}
			return err
		})
	})
}

func (j *job) writeShard(ctx context.Context, s shard, workers int) (w written, reused bool, err error) {
	reused = true
	w.Tokens, w.Files, err = store.Do(j.Store, s.path, s.key, func(t *store.Task) (int64, error) {
		reused = false
		return s.write(ctx, t, workers)
	})
	return w, reused, err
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
