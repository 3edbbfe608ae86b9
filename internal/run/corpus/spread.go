package corpus

import (
	"context"
	"os"
	"path"
	"path/filepath"

	"paperpipe/internal/run"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/vfs"
	"paperpipe/internal/tokenizer"
)

// Kinds are the tasks of prep that a worker can do.
var Kinds = []run.Served{scanKind, writeKind}

var writeKind = run.Kind[writing, shardTask, written]{Name: "prep write", Open: openWriting}

// writing is what every shard needs.
type writing struct {
	ShardFormat string
	Verdicts    store.File
	Tokenizer   map[string]string // where each of its files is, by name
	Entry       string            // the one to load, or "" for their folder
	Digest      string
}

// shardTask is one shard of a part, with just the segments that the part covers.
type shardTask struct {
	Part     part
	Shard    int
	Segments []*run.Segment
	Blocks   []verdictBlock
}

// spreadShards has workers write the shards that are not done.
func (j *job) spreadShards(ctx context.Context, shards []shard, collect func(shard, written, bool)) error {
	done := make([]bool, len(shards))
	err := j.Parallel(ctx, len(shards), func(_ context.Context, i, _ int) error {
		var w written
		task := j.Store.Task(shards[i].path, shards[i].key)
		if done[i] = task.Done(&w.Tokens); done[i] {
			w.Files = task.Files()
			collect(shards[i], w, true)
		}
		return nil
	})
	if err != nil {
		return err
	}
	var left []shard
	for i, s := range shards {
		if !done[i] {
			left = append(left, s)
		}
	}
	shared := writing{j.o.ShardFormat, j.decision.file, map[string]string{}, j.tokens.entry, j.tokens.digest}
	for _, f := range j.tokens.files {
		if shared.Tokenizer[path.Base(f.Path)], err = vfs.Portable(j.Store.Path(f)); err != nil {
			return err
		}
	}
	task := func(i int) (shardTask, error) {
		p := left[i].part
		t := shardTask{p, left[i].index, j.segments[p.From:p.To], j.decision.Blocks[p.From:p.To]}
		t.Part.From, t.Part.To = 0, len(t.Segments)
		return t, nil
	}
	return writeKind.Spread(ctx, j.Run, shared, len(left), task, func(i int, w written) error {
		collect(left[i], w, false)
		return nil
	})
}

func openWriting(_ context.Context, r *run.Run, shared writing) (func(context.Context, *run.Run, shardTask) (written, error), func(), error) {
	dir, err := fetch(r, shared.Tokenizer)
	if err != nil {
		return nil, nil, err
	}
	t, err := tokenizer.Load(filepath.Join(dir, shared.Entry))
	if err != nil {
		return nil, nil, err
	}
	tokens := newTokenizing(t, shared.Digest, r.StageWorkers(1))
	return func(ctx context.Context, r *run.Run, task shardTask) (written, error) {
		j := &job{
			Run: r, o: Options{ShardFormat: shared.ShardFormat}, tokens: tokens,
			segments: task.Segments, decision: decision{Blocks: task.Blocks, file: shared.Verdicts},
		}
		done, err := j.writeShard(ctx, j.shardsOf(task.Part, j.tokenShard, new(progress.Meter))[task.Shard], r.TaskWorkers())
		return done.written, err
	}, nil, nil
}

// fetch copies some files, under new names, into a local folder that ends with the run.
func fetch(r *run.Run, files map[string]string) (dir string, err error) {
	if dir, err = os.MkdirTemp(r.TempDir(), tokenizerDir); err != nil {
		return "", err
	}
	for name, from := range files {
		content, err := vfs.ReadFile(from)
		if err != nil {
			return "", err
		}
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o666); err != nil {
			return "", err
		}
	}
	return dir, nil
}
