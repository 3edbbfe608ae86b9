package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"slices"
	"strings"

	"paperpipe/internal/model/copier"
	"paperpipe/internal/model/decode"
	"paperpipe/internal/model/network"
	"paperpipe/internal/model/ort"
	"paperpipe/internal/model/ortlib"
	"paperpipe/internal/model/prompt"
)

// MaxBatch bounds Options.Batch.
const MaxBatch = 512

// Options says how to run a model. The zero value of each field is its default.
type Options struct {
	Threads         int          // default: one for each core
	Precision       string       // "fp32"; on the CPU also "int8", and on a GPU "fp16"
	Device          string       // "cpu" or "cuda"
	Batch           int          `json:",omitempty"` // the most papers at once; it has no effect on the results
	Prompt          string       // a template with {title} and {abstract}; default: the model's own
	MaxOutputTokens int          // default: the model's own
	ExclusionWindow *int         `json:",omitempty"` // ExHiRD's; default: the model's own
	Runtime         string       // the ONNX Runtime library; default: PIPELINE_ONNXRUNTIME, else installed on first use
	Log             *slog.Logger // default: silence
	// NameOnly checks and names the model but does not load it, so it needs no device. The model cannot be run.
	NameOnly bool `json:"-"`

	// Tests run a GPU's graphs and loops on the CPU, and both kinds of int8 on one machine.
	resident bool
	own      *bool
	fault    func(rows int) error // see decode.Options
}

// Validate reports wrong usage, without touching any file.
func (o Options) Validate() error {
	errs := []error{
		checkChoice("--precision", o.Precision, "fp32", "int8", "fp16"),
		checkChoice("--device", o.Device, "cpu", "cuda"),
		checkLength("--max-output-tokens", o.MaxOutputTokens),
	}
	switch cuda := o.Device == string(ort.CUDA); {
	case o.Precision == string(network.Int8) && cuda:
		errs = append(errs, errors.New("--precision int8 is for the CPU; with --device cuda use fp16"))
	case o.Precision == string(network.FP16) && !cuda && !o.resident:
		errs = append(errs, errors.New("--precision fp16 is for --device cuda; on the CPU use int8"))
	}
	if o.Batch < 0 || o.Batch > MaxBatch {
		errs = append(errs, fmt.Errorf("--batch is %d; it must be from 1 to %d", o.Batch, MaxBatch))
	}
	if o.Threads < 0 {
		errs = append(errs, fmt.Errorf("the number of threads is %d; it cannot be negative", o.Threads))
	}
	if w := o.ExclusionWindow; w != nil && (*w < 0 || *w > copier.MaxPhrases) {
		errs = append(errs, fmt.Errorf("--exclusion-window is %d; it must be from 0 to %d", *w, copier.MaxPhrases))
	}
	if o.Prompt != "" {
		if err := prompt.Check(o.Prompt); err != nil {
			errs = append(errs, fmt.Errorf("--prompt: %w", err))
		}
	}
	return errors.Join(errs...)
}

func checkChoice(flag, value string, choices ...string) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return fmt.Errorf("%s %q is unknown; use one of %s", flag, value, strings.Join(choices, ", "))
}

// checkLength checks a limit in tokens, for which 0 means the default.
func checkLength(name string, tokens int) error {
	if tokens < 0 || tokens > network.MaxTokens {
		return fmt.Errorf("%s is %d; it must be from 1 to %d", name, tokens, network.MaxTokens)
	}
	return nil
}

func (o Options) withDefaults() Options {
	o.Threads = cmp.Or(o.Threads, runtime.GOMAXPROCS(0))
	o.Precision = cmp.Or(o.Precision, "fp32")
	o.Device = cmp.Or(o.Device, string(ort.CPU))
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	return o
}

func (o Options) target() *network.Target {
	t := &network.Target{Precision: network.Precision(o.Precision), Resident: o.resident || o.Device == string(ort.CUDA)}
	t.Own = t.Precision == network.Int8 && *cmp.Or(o.own, new(ort.CanRunOwn()))
	return t
}

func (o Options) decoding() decode.Options {
	return decode.Options{Device: ort.Device(o.Device), Threads: o.Threads, Batch: o.Batch, Log: o.Log, Fault: o.fault}
}

// checkDevice returns an error if this machine lacks the device. It is quick, and downloads nothing.
func (o Options) checkDevice() error {
	if o.Device == string(ort.CUDA) && !o.NameOnly {
		_, err := ort.FindGPU()
		return err
	}
	return nil
}

// Library returns the path of an ONNX Runtime for the device, which it installs if need be.
func (o Options) Library(ctx context.Context) (string, error) {
	if o.Device == string(ort.CUDA) {
		if err := ort.Available(); err != nil {
			return "", err
		}
		gpu, _ := ort.FindGPU() // setup may run on a machine that has none
		return ortlib.EnsureCUDA(ctx, o.Runtime, gpu, ort.LoadLibrary, o.Log)
	}
	return ortlib.Ensure(ctx, o.Runtime, o.Log)
}
