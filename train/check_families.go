package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"paperpipe/internal/model"
	"paperpipe/internal/model/copier"
	"paperpipe/internal/phrase"
	"paperpipe/paper"
	"paperpipe/train/internal/trainer"
)

// checkedRecipes have every family and architecture, each with the settings at which it learns soonest.
var checkedRecipes = []struct{ name, settings string }{
	{"scibart-pretrain", "steps=60 max_source_tokens=16"},
	{"bart", "steps=60"},
	{"t5", "steps=60 prompt={abstract}"},
	{"b2b-6+6", "steps=60"},
	{"roberta-g", "steps=220 label_smoothing=0"},
	{"tagger-roberta-crf", "steps=30"},
	{copier.CatSeq, "steps=120 embedding=24"},
	{copier.ExHiRD, "steps=160 embedding=24 max_phrases=4 max_phrase_words=3"},
	{copier.Transformer, "steps=40 embedding=24"},
	{copier.SetTrans, "steps=60 embedding=24 max_phrases=4 max_phrase_words=3"},
}

const smallNetwork = `width=32 heads=2 feed_forward=64 encoder_layers=1 decoder_layers=1 positions=128 max_source_tokens=64
	max_target_tokens=24 batch=16 micro_batch=16 epochs=0 eval_steps=1000 dropout=0 schedule=linear warmup_steps=5 learning_rate=1e-2 clip_norm=1`

func (c *checker) small(recipe, output, settings string) Options {
	return c.training(recipe, "easy", output, strings.Fields(smallNetwork+" "+settings)...)
}

func (c *checker) checkFamilies(ctx context.Context) {
	for _, r := range checkedRecipes {
		trained := c.check(ctx, "train "+r.name, func(ctx context.Context) (string, error) { return c.learns(ctx, r.name, r.settings) })
		if !trained || r.name == "scibart-pretrain" {
			continue
		}
		precisions := []string{"fp32", "int8"}
		if c.onGPU() && slices.Contains(copier.Architectures, r.name) {
			precisions = []string{"fp32"}
		} else if c.onGPU() {
			precisions = []string{"fp32", "fp16"}
		}
		for _, precision := range precisions {
			c.check(ctx, "serve "+r.name+" in "+precision, func(ctx context.Context) (string, error) { return c.serves(ctx, r.name, precision) })
		}
	}
	c.check(ctx, "resume bart", c.resumes)
}

// losses trains, to the end unless stopAt is above 0, and returns the loss of each step that it took.
func losses(ctx context.Context, o Options, stopAt int64) (losses []float64, device string, err error) {
	o.stopAt, o.watch = stopAt, func(_ trainer.Job, e trainer.Event) {
		switch e.Event {
		case "start":
			device = e.Device
		case "step":
			losses = append(losses, e.Loss)
		}
	}
	if _, err = Run(ctx, o); stopAt > 0 && errors.Is(err, trainer.ErrStopped) {
		err = nil
	}
	return losses, device, err
}

// difference returns the greatest relative one between the losses that both have.
func difference(got, want []float64) (most float64) {
	for i := range min(len(got), len(want)) {
		most = max(most, math.Abs(got[i]/want[i]-1))
	}
	return most
}

// tolerance allows for bf16 on a GPU, and for the order of sums on the CPU.
func (c *checker) tolerance() float64 {
	if c.onGPU() {
		return 0.03
	}
	return 0.001
}

// learns compares the first steps with those of the CPU in fp32, on other micro-batches.
func (c *checker) learns(ctx context.Context, recipe, settings string) (string, error) {
	got, device, err := losses(ctx, c.small(recipe, recipe, settings), 0)
	if err != nil {
		return "", err
	}
	reference := c.small(recipe, recipe+"-reference", settings+" precision=fp32 micro_batch=8")
	reference.Device = "cpu"
	want, _, err := losses(ctx, reference, 3)
	if err != nil {
		return "", fmt.Errorf("on the CPU: %w", err)
	}
	first, last, apart := got[0], got[len(got)-1], difference(got, want)
	found := fmt.Sprintf("%s: the loss goes from %.2f to %.2f, and starts within %.2f%% of the CPU's in fp32", device, first, last, 100*apart)
	if last > 0.6*first || apart > c.tolerance() {
		return "", errors.New(found)
	}
	return found, nil
}

func (c *checker) resumes(ctx context.Context) (string, error) {
	const settings = "steps=10 dropout=0.1"
	want, _, wantErr := losses(ctx, c.small("bart", "unbroken", settings), 0)
	before, _, beforeErr := losses(ctx, c.small("bart", "resumed", settings), 4)
	after, _, afterErr := losses(ctx, c.small("bart", "resumed", settings), 0)
	if err := errors.Join(wantErr, beforeErr, afterErr); err != nil {
		return "", err
	}
	apart := difference(slices.Concat(before, after), want)
	found := fmt.Sprintf("%d steps and then %d have losses within %.2g%% of an unbroken run's", len(before), len(after), 100*apart)
	if len(after) == 0 || len(before)+len(after) != len(want) || apart > c.tolerance() || apart > 0 && !c.onGPU() {
		return "", errors.New(found)
	}
	return found, nil
}

func generate(ctx context.Context, folder string, o model.Options, papers []paper.Paper) ([]model.Output, error) {
	g, err := model.Open(ctx, folder, o)
	if err != nil {
		return nil, err
	}
	outputs, err := g.Generate(ctx, papers)
	return outputs, errors.Join(err, g.Close())
}

// serves compares a batch on the device with one paper at a time on the CPU in fp32.
func (c *checker) serves(ctx context.Context, recipe, precision string) (string, error) {
	papers := unlabelled(easyPapers(24, 2))
	// The device comes first, since a process keeps the build of ONNX Runtime that it loads first.
	o := model.Options{Device: c.Device, Precision: precision, Threads: 1, Runtime: c.Runtime, Log: c.Console.Logger()}
	got, err := generate(ctx, c.path(recipe), o, papers)
	if err != nil {
		return "", err
	}
	o.Device, o.Precision, o.Batch = "cpu", "fp32", 1
	want, err := generate(ctx, c.path(recipe), o, papers)
	if err != nil {
		return "", fmt.Errorf("on the CPU: %w", err)
	}
	same := 0
	for i := range papers {
		if len(want[i].Phrases) > 0 && slices.EqualFunc(got[i].Phrases, want[i].Phrases, func(a, b phrase.Candidate) bool { return a.Text == b.Text }) {
			same++
		}
	}
	// Rounding can turn a close choice.
	least := map[bool]int{true: len(papers) - 1, false: len(papers) * 3 / 4}[precision == "fp32"]
	found := fmt.Sprintf("%d of %d papers get the phrases that the CPU gives in fp32", same, len(papers))
	if same < least {
		return "", errors.New(found)
	}
	return found, nil
}
