package corpus

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"paperpipe/internal/run"
	"paperpipe/internal/run/metrics"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/run/timing"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/paper"
	"paperpipe/sinks"
)

// A training shard covers up to this many segments of one input: about 250 MB of records.
const shardSegments = 8

// Encoding makes the shards that a model learns from.
type Encoding struct {
	Folder, Extension string
	Key               store.Key    // what the rows depend on, besides their papers
	Files             []store.File // the vocabulary, which is published with them
	// Write fills a shard, and calls wrote with the rows and tokens of each batch.
	Write func(ctx context.Context, to io.Writer, from Selection, workers int, wrote func(rows, tokens int)) error

	tokenizer *Tokenizer // if a worker can make the same encoding from it
}

// shard is one output file, and the task that writes it.
type shard struct {
	path  string
	key   store.Key
	write func(ctx context.Context, to *store.Writer, workers int) (counts, error)
	split string // set for an encoded shard, which is what the metrics count

	part  part
	index int // among the part's shards
}

// part is the papers that a set of shards is made of: the training papers of some segments, or a held-out split.
type part struct {
	Name     string
	Input    int
	From, To int
	Split    string // if it is held out
	Staged   store.File
}

// written is the result of a shard's task.
type written struct {
	counts
	Files []store.File
}

// counts is what a shard's receipt holds.
type counts struct {
	Tokens  int64    `json:"tokens,omitempty"`
	Records outcomes `json:"records,omitempty"`
}

// Write makes the documents, the rejects and the encoded shards of every split.
func Write(ctx context.Context, r *run.Run, c *Corpus, e Encoding) ([]store.File, error) {
	files := slices.Clone(e.Files)
	funnel := newFunnel(c.scanned.Inputs)
	r.Metrics.Splits = map[string]metrics.Split{}
	err := r.Phase("write", r.Metrics.Records.Kept, func(meter *progress.Meter) error {
		shards, err := c.shards(ctx, e, meter)
		if err != nil {
			return err
		}
		var mu sync.Mutex
		collect := func(s shard, w written, progress func(rows int64)) {
			mu.Lock()
			defer mu.Unlock()
			funnel.add(s.part.Input, w.Records)
			if files = append(files, w.Files...); s.split != "" {
				sum, rows := r.Metrics.Splits[s.split], w.Files[0].Rows
				r.Metrics.Splits[s.split] = metrics.Split{Documents: sum.Documents + rows, Tokens: sum.Tokens + w.Tokens}
				progress(rows)
			}
		}
		return writeKind.Run(ctx, r, run.Tasks[writing, shardTask, written]{
			Count: len(shards),
			Do: func(ctx context.Context, i, workers int) error {
				if w, done := c.early[shards[i].path]; done {
					collect(shards[i], w, meter.Reuse)
					return nil
				}
				w, reused, err := c.writeShard(ctx, shards[i], workers)
				if err == nil {
					collect(shards[i], w, func(rows int64) {
						if reused {
							meter.Reuse(rows)
						}
					})
				}
				return err
			},
			Shared:   func() (writing, error) { return c.writing(e) },
			Describe: func(i int) (shardTask, bool) { return c.shardTask(shards[i]) },
			Receive: func(i int, w written) {
				collect(shards[i], w, func(rows int64) { meter.Add(rows, int(rows)) })
			},
		})
	})
	if err != nil {
		return nil, err
	}
	r.Metrics.ByInput, r.Metrics.ByField = funnel.byInput, funnel.fields()
	funnel.warn(r, c.scanned.Inputs)
	return files, nil
}

// trainingParts are named after their inputs, so adding or editing one input leaves the others' shards in place.
func (c *Corpus) trainingParts() (parts []part) {
	start := 0
	for i, in := range c.scanned.Inputs {
		end := start + len(in.Segments)
		for n := 0; start < end; n++ {
			stop := min(start+shardSegments, end)
			parts = append(parts, part{Name: fmt.Sprintf("%s-%05d", run.FileStem(in.Name), n), Input: i, From: start, To: stop})
			start = stop
		}
	}
	return parts
}

// shards lists the output files.
func (c *Corpus) shards(ctx context.Context, e Encoding, meter *progress.Meter) (shards []shard, err error) {
	heldOut, err := c.heldOutSplits(ctx)
	parts := c.trainingParts()
	for _, papers := range heldOut {
		parts = append(parts, part{Name: "part-00000", Split: papers.split, Staged: papers.staged})
	}
	for _, p := range parts {
		shards = append(shards, c.shardsOf(p, e, meter)...)
	}
	return shards, err
}

