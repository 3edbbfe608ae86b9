package prep

import (
	"context"
	"fmt"
	"strings"

	"paperpipe/internal/jobs"
	"paperpipe/internal/progress"
	"paperpipe/internal/report"
	"paperpipe/internal/staged"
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
	from  selection
	key   store.Key
	write func(ctx context.Context, t *store.Task, s shard, workers int) (tokens int64, err error)
	meter *progress.Meter
}

// shards lists the output files. A training shard is named after its input, so
// adding or editing one input leaves the others' shards in place.
func (j *job) shards() (shards []shard) {
	split := func(name string, from selection) {
		content := j.fingerprint(from)
		shards = append(shards, shard{
			path: fmt.Sprintf("tokens/split=%s/%s.%s", from.split, name, j.o.ShardFormat), from: from,
			key: store.Key{"its documents": content, "the tokenizer": j.tokens.digest}, write: j.writeTokens,
		}, shard{
			path: fmt.Sprintf("documents/split=%s/%s.parquet", from.split, name), from: from,
			key: store.Key{"its documents": content}, write: j.writeDocuments,
		})
	}
	// The held-out splits go first, because they read the whole corpus.
	split("part-00000", selection{valid, 0, len(j.segments)})
	split("part-00000", selection{test, 0, len(j.segments)})

	start := 0
	for _, in := range j.inputs {
		end := start + len(in.Segments)
		for n := 0; start < end; n++ {
			from := selection{train, start, min(start+shardSegments, end)}
			name := fmt.Sprintf("%s-%05d", jobs.FileStem(in.Name), n)
			split(name, from)
			shards = append(shards, shard{
				path: "rejects/" + name + ".parquet", from: from,
				key: store.Key{"its rejects": j.fingerprintRejects(from)}, write: j.writeRejects,
			})
			start = from.to
		}
	}
	return shards
}

// fingerprint changes whenever a selection's papers may have.
func (j *job) fingerprint(s selection) string {
	sums := []any{table.Version}
	for i := s.from; i < s.to; i++ {
		sums = append(sums, j.segments[i].Papers.SHA256, j.decision.Blocks[i].Train)
	}
	return store.Fingerprint(sums)
}

func (j *job) fingerprintRejects(s selection) string {
	sums := []any{table.Version, jobs.Content(j.segments[s.from:s.to])}
	for _, block := range j.decision.Blocks[s.from:s.to] {
		sums = append(sums, block.Rejects)
	}
	return store.Fingerprint(sums)
}

func (j *job) write(ctx context.Context) error {
	shards := j.shards()
	files, tokens := make([]store.File, len(shards)), make([]int64, len(shards))
	err := j.Phase("write", j.decision.Kept, func(meter *progress.Meter) error {
		return j.Parallel(ctx, len(shards), func(ctx context.Context, i, workers int) error {
			s, reused := shards[i], true
			s.meter = meter
			count, written, err := store.Do(j.Store, s.path, s.key, func(t *store.Task) (int64, error) {
				reused = false
				return s.write(ctx, t, s, workers)
			})
			if err != nil {
				return err
			}
			if files[i], tokens[i] = written[0], count; reused && s.holdsTokens() {
				meter.Reuse(files[i].Rows)
			}
			return nil
		})
	})
	if err != nil {
		return err
	}
	j.files = append(j.files, files...)
	j.Metrics.Splits = map[string]report.Split{}
	for i, s := range shards {
		if sum := j.Metrics.Splits[s.from.split]; s.holdsTokens() {
			j.Metrics.Splits[s.from.split] = report.Split{Documents: sum.Documents + files[i].Rows, Tokens: sum.Tokens + tokens[i]}
		}
	}
	return nil
}

func (s shard) holdsTokens() bool { return strings.HasPrefix(s.path, "tokens/") }

func (j *job) writeDocuments(ctx context.Context, t *store.Task, s shard, workers int) (int64, error) {
	file, err := t.Create(s.path)
	if err != nil {
		return 0, err
	}
	w := table.NewWriter[table.Document](file)
	err = j.papers(s.from, workers).Each(ctx, func(papers []paper.Paper) error { return w.Write(table.Documents(papers)) })
	if err != nil {
		return 0, err
	}
	file.Rows = w.Rows()
	return 0, w.Close()
}

func (j *job) writeTokens(ctx context.Context, t *store.Task, s shard, workers int) (tokens int64, err error) {
	file, err := t.Create(s.path)
	if err != nil {
		return 0, err
	}
	w, err := table.NewTokensWriter(file, j.o.ShardFormat == Arrow)
	if err != nil {
		return 0, err
	}
	err = pipeline.Map(j.papers(s.from, workers), workers, j.tokenize).Each(ctx, func(rows []table.Tokens) error {
		for _, row := range rows {
			tokens += int64(len(row.IDs))
		}
		file.Rows += int64(len(rows))
		s.meter.Add(int64(len(rows)), len(rows))
		return w.Write(rows)
	})
	if err != nil {
		return 0, err
	}
	return tokens, w.Close()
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

func (j *job) writeRejects(ctx context.Context, t *store.Task, s shard, _ int) (int64, error) {
	return 0, j.WriteRejects(ctx, t, s.path, j.segments[s.from.from:s.from.to], func(i int) ([]staged.Verdict, error) {
		return j.verdicts(s.from.from + i)
	})
}
