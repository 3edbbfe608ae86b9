package model

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"slices"
	"strings"

	"paperpipe/internal/copier"
	"paperpipe/internal/model/network"
	"paperpipe/internal/prompt"
)

// Options says how to run a model. The zero value of each field is its default.
type Options struct {
	Threads         int          // default: one for each core
	Precision       string       // "fp32"
	Device          string       // "cpu"
	Prompt          string       // a template with {title} and {abstract}; default: the model's own
	MaxOutputTokens int          // default: the model's own
	ExclusionWindow *int         `json:",omitempty"` // ExHiRD's; default: the model's own
	Runtime         string       // the ONNX Runtime library; default: PIPELINE_ONNXRUNTIME, else installed on first use
	Log             *slog.Logger // default: silence
}

// Validate reports wrong usage, without touching any file.
func (o Options) Validate() error {
	errs := []error{
		checkChoice("--precision", o.Precision, "fp32", "int8", "fp16"),
		checkChoice("--device", o.Device, "cpu", "cuda"),
		checkLength("--max-output-tokens", o.MaxOutputTokens),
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

// checkChoice accepts the one value that works, and tells a planned value from a mistyped one.
func checkChoice(flag, value, working string, planned ...string) error {
	switch {
	case value == "" || value == working:
		return nil
	case slices.Contains(planned, value):
		return fmt.Errorf("%s %s is not in this version; use %s", flag, value, working)
	}
	return fmt.Errorf("%s %q is unknown; use %s (%s: not in this version)", flag, value, working, strings.Join(planned, ", "))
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
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	return o
}