// shardsOf puts the documents first, since they can use only one core.
func (c *Corpus) shardsOf(p part, e Encoding, meter *progress.Meter) []shard {
	papers := c.training(p.From, p.To)
	if p.Split != "" {
		papers = c.stagedSplit(p.Split, p.Staged)
	}
	shards := []shard{c.documentShard(p.Name, papers), encodedShard(p.Name, papers, e, meter)}
	if p.Split == "" {
		shards = append(shards, c.rejectShard(p.Name, p.From, p.To))
	}
	for i := range shards {
		shards[i].part, shards[i].index = p, i
	}
	return shards
}

func (c *Corpus) writeShard(ctx context.Context, s shard, workers int) (w written, reused bool, err error) {
	var made time.Time
	w.counts, w.Files, err = store.Do(c.run.Store, s.path, s.key, func(t *store.Task) (counts, error) {
		file, err := t.Create(s.path)
		if err != nil {
			return counts{}, err
		}
		counted, err := s.write(ctx, file, workers)
		if made = time.Now(); err == nil {
			run.Committing(ctx)
		}
		return counted, err
	})
	if !made.IsZero() {
		c.run.Times.Since("commit", made)
	}
	return w, made.IsZero(), err
}

func (c *Corpus) documentShard(name string, from Selection) shard {
	s := shard{path: fmt.Sprintf("documents/split=%s/%s.parquet", from.split, name)}
	s.key = store.Key{"its documents": from.Fingerprint, "the spelling of fields": store.Fingerprint(c.decision.spellings)}
	s.write = func(ctx context.Context, to *store.Writer, workers int) (counts, error) {
		type borrowed struct {
			papers  []paper.Paper
			release func()
		}
		// Compressing takes several times as long as unpacking, so more workers would only hold memory.
		batches := timing.Map(c.run.Times, "unpack", from.blocks, min(workers, 2), func(_ context.Context, b block) (borrowed, error) {
			papers, release, err := b.borrow()
			c.decision.spellings.apply(papers)
			return borrowed{papers, release}, err
		})
		w, counted := sinks.Documents(to), outcomes{}
		err := timing.Each(ctx, c.run.Times, "write documents", batches, func(b borrowed) error {
			defer b.release()
			to.Rows += int64(len(b.papers))
			counted.keep(b.papers)
			return w.Write(b.papers)
		})
		if err != nil {
			return counts{}, err
		}
		return counts{Records: counted}, w.Close()
	}
	return s
}

func encodedShard(name string, from Selection, e Encoding, meter *progress.Meter) shard {
	s := shard{
		path: fmt.Sprintf("%s/split=%s/%s.%s", e.Folder, from.split, name, e.Extension), split: from.split,
		key: store.Key{"its documents": from.Fingerprint},
	}
	maps.Copy(s.key, e.Key)
	s.write = func(ctx context.Context, to *store.Writer, workers int) (total counts, err error) {
		err = e.Write(ctx, to, from, workers, func(rows, tokens int) {
			to.Rows, total.Tokens = to.Rows+int64(rows), total.Tokens+int64(tokens)
			meter.Add(int64(rows), rows)
		})
		return total, err
	}
	return s
}

func (c *Corpus) rejectShard(name string, from, to int) shard {
	sums := []any{table.Version, c.decision.spellings, run.Content(c.segments[from:to])}
	for _, block := range c.decision.Blocks[from:to] {
		sums = append(sums, block.Rejects)
	}
	s := shard{path: "rejects/" + name + ".parquet", key: store.Key{"its rejects": store.Fingerprint(sums)}}
	s.write = func(ctx context.Context, file *store.Writer, _ int) (counts, error) {
		w, counted := sinks.Rejects(file), outcomes{}
		for i := from; i < to; i++ {
			verdicts, err := c.verdicts(i)
			if err != nil {
				return counts{}, err
			}
			rejects, err := c.run.Rejects(ctx, c.segments[i], verdicts)
			if err != nil {
				return counts{}, err
			}
			for n := range rejects {
				rejects[n].FieldOfStudy = c.decision.spellings.of(rejects[n].FieldOfStudy)
				counted.reject(&rejects[n])
			}
			if err := w.Write(rejects); err != nil {
				return counts{}, err
			}
			file.Rows += int64(len(rejects))
		}
		return counts{Records: counted}, w.Close()
	}
	return s
}
