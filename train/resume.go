package train

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"paperpipe/internal/model/copier"
	"paperpipe/internal/model/words"
	"paperpipe/internal/run"
	"paperpipe/internal/storage/store"
	"paperpipe/train/internal/example"
	"paperpipe/train/internal/feed"
	"paperpipe/train/internal/trainer"
)

// free lists the settings that a run may change as it resumes. The tokenizer counts through the shards.
var free = append([]string{"tokenizer"}, trainer.Incidental...)

// fixed lists those that not even --force-resume may change.
var fixed = strings.Fields(`recipe family base decoder_base vocabulary random crf freeze
	architecture encoder_layers decoder_layers width heads feed_forward positions embedding`)

// started is the record, beside the checkpoints, of what they were made with.
type started struct {
	FormatVersion int            `json:"format_version"`
	Settings      map[string]any `json:"settings"`
}

// identify gathers all that the weights depend on, and holds the folder's earlier work to it.
func (n *neural) identify(context.Context) error {
	r := *n.recipe
	if n.shards.Labelled() {
		made, err := example.SettingsIn(n.shards.Manifest.Settings)
		if err != nil {
			return fmt.Errorf("%s: %w", n.shards.Dir, err)
		}
		if made.Prompt != r.Prompt && r.Family != trainer.Tagger || !slices.Contains([]string{"auto", made.Normalise}, r.Normalise) {
			n.Log.Warn("the shards' prompt and normaliser stand in place of the recipe's", "prompt", made.Prompt, "normalise", made.Normalise)
		}
		if v := n.shards.Words; v != nil && !n.ownsData && v.Size()-int(words.First) > r.VocabWords {
			n.Log.Warn("the shards' vocabulary stands, though it is larger than vocab_words", "words", v.Size()-int(words.First))
		}
		if r.Family == trainer.Copy && made.MaxTarget < r.MaxTarget {
			n.Log.Warn("the shards may lack a paper's last phrases; make them with the recipe's limit to avoid that", "max_target_tokens", r.MaxTarget)
		}
		if r.Family != trainer.Tagger && r.Family != trainer.Copy && made.MaxTarget > r.MaxTarget {
			n.Log.Warn("longer targets will be cut inside a phrase; make the shards with the recipe's limit to avoid that", "max_target_tokens", r.MaxTarget)
		}
		r.Prompt, r.Normalise = made.Prompt, made.Normalise
		r.MaxSource, r.MaxTarget = min(r.MaxSource, made.MaxSource), min(r.MaxTarget, made.MaxTarget)
	}
	n.recipe = &r
	n.settings = plain(r)
	maps.DeleteFunc(n.settings, func(key string, _ any) bool { return slices.Contains(free, key) || slices.Contains(r.Unused(), key) })
	maps.Copy(n.settings, plain(map[string]any{
		"recipe": r.Name, "seed": fmt.Sprint(n.Seed), "limit": n.Limit, "feed_version": feed.Version,
		"base": n.bases[0].digest, "decoder_base": n.bases[1].digest,
		"shards":     store.Fingerprint([]any{n.shards.Split("train"), n.shards.Split("valid")}),
		"vocabulary": store.Fingerprint(n.shards.Files(feed.TokenizerDir + "/")),
	}))
	if n.o.Restart {
		return n.start(true)
	}
	var before started
	content, err := os.ReadFile(n.work("checkpoints", "settings.json"))
	if err == nil && json.Unmarshal(content, &before) != nil {
		err = fmt.Errorf("%s is damaged; start over with --restart", n.work("checkpoints", "settings.json"))
	}
	_, noCheckpoint := os.Stat(n.work("checkpoints", "last.pt"))
	switch published := n.Store.Manifest(); {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case before.FormatVersion > trainer.CheckpointVersion:
		return store.TooNew("the checkpoint", before.FormatVersion, trainer.CheckpointVersion)
	case noCheckpoint == nil:
		network := maps.Clone(n.settings)
		maps.DeleteFunc(network, func(key string, _ any) bool {
			codes := key == "max_phrases" && r.Architecture == copier.SetTrans
			return !slices.Contains(fixed, key) && !codes
		})
		if changed := differences(before.Settings, network); changed != "" {
			return run.Usagef("the checkpoint in %s is of another network (%s); choose another --output, or add --restart to discard it", n.Output, changed)
		}
		changed := differences(before.Settings, n.settings)
		if n.forced = changed != ""; n.forced && !n.o.ForceResume {
			return run.Usagef("the checkpoint in %s was made with other settings (%s); change them back, choose another --output, "+
				"or add --restart to discard it or --force-resume to go on from it", n.Output, changed)
		}
		return nil
	case len(published.Files) > 0:
		if changed := differences(published.Settings, n.settings); changed != "" {
			return run.Usagef("%s holds a model trained with other settings (%s); choose another --output, or add --restart to replace it", n.Output, changed)
		}
	}
	return n.start(false)
}

// start records the settings of the checkpoints to come.
func (n *neural) start(afresh bool) error {
	dir := n.work("checkpoints")
	if afresh {
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
	}
	content, err := json.Marshal(started{trainer.CheckpointVersion, n.settings})
	if err = cmp.Or(err, os.MkdirAll(dir, 0o777)); err != nil {
		return err
	}
	f, err := os.Create(n.work("checkpoints", "settings.partial"))
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), n.work("checkpoints", "settings.json"))
}

// plain returns settings as they will be after a trip through JSON.
func plain(settings any) (m map[string]any) {
	content, _ := json.Marshal(settings)
	_ = json.Unmarshal(content, &m)
	return m
}

// differences words them, or returns "". A setting that a later release added is no difference.
func differences(before, now map[string]any) string {
	if before["recipe"] != now["recipe"] {
		return fmt.Sprintf("recipe was %v", before["recipe"])
	}
	var changed []string
	for _, key := range slices.Sorted(maps.Keys(now)) {
		switch was, known := before[key]; {
		case !known || was == now[key]:
		case key == "shards" || key == "vocabulary" || strings.HasSuffix(key, "base"):
			changed = append(changed, "the "+key+" changed")
		default:
			changed = append(changed, fmt.Sprintf("%s was %v", key, was))
		}
	}
	return strings.Join(changed, ", ")
}
