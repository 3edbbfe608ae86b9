package study

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"paperpipe/internal/extract"
	"paperpipe/internal/model"
	"paperpipe/internal/model/hub"
	"paperpipe/internal/model/ort"
	"paperpipe/internal/run"
	"paperpipe/internal/run/progress"
	"paperpipe/train/internal/trainer"
)

// prepare gets all that the cells need from outside, so that nothing is found wanting after days of training.
func (j *job) prepare(ctx context.Context, todo []*cell) error {
	return j.run.Phase("prepare", 0, func(*progress.Meter) error {
		for _, m := range j.neededModels() {
			m.missing = j.fetch(ctx, m)
		}
		problems := j.missingModels()
		for _, c := range todo {
			if err := j.prepareData(ctx, c); err != nil && !slices.Contains(problems, err.Error()) {
				problems = append(problems, err.Error())
			}
		}
		if err := j.refuse(ctx, problems); err != nil {
			return err
		}
		if slices.ContainsFunc(todo, func(c *cell) bool { return runsNetwork(c.Cell) && len(c.flagSets()) > 0 }) {
			if j.Device == "cuda" {
				if _, err := ort.FindGPU(); err != nil {
					return err
				}
			}
			if _, err := (model.Options{Runtime: j.Runtime, Device: j.Device, Log: j.log}).Library(ctx); err != nil {
				return run.Named(err)
			}
		}
		if !slices.ContainsFunc(todo, func(c *cell) bool { return c.System.Neural() && !c.trained() }) {
			return nil
		}
		return j.findPython(ctx)
	})
}

// lackingModules prints those of its arguments that cannot be imported, without the seconds that importing takes.
const lackingModules = "import importlib.util, sys; print(*(m for m in sys.argv[1:] if not importlib.util.find_spec(m)), sep=', ', end='')"

func (j *job) findPython(ctx context.Context) (err error) {
	if j.Python, err = trainer.Python(ctx, j.Python, j.Device, j.log); err != nil {
		return run.Named(err)
	}
	lacking, err := exec.CommandContext(ctx, j.Python, "-c", lackingModules, "torch", "transformers", "pyarrow", "tensorboard").Output()
	if err != nil {
		return fmt.Errorf("%s does not run: %w", j.Python, err)
	} else if len(lacking) > 0 {
		return run.Usagef("%s lacks %s; install that, or leave out --python and PIPELINE_PYTHON to have an environment made", j.Python, lacking)
	}
	return nil
}

func (j *job) prepareData(ctx context.Context, c *cell) error {
	for _, p := range c.reads() {
		if c.Pretrains() && p == c.Data.Train {
			continue
		}
		if c.System.Recipe != "" && p == c.Data.Train {
			if _, err := j.trainingPapers(ctx, c, j.execute); err != nil {
				return err
			}
		} else if _, err := j.readable(ctx, p, j.execute); err != nil {
			return err
		}
	}
	return nil
}

// fetch downloads a checkpoint, and sees that it suits the recipes that start from it.
func (j *job) fetch(ctx context.Context, m *checkpoint) (err error) {
	if m.folder == "" || extract.Handles(m.name) || extract.IsSelector(m.name) {
		return nil
	}
	if _, absent := os.Stat(m.name); absent != nil && hub.IsName(m.name) {
		if m.folder, err = model.FetchBase(ctx, m.name, m.weights, j.log); err != nil {
			return err
		}
	}
	config, unreadable := readConfig(m.folder)
	for _, c := range m.users {
		r := c.Recipe()
		if r != nil && r.Base != m.name && r.DecoderBase != m.name {
			continue // it takes only the tokenizer
		}
		if unreadable != nil {
			return fmt.Errorf("it has no sound config.json: %w", unreadable)
		}
		if kind := cmp.Or(config.ModelType, "unilm"); r != nil && !slices.Contains(trainer.Families[r.Family].Bases, kind) {
			return fmt.Errorf("its model_type is %.40q, and recipe %s takes %s", kind, r.Name, strings.Join(trainer.Families[r.Family].Bases, ", "))
		}
	}
	entries, _ := os.ReadDir(m.folder)
	if m.weights && !slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		return slices.Contains([]string{".safetensors", ".bin", ".onnx"}, filepath.Ext(e.Name()))
	}) {
		return errors.New("it has no weights")
	}
	return nil
}

// config has a network's shape, under the names that BERT, BART and T5 give its parts.
type config struct {
	ModelType        string `json:"model_type"`
	Vocabulary       int    `json:"vocab_size"`
	HiddenSize       int    `json:"hidden_size"`
	DModel           int    `json:"d_model"`
	IntermediateSize int    `json:"intermediate_size"`
	EncoderFFNDim    int    `json:"encoder_ffn_dim"`
	DFF              int    `json:"d_ff"`
	NumHiddenLayers  int    `json:"num_hidden_layers"`
	NumLayers        int    `json:"num_layers"`
	DecoderLayers    int    `json:"decoder_layers"`
	NumDecoderLayers int    `json:"num_decoder_layers"`
}

func readConfig(folder string) (*config, error) {
	return parseConfig(os.ReadFile(filepath.Join(folder, "config.json")))
}

func parseConfig(content []byte, unread error) (*config, error) {
	var c config
	if err := cmp.Or(unread, json.Unmarshal(content, &c)); err != nil {
		return nil, err
	}
	return &c, nil
}
