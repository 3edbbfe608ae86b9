package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"paperpipe/internal/model"
	"paperpipe/train/internal/trainer"
)

// speedSize says how much is measured.
type speedSize struct {
	papers, words, vocabulary int
	network                   string
	pretrainSteps, tuneSteps  int64
	pretrainBatch             int
	precision                 string // of serving
	decoded, outputTokens     int
	peerBatches               []int
}

var (
	// The recipes have BART-base's shape.
	gpuSize = speedSize{
		papers: 16_000, words: 140, vocabulary: 30_000, network: "compile=always", pretrainSteps: 24, tuneSteps: 200, pretrainBatch: 256,
		precision: "fp16", decoded: 2048, outputTokens: 32, peerBatches: []int{64, 256, 512},
	}
	cpuSize = speedSize{
		papers: 200, words: 20, vocabulary: 400, pretrainSteps: 8, tuneSteps: 8, pretrainBatch: 8,
		network:   "width=64 heads=2 feed_forward=128 encoder_layers=1 decoder_layers=1 max_source_tokens=64 batch=8",
		precision: "fp32", decoded: 32, outputTokens: 8, peerBatches: []int{8, 32},
	}
)

// The least ratios to the peers that are expected of a GPU.
const (
	pretrainTarget = 0.9
	decodeTarget   = 3
)

func (c *checker) checkSpeed(ctx context.Context) {
	size := map[bool]speedSize{true: gpuSize, false: cpuSize}[c.onGPU()]
	papers := randomPapers(size.papers, size.words, size.vocabulary)
	// Each stops short of its end, which leaves its feed to the peer.
	training := func(recipe string, steps int64, settings string) Options {
		o := c.training(recipe, "random", recipe+"-speed", strings.Fields(fmt.Sprintf("steps=%d warmup_steps=0 %s %s", steps+2, settings, size.network))...)
		o.Workers, o.stopAt = runtime.GOMAXPROCS(0), steps
		return o
	}
	c.check(ctx, "speed of pre-training", func(ctx context.Context) (string, error) {
		if err := c.makeCorpus(ctx, "random", papers, size.vocabulary); err != nil {
			return "", err
		}
		return c.trainingSpeed(ctx, training("scibart-pretrain", size.pretrainSteps, fmt.Sprint("batch=", size.pretrainBatch)), pretrainTarget)
	})
	tuning := training("bart", size.tuneSteps, "eval_steps=1000")
	c.check(ctx, "speed of fine-tuning", func(ctx context.Context) (string, error) { return c.trainingSpeed(ctx, tuning, 0) })
	c.check(ctx, "speed of decoding", func(ctx context.Context) (string, error) {
		tuning.stopAt, tuning.Set = 0, append(tuning.Set, "compile=never")
		if _, err := Run(ctx, tuning); err != nil {
			return "", err
		}
		return c.decodingSpeed(ctx, tuning.Output, size, papers[:size.decoded])
	})
}

// peer has peers.py measure something.
func (c *checker) peer(ctx context.Context, task string, request any) (found map[string]float64, err error) {
	err = c.session.Do(ctx, task, request, func(e trainer.Event) {
		if e.Figures != nil {
			found = e.Figures
		}
	})
	return found, err
}

func (c *checker) ratio(ours, theirs, target float64) string {
	text := fmt.Sprintf("%.2f times", ours/theirs)
	if target == 0 || !c.onGPU() {
		return text
	}
	return fmt.Sprintf("%s (the target of %g is %s)", text, target, map[bool]string{true: "met", false: "missed"}[ours/theirs >= target])
}

// trainingSpeed leaves out the first quarter of the steps, in which code is compiled.
func (c *checker) trainingSpeed(ctx context.Context, o Options, target float64) (string, error) {
	var job trainer.Job
	var began time.Time
	var tokensBefore int64
	var rate float64
	o.watch = func(j trainer.Job, e trainer.Event) {
		if job = j; e.Event == "step" && e.Step <= o.stopAt/4 {
			began, tokensBefore = time.Now(), e.Tokens
		} else if e.Event == "step" {
			rate = float64(e.Tokens-tokensBefore) / time.Since(began).Seconds()
		}
	}
	if _, err := Run(ctx, o); !errors.Is(err, trainer.ErrStopped) {
		return "", cmp.Or(err, errors.New("the trainer did not stop when asked to"))
	}
	plain, err := c.peer(ctx, "plain_loop", job)
	if err != nil {
		return "", fmt.Errorf("%.0f input tokens a second, but the plain loop failed: %w", rate, err)
	}
	return fmt.Sprintf("%.0f input tokens a second, %s a plain PyTorch loop on ready tensors; %.0f%% of the measured peak of %.3g TFLOPS",
		rate, c.ratio(rate, plain["tokens"], target), 100*rate*plain["operations_per_token"]/plain["peak"], plain["peak"]/1e12), nil
}

func (c *checker) decodingSpeed(ctx context.Context, folder string, size speedSize, papers []labelledPaper) (string, error) {
	// Both sides write the same number of tokens, whatever the weights.
	var rules map[string]any
	path := filepath.Join(folder, "generation_config.json")
	if err := readJSON(path, &rules); err != nil {
		return "", err
	}
	rules["min_new_tokens"], rules["max_new_tokens"] = size.outputTokens, size.outputTokens
	if err := writeJSON(path, rules); err != nil {
		return "", err
	}
	g, err := model.Open(ctx, folder, model.Options{
		Device: c.Device, Precision: size.precision, Prompt: "{abstract}", MaxOutputTokens: size.outputTokens, Runtime: c.Runtime,
	})
	if err != nil {
		return "", err
	}
	_, warmErr := g.Generate(ctx, unlabelled(papers[:len(papers)/4]))
	began := time.Now()
	_, err = g.Generate(ctx, unlabelled(papers))
	rate := float64(len(papers)) / time.Since(began).Seconds()
	if err := errors.Join(warmErr, err, g.Close()); err != nil {
		return "", err
	}
	theirs, err := c.peer(ctx, "generate", map[string]any{"device": c.Device, "folder": folder, "papers": papers, "batches": size.peerBatches})
	if err != nil {
		return "", fmt.Errorf("%.0f papers a second, but transformers failed: %w", rate, err)
	}
	return fmt.Sprintf("%.0f papers a second in %s, %s transformers at its best batch of %.0f",
		rate, size.precision, c.ratio(rate, theirs["papers"], decodeTarget), theirs["batch"]), nil
}
