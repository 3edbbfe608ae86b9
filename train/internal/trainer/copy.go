package trainer

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"paperpipe/internal/model/copier"
	"paperpipe/internal/model/words"
	"paperpipe/train/internal/feed"
)

// copyObjectives has those architectures that do not write one plain sequence.
var copyObjectives = map[string]feed.Objective{copier.ExHiRD: feed.Hierarchy, copier.SetTrans: feed.Set}

// copySettings gives the architectures that have a use for each of the Copy family's own settings.
var copySettings = map[string][]string{
	"vocab_words": copier.Architectures, "embedding": copier.Architectures,
	"max_phrases": {copier.ExHiRD, copier.SetTrans}, "max_phrase_words": {copier.ExHiRD, copier.SetTrans},
	"exclusion_window": {copier.ExHiRD},
	"assign_steps":     {copier.SetTrans}, "null_present": {copier.SetTrans}, "null_absent": {copier.SetTrans},
}

// Unused lists the settings that only other architectures have. They are zero, and
// are left out wherever a recipe is recorded, so that older records still match.
func (r Recipe) Unused() (keys []string) {
	for key, users := range copySettings {
		if !slices.Contains(users, r.Architecture) {
			keys = append(keys, key)
		}
	}
	return keys
}

// MarshalYAML leaves out what is Unused.
func (r Recipe) MarshalYAML() (any, error) {
	type plain Recipe
	var all yaml.Node
	err := all.Encode(plain(r))
	used, unused := yaml.Node{Kind: yaml.MappingNode}, r.Unused()
	for pair := range slices.Chunk(all.Content, 2) {
		if !slices.Contains(unused, pair[0].Value) {
			used.Content = append(used.Content, pair...)
		}
	}
	return &used, err
}

func (r *Recipe) validateCopy() error {
	unused := r.Unused()
	for field, value := range reflect.ValueOf(r).Elem().Fields() {
		if key := field.Tag.Get("yaml"); slices.Contains(unused, key) && !value.IsZero() {
			return fmt.Errorf("%s is for the recipes %v", key, copySettings[key])
		}
	}
	if r.Family != Copy {
		return nil
	}
	err := cmp.Or(
		r.shape().Validate(), within("vocab_words", r.VocabWords, 1, words.MaxWords),
		unless(r.LabelSmoothing == 0, "label_smoothing is not for a generator that copies"),
	)
	if r.Architecture == copier.SetTrans {
		err = cmp.Or(err, within("assign_steps", r.AssignSteps, 1, r.MaxPhraseWords+1),
			within("null_present", r.NullPresent, 0, 100), within("null_absent", r.NullAbsent, 0, 100))
	}
	return err
}

func (r *Recipe) shape() copier.Config {
	return copier.Config{
		Version: copier.Version, Architecture: r.Architecture, Embedding: r.Embedding, Width: r.Width,
		EncoderLayers: r.EncoderLayers, DecoderLayers: r.DecoderLayers, Heads: r.Heads, FeedForward: r.FeedForward,
		MaxPhrases: r.MaxPhrases, MaxPhraseWords: r.MaxPhraseWords, ExclusionWindow: r.ExclusionWindow,
	}
}

// CopyConfig returns the config.json of the Copy model that the recipe trains on a vocabulary.
func (r *Recipe) CopyConfig(v *words.Vocabulary) copier.Config {
	c := r.shape()
	c.Vocab, c.Words = v.Size(), v.Digest()
	return c
}

// TakeShape gives a Copy recipe the sizes in its base's config.json.
func (r *Recipe) TakeShape(config []byte) error {
	c, err := copier.ParseConfig(config)
	if err != nil {
		return err
	}
	if c.Architecture != r.Architecture {
		return fmt.Errorf("it is a %s model, and recipe %s trains %s", c.Architecture, r.Name, r.Architecture)
	}
	r.Embedding, r.Width, r.Heads, r.FeedForward = c.Embedding, c.Width, c.Heads, c.FeedForward
	r.EncoderLayers, r.DecoderLayers = c.EncoderLayers, c.DecoderLayers
	if c.Architecture == copier.SetTrans {
		r.MaxPhrases = c.MaxPhrases
	}
	return nil
}
