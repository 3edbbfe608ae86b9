// Package trainer holds the PyTorch trainer and its recipes, and runs the one with the other.
package trainer

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"paperpipe/internal/model/copier"
	"paperpipe/internal/model/prompt"
	"paperpipe/train/internal/feed"
)

// Recipe is every setting of a training. docs/training.md explains them.
type Recipe struct {
	Name   string `yaml:"-" json:"-"`
	About  string `yaml:"about" json:"-"`
	Family string `yaml:"family" json:"family"`

	Base        string `yaml:"base" json:"base"`
	DecoderBase string `yaml:"decoder_base" json:"decoder_base"`
	Tokenizer   string `yaml:"tokenizer" json:"tokenizer"`
	Random      string `yaml:"random" json:"random"`

	Architecture  string `yaml:"architecture" json:"architecture"`
	EncoderLayers int    `yaml:"encoder_layers" json:"encoder_layers"`
	DecoderLayers int    `yaml:"decoder_layers" json:"decoder_layers"`
	Width         int    `yaml:"width" json:"width"`
	Heads         int    `yaml:"heads" json:"heads"`
	FeedForward   int    `yaml:"feed_forward" json:"feed_forward"`
	Positions     int    `yaml:"positions" json:"positions"`

	CRF        bool `yaml:"crf" json:"crf"`
	Freeze     bool `yaml:"freeze" json:"freeze"`
	TuneCutoff bool `yaml:"tune_cutoff" json:"tune_cutoff"`

	// These are Copy's alone; see Unused.
	VocabWords      int     `yaml:"vocab_words" json:"vocab_words"`
	Embedding       int     `yaml:"embedding" json:"embedding"`
	MaxPhrases      int     `yaml:"max_phrases" json:"max_phrases"`
	MaxPhraseWords  int     `yaml:"max_phrase_words" json:"max_phrase_words"`
	ExclusionWindow int     `yaml:"exclusion_window" json:"exclusion_window"`
	AssignSteps     int     `yaml:"assign_steps" json:"assign_steps"`
	NullPresent     float64 `yaml:"null_present" json:"null_present"`
	NullAbsent      float64 `yaml:"null_absent" json:"null_absent"`

	Prompt      string  `yaml:"prompt" json:"prompt"`
	Normalise   string  `yaml:"normalise" json:"normalise"`
	MaxSource   int     `yaml:"max_source_tokens" json:"max_source_tokens"`
	MaxTarget   int     `yaml:"max_target_tokens" json:"max_target_tokens"`
	MaskRatio   float64 `yaml:"mask_ratio" json:"mask_ratio"`
	SpanMean    float64 `yaml:"span_mean" json:"span_mean"`
	RandomShare float64 `yaml:"random_share" json:"random_share"`

	Batch      int   `yaml:"batch" json:"batch"`
	MicroBatch int   `yaml:"micro_batch" json:"micro_batch"`
	Epochs     int64 `yaml:"epochs" json:"epochs"`
	Steps      int64 `yaml:"steps" json:"steps"`

	Dropout        float64 `yaml:"dropout" json:"dropout"`
	LabelSmoothing float64 `yaml:"label_smoothing" json:"label_smoothing"`
	LearningRate   float64 `yaml:"learning_rate" json:"learning_rate"`
	WarmupSteps    int64   `yaml:"warmup_steps" json:"warmup_steps"`
	Schedule       string  `yaml:"schedule" json:"schedule"`
	Power          float64 `yaml:"power" json:"power"`
	WeightDecay    float64 `yaml:"weight_decay" json:"weight_decay"`
	Beta1          float64 `yaml:"beta1" json:"beta1"`
	Beta2          float64 `yaml:"beta2" json:"beta2"`
	Epsilon        float64 `yaml:"epsilon" json:"epsilon"`
	ClipNorm       float64 `yaml:"clip_norm" json:"clip_norm"`
	Precision      string  `yaml:"precision" json:"precision"`
	Compile        string  `yaml:"compile" json:"compile"`

	EvalSteps         int64   `yaml:"eval_steps" json:"eval_steps"`
	ValidRows         int64   `yaml:"valid_rows" json:"valid_rows"`
	Patience          int     `yaml:"patience" json:"patience"`
	CheckpointMinutes float64 `yaml:"checkpoint_minutes" json:"checkpoint_minutes"`
	ScorePapers       int64   `yaml:"score_papers" json:"score_papers"`
}

// Incidental lists the settings that may change as a training resumes, since they do not change what is learned.
var Incidental = []string{"micro_batch", "compile", "checkpoint_minutes", "score_papers"}

// The families of recipes.
const (
	Pretrain  = "pretrain"
	Seq2Seq   = "seq2seq"
	Bert2Bert = "bert2bert"
	Masked    = "masked"
	Tagger    = "tagger"
	Copy      = "copy"
)

// Family is what follows from a recipe's family.
type Family struct {
	Objective feed.Objective
	Served    string   // the family in pipeline.json
	Bases     []string // the model_type that a base may have
}

var encoders = []string{"bert", "roberta", "unilm"}

