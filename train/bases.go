package train

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"paperpipe/internal/model"
	"paperpipe/internal/model/copier"
	"paperpipe/internal/run"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/tokenizer"
	"paperpipe/train/internal/trainer"
)

// base is a model to start from. The zero value is none.
type base struct {
	name    string // on the hub, or the folder's own; never a path
	folder  string
	digest  string
	weights bool // whether its weights are used, and not only its shape
	config  struct {
		ModelType    string `json:"model_type"`
		DecoderStart *int   `json:"decoder_start_token_id"`
	}
}

func (n *neural) fetchBases(ctx context.Context) error {
	r := n.recipe
	for i, half := range []struct{ name, random string }{{r.Base, "encoder"}, {r.DecoderBase, "decoder"}} {
		if half.name == "" {
			continue
		}
		b := &n.bases[i]
		b.name, b.weights = half.name, r.Random != "all" && r.Random != half.random
		if err := n.fetch(ctx, b); err != nil {
			return err
		}
	}
	return nil
}

func (n *neural) fetch(ctx context.Context, b *base) (err error) {
	given := b.name
	// An unfit model is refused before its weights are downloaded.
	if b.folder, err = model.FetchBase(ctx, given, false, n.Log); err != nil {
		return fmt.Errorf("the base %w", err)
	}
	if _, err := os.Stat(given); err == nil {
		b.name = filepath.Base(b.folder)
	}
	if b.folder == n.root {
		return run.Usagef("--output is the base itself; choose another folder")
	}
	config, err := os.ReadFile(filepath.Join(b.folder, "config.json"))
	if err = cmp.Or(err, json.Unmarshal(config, &b.config)); err != nil {
		return run.Usagef("the base %s has no sound config.json: %w", given, err)
	}
	kind, fit := cmp.Or(b.config.ModelType, "unilm"), trainer.Families[n.recipe.Family].Bases // UniLM's own configs name no type
	if !slices.Contains(fit, kind) {
		return run.Usagef("the base %s has model_type %.40q, and recipe %s takes %s", given, kind, n.recipe.Name, strings.Join(fit, ", "))
	}
	if n.recipe.Family == trainer.Copy {
		if err := n.recipe.TakeShape(config); err != nil {
			return run.Usagef("the base %s: %w", given, err)
		}
	}
	sums := []string{store.Fingerprint(config)}
	if b.weights {
		if b.folder, err = model.FetchBase(ctx, given, true, n.Log); err != nil {
			return fmt.Errorf("the base %w", err)
		}
		files := b.weightFiles()
		if len(files) == 0 {
			return run.Usagef("the base %s has neither model.safetensors nor pytorch_model.bin", given)
		}
		for _, path := range files {
			sum, err := n.Store.Digest(path)
			if sums = append(sums, sum); err != nil {
				return err
			}
		}
	}
	b.digest = store.Fingerprint(sums)
	b.folder, err = filepath.Abs(b.folder)
	return err
}

// weightFiles returns those that transformers will read.
func (b *base) weightFiles() (paths []string) {
	entries, _ := os.ReadDir(b.folder)
	for _, pattern := range []string{"model*.safetensors", "pytorch_model*.bin"} {
		for _, e := range entries {
			if match, _ := filepath.Match(pattern, e.Name()); match {
				paths = append(paths, filepath.Join(b.folder, e.Name()))
			}
		}
		if len(paths) > 0 {
			break
		}
	}
	return paths
}

var licenceLine = regexp.MustCompile(`(?s)^---\r?\n(?:[^\n]*\n)*?license:\s*(?:- )?["']?([\w.+-]+)`)

// licence returns what the front matter of the base's model card says, or "".
func (b *base) licence() string {
	card, _ := os.ReadFile(filepath.Join(b.folder, "README.md"))
	front, _, _ := strings.Cut(string(card), "\n---")
	if found := licenceLine.FindStringSubmatch(front); found != nil {
		return found[1]
	}
	return ""
}

// checkTokenizers refuses shards that a base's weights would read as nonsense.
func (n *neural) checkTokenizers(context.Context) error {
	if n.recipe.Family == trainer.Copy || n.shards.Words != nil {
		return n.checkWords()
	}
	for _, b := range n.bases {
		if b.folder == "" {
			continue
		}
		t, err := tokenizer.Load(b.folder)
		if err != nil {
			return fmt.Errorf("the base %s: %w", b.name, err)
		}
		if !sameTokenizer(t, n.shards.Tokenizer) {
			return run.Usagef("the shards were made with another tokenizer than that of %s; make them with `pipeline run %s --tokenizer` and that model",
				b.name, n.shards.Manifest.Job)
		}
	}
	return nil
}

// checkWords is checkTokenizers for a recipe or shards of whole words.
func (n *neural) checkWords() error {
	if err := n.shards.Suit(n.recipe.Feed()); err != nil {
		return run.UsageError{Err: err}
	}
	b := n.bases[0]
	if b.folder == "" {
		return nil
	}
	config, err := os.ReadFile(filepath.Join(b.folder, "config.json"))
	if err != nil {
		return err
	}
	if c, err := copier.ParseConfig(config); err != nil || c.Words != n.shards.Words.Digest() {
		return run.Usagef("the shards were made with other words than those of %s; make them with `pipeline run examples --tokenizer` and that model", b.name)
	}
	return nil
}

// sameTokenizer compares behaviour and not files, since one tokenizer comes in several forms.
func sameTokenizer(a, b *tokenizer.Tokenizer) bool {
	const probe = "Naïve Bayes, C++ and 802.11 in real-time  DNA [digit] ; keyphrases."
	same := a.Size() == b.Size() && slices.Equal(a.NewEncoder().Append(nil, probe), b.NewEncoder().Append(nil, probe))
	for id := int32(0); same && int(id) < a.Size(); id++ {
		same = a.Decode([]int32{id}, false) == b.Decode([]int32{id}, false)
	}
	return same
}
