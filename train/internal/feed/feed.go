// Package feed turns the shards of prep or examples into ready training batches.
//
//	once:      shards -> checked, (shuffled and packed) -> an index of rows
//	each step: seed, step -> rows -> noise -> padded micro-batches -> Arrow IPC
//
// A step is a pure function of the shards, the options and its number. Its
// micro-batches are cut before they are dealt to the ranks, so every number of
// ranks trains on the same global batch, and a run resumes at any step at once.
package feed

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"paperpipe/internal/model/copier"
)

// Objective says what a batch teaches.
type Objective string

const (
	Infill  Objective = "infill"  // restore hidden spans, as BART's pre-training does
	Seq2Seq Objective = "seq2seq" // write the target, with an encoder and a decoder
	Tagging Objective = "tagging" // tag each word
	Masked  Objective = "masked"  // write the target, with one encoder and UniLM's masks

	// These are for shards of whole words, which a model may copy from its source.
	Copy      Objective = "copy"      // write the phrases as one sequence
	Hierarchy Objective = "hierarchy" // write one phrase after another, each from a new start
	Set       Objective = "set"       // write each phrase in a slot of its own
)

// Objectives lists them all.
var Objectives = []Objective{Infill, Seq2Seq, Tagging, Masked, Copy, Hierarchy, Set}

// Options are the feed's settings; see the flags of the same names.
type Options struct {
	Input      string
	Split      string
	Objective  Objective // default: Infill for prep's shards, and Seq2Seq or Copy for examples
	Seed       uint64
	Limit      int64
	Batch      int
	MicroBatch int // default: an equal share for each rank
	Rank       int
	Ranks      int

	MaxSource    int
	MaxTarget    int
	DecoderStart *int // default: the tokenizer's habit; see Marks
	Noise        Noise

	MaxPhrases     int // for Hierarchy and Set
	MaxPhraseWords int

	// Recheck verifies the shards even if the index stands, and so has no need of them.
	Recheck bool

	Cache  string
	Memory int64
	Log    *slog.Logger
}

// Noise holds the rates of Infill and of Masked.
type Noise struct {
	MaskRatio   float64 // the share of tokens hidden
	SpanMean    float64 // of Infill's spans
	RandomShare float64 // of spans (Infill) or of all target tokens (Masked) that become a random token
}

// PaperNoise returns the paper's rates for an objective.
func PaperNoise(o Objective) Noise {
	if o == Masked {
		return Noise{MaskRatio: 0.8, SpanMean: 3.5, RandomShare: 0.1}
	}
	return Noise{MaskRatio: 0.3, SpanMean: 3.5, RandomShare: 0.1}
}

// MaxSpanMean bounds the mean length of a span.
const MaxSpanMean = 100

// Validate reports wrong usage, without touching any file.
func (o Options) Validate() error {
	n := o.Noise
	switch {
	case !slices.Contains(Objectives, o.Objective):
		return fmt.Errorf("the objective %q is none of %v", o.Objective, Objectives)
	case o.Rank < 0 || o.Rank >= o.Ranks:
		return fmt.Errorf("rank %d is not one of %d ranks, which count from 0", o.Rank, o.Ranks)
	case o.Batch < o.Ranks:
		return fmt.Errorf("a batch of %d rows cannot be shared by %d ranks", o.Batch, o.Ranks)
	case !(n.MaskRatio >= 0 && n.MaskRatio <= 1 && n.RandomShare >= 0 && n.RandomShare <= 1):
		return errors.New("the mask ratio and the random share must be from 0 to 1")
	case o.Objective == Infill && n.MaskRatio > 0.9:
		return errors.New("infilling can hide at most 0.9 of the tokens")
	case o.Objective == Masked && n.MaskRatio+n.RandomShare > 1+1e-9:
		return errors.New("the mask ratio and the random share add up to more than 1")
	case (o.Objective == Hierarchy || o.Objective == Set) && (min(o.MaxPhrases, o.MaxPhraseWords) < 1 || max(o.MaxPhrases, o.MaxPhraseWords) > copier.MaxPhrases):
		return fmt.Errorf("the most phrases, and the most words in one, must be from 1 to %d", copier.MaxPhrases)
	case o.Objective == Set && o.MaxPhrases%2 != 0:
		return errors.New("the most phrases must be even, since half are present and half absent")
	case !(n.SpanMean >= 1 && n.SpanMean <= MaxSpanMean):
		return fmt.Errorf("the mean span must be from 1 to %d tokens", MaxSpanMean)
	}
	return nil
}

// Feed serves one goroutine at a time.
type Feed struct {
	Options
	marks Marks
	rows  *index
	order order
	maker maker
}

// Open prepares the index of a split, unless the cache has it.
func Open(ctx context.Context, shards *Shards, o Options) (*Feed, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	f := &Feed{Options: o, marks: shards.Marks}
	if o.DecoderStart != nil {
		f.marks.DecoderStart = int32(*o.DecoderStart)
	}
	if err := shards.Suit(o); err != nil {
		return nil, err
	}
	var err error
	if f.rows, err = openIndex(ctx, shards, o); err != nil {
		return nil, err
	}
	count := f.rows.count
	if o.Limit > 0 {
		count = min(count, o.Limit)
	}
	f.order = order{seed: o.Seed, count: count, batch: int64(o.Batch)}
	if o.Objective != Infill { // packed rows are all about as long
		f.order.length = f.rows.length
	}
	if f.MicroBatch = o.Batch / o.Ranks; o.MicroBatch > 0 {
		f.MicroBatch = min(f.MicroBatch, o.MicroBatch)
	}
	f.maker = newMaker(f.marks, o)
	return f, nil
}

// Close releases the index.
func (f *Feed) Close() error { return f.rows.close() }

// Rows returns the number in an epoch.
func (f *Feed) Rows() int64 { return f.order.count }

// StepsPerEpoch returns the number of batches in an epoch, of which one may be short.
func (f *Feed) StepsPerEpoch() int64 { return f.order.steps() }

// Step calls emit with this rank's micro-batches of a step, of which there is
// at least one. A batch is valid until emit returns.
func (f *Feed) Step(step int64, emit func(*Batch) error) error {
	rows, err := f.order.rows(step)
	if err != nil {
		return err
	}
	epoch, parts := step/f.order.steps(), (len(rows)+f.MicroBatch-1)/f.MicroBatch
	for part := f.Rank; part == f.Rank || part < parts; part += f.Ranks {
		b := f.maker.start(step, part, part+f.Ranks >= parts)
		if part >= parts {
			// A short batch has left this rank nothing, but the others will wait for its gradients.
			f.maker.filler()
		} else {
			for _, row := range rows[part*f.MicroBatch : min(len(rows), (part+1)*f.MicroBatch)] {
				first, second, err := f.rows.read(row)
				if err != nil {
					return err
				}
				f.maker.add(epoch, row, first, second)
			}
		}
		if err := emit(b.pad()); err != nil {
			return err
		}
	}
	return nil
}
