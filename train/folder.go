package train

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"

	"paperpipe/internal/model"
	"paperpipe/internal/run"
	"paperpipe/internal/run/metrics"
	"paperpipe/internal/run/nightly"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/score"
	"paperpipe/internal/storage/store"
	"paperpipe/jobs"
	"paperpipe/train/internal/example"
	"paperpipe/train/internal/feed"
	"paperpipe/train/internal/trainer"
)

// checkRoom refuses a folder in which the model could not be published, before days are spent on it.
func (n *neural) checkRoom(context.Context) error {
	names := []string{"README.md", "config.json", "generation_config.json", "model.safetensors", "pipeline.json", "tokenizer_config.json"}
	for _, f := range n.shards.Files(feed.TokenizerDir + "/") {
		names = append(names, path.Base(f.Path))
	}
	for _, name := range names {
		_, ours := n.Store.Published(name)
		if _, err := os.Lstat(filepath.Join(n.root, name)); err == nil && !ours {
			return run.Usagef("%s is in the way and pipeline did not write it; move it or choose another --output", filepath.Join(n.Output, name))
		}
	}
	return nil
}

// finishFolder makes a whole model of the trainer's weights, scores it, and gives its files to the task.
func (n *neural) finishFolder(ctx context.Context, t *store.Task, result *outcome) error {
	dir := n.job.Export
	// A tokenizer that names no class comes with its model's config, which is not this model's.
	if err := os.RemoveAll(filepath.Join(n.pinned(), feed.TokenizerDir, "config.json")); err != nil {
		return err
	}
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(n.pinned(), feed.TokenizerDir))); err != nil {
		return err
	}
	describe := n.nameTokenizer
	if v := n.shards.Words; v != nil { // transformers has no part in such a model
		describe = func() error { return writeJSON(filepath.Join(dir, "config.json"), n.recipe.CopyConfig(v)) }
	}
	if err := cmp.Or(describe(), writeJSON(filepath.Join(dir, "pipeline.json"), n.servingSettings())); err != nil {
		return err
	}
	var scored int64
	if n.recipe.Family != trainer.Pretrain && n.recipe.ScorePapers > 0 && len(n.job.ValidFeed) > 0 {
		err := n.Phase("score", 0, func(*progress.Meter) (err error) { result.Scoring, scored, err = n.score(ctx); return err })
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil { // the weights are worth more than their scores
			n.Log.Warn("the model could not be scored, so its card has no scores", "cause", err)
		}
	}
	if err := os.WriteFile(filepath.Join(dir, "README.md"), n.card(result, scored), 0o666); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		err = cmp.Or(err, copyInto(t, store.File{Path: e.Name()}, dir))
	}
	if n.ownsData {
		for _, f := range n.shards.Files("rejects/") {
			err = cmp.Or(err, copyInto(t, f, n.shards.Dir))
		}
	}
	return err
}

func copyInto(t *store.Task, f store.File, dir string) error {
	from, err := os.Open(f.In(dir))
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := t.Create(f.Path)
	if err != nil {
		return err
	}
	to.Rows = f.Rows
	_, err = io.Copy(to, from)
	return err
}

func readJSON(path string, value any) error {
	content, err := os.ReadFile(path)
	return cmp.Or(err, json.Unmarshal(content, value))
}

func writeJSON(path string, value any) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(f)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return errors.Join(encoder.Encode(value), f.Close())
}

// servingSettings is pipeline.json.
func (n *neural) servingSettings() map[string]any {
	r := n.recipe
	s := map[string]any{
		"version": model.SettingsVersion, "family": trainer.Families[r.Family].Served, "max_input_tokens": r.MaxSource,
		"training": map[string]any{"recipe": r.Name, "base": n.bases[0].name},
	}
	if r.Family != trainer.Pretrain {
		s["normalise"] = r.Normalise
	}
	if r.Family != trainer.Pretrain && r.Family != trainer.Tagger {
		s["prompt"], s["separator"], s["max_output_tokens"] = r.Prompt, example.Separator, r.MaxTarget
	}
	return s
}

var tokenizerClasses = map[string]string{
	"tokenizer.json": "PreTrainedTokenizerFast", "vocab.txt": "BertTokenizer", "vocab.json": "RobertaTokenizer",
}

// nameTokenizer tells transformers how to read the tokenizer. Left to itself it
// goes by the model's type, and would rebuild SciBART's as BART's.
func (n *neural) nameTokenizer() error {
	dir, t, marks := n.job.Export, n.shards.Tokenizer, n.shards.Marks
	var class string
	for _, file := range t.Files() {
		class = cmp.Or(class, tokenizerClasses[filepath.Base(file)])
	}
	if class == "" {
		return nil
	}
	path, config := filepath.Join(dir, "tokenizer_config.json"), map[string]any{}
	if err := readJSON(path, &config); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	config["tokenizer_class"], config["model_max_length"] = class, n.recipe.MaxSource
	named := map[string]int32{"pad_token": marks.Pad, "eos_token": marks.End[len(marks.End)-1], "mask_token": marks.Mask}
	if len(marks.Start) > 0 {
		named["bos_token"] = marks.Start[0]
	}
	for key, id := range named {
		if id >= 0 {
			config[key] = t.Decode([]int32{id}, false)
		}
	}
	return writeJSON(path, config)
}

// score serves the model in Go, on the first validation papers.
func (n *neural) score(ctx context.Context) (scoring metrics.Scoring, papers int64, err error) {
	o := nightly.Options{Options: n.o.Options, Language: "any", Protocol: score.Paper}
	o.Inputs, o.Fields, o.Limit = nil, nil, n.recipe.ScorePapers
	o.Output, o.Console = filepath.Join(n.work("run"), "scores"), progress.New(io.Discard, true)
	o.Model, o.Generator.Runtime = n.job.Export, n.o.Runtime
	for _, f := range n.shards.Files("documents/split=valid/") {
		o.Inputs = append(o.Inputs, f.In(n.pinned()))
	}
	result, err := jobs.Keyphrase(nightly.WithOptions(ctx, o), jobs.KeyphraseOptions{})
	if err != nil {
		return scoring, 0, err
	}
	result.Models = nil // its name there was that of a work folder
	return result.Scoring, result.Records.Kept, nil
}