// Families lists them by name.
var Families = map[string]Family{
	Pretrain:  {feed.Infill, Seq2Seq, []string{"bart"}},
	Seq2Seq:   {feed.Seq2Seq, Seq2Seq, []string{"bart", "t5"}},
	Bert2Bert: {feed.Seq2Seq, Seq2Seq, encoders},
	Masked:    {feed.Masked, Masked, encoders},
	Tagger:    {feed.Tagging, Tagger, append([]string{"bart", "t5", "encoder-decoder"}, encoders...)},
	Copy:      {feed.Copy, Copy, copier.Architectures},
}

// Feed returns the options of the recipe's training feed, for one rank.
func (r *Recipe) Feed() feed.Options {
	return feed.Options{
		Split: "train", Objective: cmp.Or(copyObjectives[r.Architecture], Families[r.Family].Objective), Batch: r.Batch, MicroBatch: r.MicroBatch, Ranks: 1,
		MaxSource: r.MaxSource, MaxTarget: r.MaxTarget, MaxPhrases: r.MaxPhrases, MaxPhraseWords: r.MaxPhraseWords,
		Noise: feed.Noise{MaskRatio: r.MaskRatio, SpanMean: r.SpanMean, RandomShare: r.RandomShare},
	}
}

func oneOf(name, value string, choices ...string) error {
	if !slices.Contains(choices, value) {
		return fmt.Errorf("%s is %.40q; it must be one of %s", name, value, strings.Join(choices, ", "))
	}
	return nil
}

func within[T int | int64 | float64](name string, value, least, most T) error {
	if value < least || value > most || math.IsNaN(float64(value)) {
		return fmt.Errorf("%s is %v; it must be from %v to %v", name, value, least, most)
	}
	return nil
}

func unless(holds bool, problem string) error {
	if !holds {
		return errors.New(problem)
	}
	return nil
}

// MaxTokens is the longest source or target that Go serves.
const MaxTokens = 4096

func (r *Recipe) validate() error {
	const many = math.MaxInt32
	if err := oneOf("family", r.Family, Pretrain, Seq2Seq, Bert2Bert, Masked, Tagger, Copy); err != nil {
		return err
	}
	architectures, random, decoder := []string{"bert", "roberta"}, []string{"none", "all"}, 1
	switch r.Family {
	case Pretrain, Seq2Seq, Copy:
		architectures = Families[r.Family].Bases
	case Bert2Bert:
		random = append(random, "encoder", "decoder")
	default:
		decoder = 0
	}
	if err := prompt.Check(r.Prompt); err != nil {
		return fmt.Errorf("prompt: %w", err)
	}
	return cmp.Or(
		oneOf("architecture", r.Architecture, architectures...),
		oneOf("random", r.Random, random...),
		oneOf("normalise", r.Normalise, "auto", "kp20k", "kptimes", "none"),
		oneOf("schedule", r.Schedule, "linear", "polynomial", "constant", "halving"),
		oneOf("precision", r.Precision, "auto", "fp32", "bf16"),
		oneOf("compile", r.Compile, "auto", "always", "never"),
		unless(r.Base != "" || r.Random == "all", "it starts from a trained model; give that as --base"),
		unless(r.Family == Tagger || !r.CRF && !r.Freeze && !r.TuneCutoff, "crf, freeze and tune_cutoff are for taggers"),
		unless(r.Family == Bert2Bert || r.DecoderBase == "", "decoder_base is for BERT2BERT"),
		within("encoder_layers", r.EncoderLayers, 1, 256), within("decoder_layers", r.DecoderLayers, decoder, 256),
		within("width", r.Width, 8, 1<<15), within("heads", r.Heads, 1, r.Width),
		unless(r.Width%max(1, r.Heads) == 0, "width must be a multiple of heads"),
		within("feed_forward", r.FeedForward, 8, 1<<17), within("positions", r.Positions, 8, MaxTokens),
		within("max_source_tokens", r.MaxSource, 8, MaxTokens), within("max_target_tokens", r.MaxTarget, 4, MaxTokens),
		within("batch", r.Batch, 1, 1<<16), within("micro_batch", r.MicroBatch, 0, 1<<16),
		within("epochs", r.Epochs, 0, 1<<20), within("steps", r.Steps, 0, many),
		unless(r.Steps+r.Epochs > 0, "steps or epochs must be above 0"),
		within("dropout", r.Dropout, 0, 0.9), within("label_smoothing", r.LabelSmoothing, 0, 1),
		within("learning_rate", r.LearningRate, 0, math.MaxFloat32), within("warmup_steps", r.WarmupSteps, 0, many),
		within("power", r.Power, 0, 100), within("weight_decay", r.WeightDecay, 0, 100),
		within("beta1", r.Beta1, 0, 0.999999), within("beta2", r.Beta2, 0, 0.999999), within("epsilon", r.Epsilon, 1e-30, 1),
		within("clip_norm", r.ClipNorm, 0, math.MaxFloat32),
		within("eval_steps", r.EvalSteps, 0, many), within("valid_rows", r.ValidRows, 0, many), within("patience", r.Patience, 0, many),
		within("checkpoint_minutes", r.CheckpointMinutes, 0, many), within("score_papers", r.ScorePapers, 0, many),
		r.validateCopy(), r.Feed().Validate(),
	)
}
