package keyphrase

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"paperpipe/internal/extract"
	"paperpipe/internal/model"
	"paperpipe/internal/storage/vfs"
	"paperpipe/paper"
	"paperpipe/pipeline"
)

// Options choose a model and how it is run. Up to Threads they are the flags of
// `pipeline run keyphrase` with the same names. The zero value opens the built-in model.
type Options struct {
	Model       string // one of Names, a folder, or a hub's owner/name
	Select      string
	Encoder     string
	Frequencies *pipeline.Stream[paper.Batch] // repaired papers to count document frequencies in
	TopK        *int                          // nil leaves it to the model
	MinScore    *float64
	Vocabulary  string // the path of a thesaurus, which gives each Result its Concepts
	Exclude     string // the path of a file of phrases never to offer, one a line
	Language    string // the code of a language to give even to a model for English

	Precision       string
	Device          string
	Batch           int
	Prompt          string
	MaxOutputTokens int
	ExclusionWindow *int

	Threads int          // of a neural model; one for each core if 0
	Runtime string       // the ONNX Runtime library; PIPELINE_ONNXRUNTIME if empty, else installed on first use
	Log     *slog.Logger // nothing is logged if nil
	// NameOnly checks and names a neural model without loading it, so it needs no GPU and cannot predict.
	NameOnly bool
}

// ErrUsage matches, with errors.Is, an error in the options rather than in a model's files.
var ErrUsage = errors.New("wrong options")

type usageError struct{ error }

func (e usageError) Unwrap() error        { return e.error }
func (e usageError) Is(target error) bool { return target == ErrUsage }

// wrongPath makes a usage error of one that says a path in the options is wrong.
func wrongPath(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, vfs.ErrScheme) {
		return usageError{err}
	}
	return err
}

func (o Options) withDefaults() Options {
	o.Model, o.Log = cmp.Or(o.Model, extract.Builtin), cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	return o
}

func (o Options) neural() model.Options {
	return model.Options{
		Threads: o.Threads, Precision: o.Precision, Device: o.Device, Batch: o.Batch, Prompt: o.Prompt, MaxOutputTokens: o.MaxOutputTokens,
		ExclusionWindow: o.ExclusionWindow, Runtime: o.Runtime, Log: o.Log, NameOnly: o.NameOnly,
	}
}

// Validate refuses settings that the model would ignore. It loads no model.
func (o Options) Validate() error {
	if err := o.withDefaults().check(); err != nil {
		return usageError{err}
	}
	return nil
}

func (o Options) check() error {
	g := o.neural()
	if err := g.Validate(); err != nil {
		return err
	}
	if near := nearName(o.Model); near != "" {
		return fmt.Errorf("there is no model or folder %q; did you mean %s?", o.Model, near) //nolint:staticcheck // it is a question
	}
	folder, _ := o.selector()
	switch extractor := extract.Handles(o.Model) || extract.IsEmbedder(o.Model); {
	case o.Encoder != "" && !extract.IsEmbedder(o.Model):
		return fmt.Errorf("--encoder is for %s", strings.Join(extract.EmbedderNames(), ", "))
	case o.Frequencies != nil && (!extractor || folder != ""):
		return errors.New("--frequencies is for extractors such as tfidf")
	case g.ExclusionWindow != nil && extractor && folder == "":
		return fmt.Errorf("--exclusion-window is for ExHiRD, and %s is an extractor", o.Model)
	case folder != "":
		return o.checkSelector()
	case extract.Handles(o.Model) && o.tunesNeural():
		return fmt.Errorf("%s are for neural models, and %s is not one; name one with --model", neuralFlags, o.Model)
	case extractor && (g.Prompt != "" || g.MaxOutputTokens != 0):
		return fmt.Errorf("--prompt and --max-output-tokens are for generators, and %s is an extractor", o.Model)
	}
	return nil
}

// nearName returns the one of Names that a model's name misspells, if any.
func nearName(name string) (near string) {
	if _, err := os.Stat(name); err == nil || slices.Contains(Names(), name) || strings.ContainsAny(name, `/\@`) {
		return ""
	}
	plain, least := strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name)), 3
	for _, known := range Names() {
		if d := levenshtein.ComputeDistance(plain, known); d < least && 2*d <= len(known) {
			near, least = known, d
		}
	}
	return near
}

const neuralFlags = "--precision, --device and --batch"

// tunesNeural reports whether any of neuralFlags is off its default.
func (o Options) tunesNeural() bool {
	g := o.neural()
	return cmp.Or(g.Precision, "fp32") != "fp32" || cmp.Or(g.Device, "cpu") != "cpu" || g.Batch != 0
}
