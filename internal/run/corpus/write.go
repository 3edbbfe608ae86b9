package corpus

import (
	"context"
	"fmt"
	"sync"
	"time"

	"paperpipe/internal/run"
	"paperpipe/internal/run/metrics"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/run/timing"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/paper"
)

// A training shard covers up to this many segments of one input: about 250 MB of records.
const shardSegments = 8

// cores keeps tokenizing, which can use any number, off those that are compressing documents. Otherwise
// they would share the cores evenly, and the last documents would be left to finish on one. Nil sets no limit.
type cores chan struct{}

func (c cores) take() (release func()) {
	if c == nil {
		return func() {}
	}
	c <- struct{}{}
	return func() { <-c }
}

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

// result is what a shard came to in this process.
type result struct {
	written
	reused bool
}

// encoding plans the shard of a selection that a model learns from.
type encoding func(name string, from selection, meter *progress.Meter) shard

// trainingParts are named after their inputs, so adding or editing one input leaves the others' shards in place.
func (j *job) trainingParts() (parts []part) {
	start := 0
	for _, in := range j.inputs {
		end := start + len(in.Segments)
		for n := 0; start < end; n++ {
			stop := min(start+shardSegments, end)
			parts = append(parts, part{Name: fmt.Sprintf("%s-%05d", run.FileStem(in.Name), n), From: start, To: stop})
			start = stop
		}
	}
	return parts
}

// shards lists the output files.
func (j *job) shards(heldOut []selection, encode encoding, meter *progress.Meter) (shards []shard) {
	for _, p := range j.trainingParts() {
		own := j.shardsOf(p, encode, meter)
		own[0], own[1] = own[1], own[0] // the documents first, since they can use only one core
		shards = append(shards, own...)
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
	shards := []shard{encode(p.Name, papers, meter), j.documentShard(p.Name, papers)}
	if p.Split == "" {
		shards = append(shards, j.rejectShard(p.Name, p.From, p.To))
	}
	for i := range shards {
		shards[i].part, shards[i].index = p, i
	}
	return shards
}

func (j *job) write(ctx context.Context) error {
	heldOut := func(ctx context.Context) ([]selection, error) {
		if j.ahead != nil {
			return j.ahead.heldOut()
		}
		return j.heldOutSplits(ctx, valid, test)
	}
	return j.writeShards(ctx, heldOut, j.tokenShard)
}

func (j *job) writeShards(ctx context.Context, gather func(context.Context) ([]selection, error), encode encoding) error {
	j.Metrics.Splits = map[string]metrics.Split{}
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
			j.Metrics.Splits[s.split] = metrics.Split{Documents: sum.Documents + rows, Tokens: sum.Tokens + w.Tokens}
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
			write := func() (result, error) { return j.writeShard(ctx, shards[i], workers) }
			if j.ahead != nil && j.ahead.shards[shards[i].path] != nil {
				write = j.ahead.shards[shards[i].path]
			}
			r, err := write()
			if err == nil {
				collect(shards[i], r.written, r.reused)
			}
			return err
		})
	})
}

func (j *job) writeShard(ctx context.Context, s shard, workers int) (r result, err error) {
	var made time.Time
	r.Tokens, r.Files, err = store.Do(j.Store, s.path, s.key, func(t *store.Task) (int64, error) {
		tokens, err := s.write(ctx, t, workers)
		if made = time.Now(); err == nil {
			run.Committing(ctx)
		}
		return tokens, err
	})
	if r.reused = made.IsZero(); !r.reused {
		j.Times.Since("commit", made)
	}
	return r, err
}

func (j *job) documentShard(name string, from selection) shard {
	s := shard{path: fmt.Sprintf("documents/split=%s/%s.parquet", from.split, name), key: store.Key{"its documents": from.fingerprint}}
	s.write = func(ctx context.Context, t *store.Task, workers int) (int64, error) {
		defer j.cores.take()()
		type lent struct {
			rows    []table.Document
			release func()
		}
		// Compressing takes several times as long as unpacking, so more workers would only hold memory.
		batches := timing.Map(j.Times, "unpack", from.blocks, min(workers, 2), func(_ context.Context, b block) (lent, error) {
			papers, release, err := b.borrow()
			return lent{table.Documents(papers), release}, err
		})
		return 0, run.WriteTable(t, s.path, func(write func([]table.Document) error) error {
			return timing.Each(ctx, j.Times, "write documents", batches, func(b lent) error {
				defer b.release()
				return write(b.rows)
			})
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
		err = timing.Each(ctx, j.Times, "write tokens", through(from, "tokenize", workers, j.tokenize), func(rows []table.Tokens) error {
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
	sums := []any{table.Version, run.Content(j.segments[from:to])}
	for _, block := range j.decision.Blocks[from:to] {
		sums = append(sums, block.Rejects)
	}
	s := shard{path: "rejects/" + name + ".parquet", key: store.Key{"its rejects": store.Fingerprint(sums)}}
	s.write = func(ctx context.Context, t *store.Task, _ int) (int64, error) {
		return 0, run.WriteTable(t, s.path, func(write func([]table.Reject) error) error {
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
	defer j.cores.take()()
	e := <-j.tokens.encoders
	if e == nil {
		e = &encoder{Encoder: j.tokens.NewEncoder()}
	}
	defer func() { j.tokens.encoders <- e }()
	return e.rows(papers), nil
}
