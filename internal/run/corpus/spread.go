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
	Spellings   spellings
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

func (c *Corpus) writing(e Encoding) (shared writing, err error) {
	t := e.tokenizer
	if t == nil {
		return shared, run.Usagef("workers cannot write %s; run this job without --executor", e.Folder)
	}
	shared = writing{e.Extension, c.decision.file, c.decision.spellings, map[string]string{}, t.entry, t.Digest}
	for i := 0; i < len(t.Files) && err == nil; i++ {
		shared.Tokenizer[path.Base(t.Files[i].Path)], err = vfs.Portable(c.run.Store.Path(t.Files[i]))
	}
	return shared, err
}

// shardTask describes a shard for a worker, unless it is done.
func (c *Corpus) shardTask(s shard) (t shardTask, due bool) {
	t = shardTask{s.part, s.index, c.segments[s.part.From:s.part.To], c.decision.Blocks[s.part.From:s.part.To]}
	t.Part.From, t.Part.To = 0, len(t.Segments)
	return t, !c.run.Store.Task(s.path, s.key).Peek(new(counts))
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
	tokens := Tokens(&Tokenizer{Tokenizer: t, Digest: shared.Digest}, shared.ShardFormat, r.StageWorkers(1))
	return func(ctx context.Context, r *run.Run, task shardTask) (written, error) {
		c := &Corpus{run: r, segments: task.Segments, decision: decision{Blocks: task.Blocks, file: shared.Verdicts, spellings: shared.Spellings}}
		w, _, err := c.writeShard(ctx, c.shardsOf(task.Part, tokens, new(progress.Meter))[task.Shard], r.TaskWorkers())
		return w, err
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
