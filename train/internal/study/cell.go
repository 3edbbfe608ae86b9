package study

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"

	"paperpipe/internal/extract"
	"paperpipe/internal/run/metrics"
	"paperpipe/train/internal/study/design"
	"paperpipe/train/internal/trainer"
)

// cell is how far one of the design's has come.
type cell struct {
	*design.Cell
	wanted bool

	status, problem string
	values          []design.Setting // its own, or those of its best trial
	model           served           // zero until there is one
	steps           []*step          // those that it has reached, finished or not
	scores          map[*design.TestSet]*step
	timings         map[design.Timing]*step
	validation      *float64 // of a trial
}

// served is a model as keyphrase or a recipe is handed it.
type served struct {
	name     string // for --model or --base
	label    string
	identity string
	step     *step // that trained it, if one did
}

func (c *cell) trained() bool { return c.model.name != "" }

const (
	noRepeats  = 0
	allRepeats = math.MaxInt
)

// advance takes a cell as far as do will, timings up to some repeat included, and sets its status.
// The cells that it needs have been advanced.
func (j *job) advance(ctx context.Context, c *cell, do doer, repeats int) {
	*c = cell{Cell: c.Cell, wanted: c.wanted, values: c.Values, scores: map[*design.TestSet]*step{}, timings: map[design.Timing]*step{}}
	noting := func(ctx context.Context, s *step) error {
		c.steps = append(c.steps, s)
		return do(ctx, s)
	}
	var errs []error
	if err := j.makeModel(ctx, c, noting); err != nil {
		errs = append(errs, err)
	} else {
		errs = j.useModel(ctx, c, noting, repeats)
	}
	switch failure := slices.IndexFunc(errs, func(err error) bool { return err != nil && !errors.Is(err, errPending) }); {
	case failure >= 0:
		c.status, c.problem = metrics.CellFailed, errs[failure].Error()
	case cmp.Or(errs...) != nil:
		c.status = metrics.CellPending
	default:
		c.status = metrics.CellDone
	}
}

func (j *job) makeModel(ctx context.Context, c *cell, do doer) (err error) {
	var start served
	if c.Parent != nil {
		parent := j.of[c.Parent]
		if start = parent.model; !parent.trained() && parent.status == metrics.CellFailed {
			return fmt.Errorf("it starts from %s, which failed", parent.Name)
		} else if !parent.trained() {
			return errPending
		}
	} else if name := c.System.Start; name != "" && !c.System.Neural() {
		start = served{name: name, label: name}
		if start.identity, err = j.checkpoint(name).identity(); err != nil {
			return err
		}
		if start.identity != name && !slices.Contains(extract.Names(), name) { // a folder, whose path may change
			start.label = "folder"
		}
	}
	if c.Trials != nil {
		best, err := j.bestTrial(c)
		if err != nil {
			return err
		}
		c.values = best.Values
	}
	if c.System.Recipe == "" {
		c.model = start
		return nil
	}
	s, label, err := j.training(ctx, c, start, do)
	if err == nil {
		err = do(ctx, s)
	}
	if err == nil {
		c.model = served{s.dir, label, s.content(), s}
	}
	return err
}

// bestTrial passes over those that failed, as one whose loss diverges does. Of equals it takes the first.
func (j *job) bestTrial(c *cell) (best *cell, err error) {
	sign := 1.0
	if c.System.Choose.Loss {
		sign = -1
	}
	for _, t := range c.Trials {
		switch trial := j.of[t]; {
		case trial.status == metrics.CellPending:
			return nil, errPending
		case trial.status == metrics.CellDone && (best == nil || sign**trial.validation > sign**best.validation):
			best = trial
		}
	}
	if best == nil {
		return nil, errors.New("every trial of its search failed")
	}
	return best, nil
}

type base struct {
	setting, name string
	weights       bool
}

// bases returns the checkpoints that a recipe of the cell's reads, other than its parent's model.
func (c *cell) bases(r *trainer.Recipe) []base {
	all := []base{{"base", r.Base, r.Random != "all" && r.Random != "encoder"}, {"decoder_base", r.DecoderBase, r.Random != "all" && r.Random != "decoder"}}
	if r.Base == "" && r.Family != trainer.Pretrain {
		all = append(all, base{"tokenizer", r.Tokenizer, false})
	}
	return slices.DeleteFunc(all, func(b base) bool { return b.name == "" || c.Parent != nil && b.name == r.Base })
}

// free are the settings of a recipe that make no difference to its model.
var free = append([]string{"base", "decoder_base", "tokenizer"}, trainer.Incidental...)

// training returns the step that trains a cell's model, after doing those that make its input.
func (j *job) training(ctx context.Context, c *cell, start served, do doer) (_ *step, label string, err error) {
	label = c.System.Recipe
	key := map[string]any{"seed": c.Seed, "base": start.identity}
	args := slices.Concat([]string{"train", "--recipe=" + c.System.Recipe, fmt.Sprint("--seed=", c.Seed)}, j.share(), option("onnxruntime", j.Runtime))
	if c.System.Neural() {
		choice := c.Choice(c.values, start.name)
		recipe, err := choice.Resolve()
		if err != nil {
			return nil, "", err
		}
		label, key["settings"] = recipe.Name, settingsOf(recipe)
		for _, b := range c.bases(recipe) {
			if key[b.setting], err = j.checkpoint(b.name).identity(); err != nil {
				return nil, "", err
			}
		}
		args = slices.Concat(args, option("base", choice.Base), option("python", j.Python), given{paths: choice.Set}.as("set"),
			[]string{"--device=" + j.Device, fmt.Sprint("--processes=", j.Processes)})
		if choice.Tiny {
			args = append(args, "--size=tiny")
		}
	} else {
		args = append(args, option("base", start.name)...)
	}
	key["recipe"] = label

	valid, err := j.readable(ctx, c.Data.Valid, do)
	var unseen given
	var identities []string
	for _, p := range c.Data.Decontaminate {
		one, oneErr := j.readable(ctx, p, do)
		unseen.paths, identities, err = append(unseen.paths, one.paths...), append(identities, one.identity), cmp.Or(err, oneErr)
	}
	if err != nil {
		return nil, "", err
	}
	if c.Data.Valid != nil && (c.Pretrains() || label == trainer.Ranker) { // they hold out papers of their own
		unseen.paths, identities, valid = append(unseen.paths, valid.paths...), append(identities, valid.identity), given{}
	}
	unseen.identity = fmt.Sprint(sorted(identities))
	var input given
	if c.Pretrains() {
		input, err = j.corpus(ctx, c.Data, unseen, do)
	} else {
		input, err = j.trainingPapers(ctx, c, do)
	}
	if c.Pretrains() || c.Size.Papers > 0 { // these have been cleared already
		unseen = given{}
	}
	key["train"], key["valid"], key["without"] = input.identity, valid.identity, unseen.identity
	s := j.newStep(kindModel, label, key)
	s.args = slices.Concat(args, input.as("input"), valid.as("valid"), unseen.as("decontaminate"))
	return s, label, err
}

// settingsOf leaves out those that are zero, so that a setting that a later release adds changes no key.
func settingsOf(r *trainer.Recipe) (settings map[string]any) {
	content, _ := json.Marshal(r)
	_ = json.Unmarshal(content, &settings)
	maps.DeleteFunc(settings, func(key string, value any) bool {
		return slices.Contains(free, key) || value == nil || value == "" || value == false || value == 0.0
	})
	return settings
}

// corpus runs prep on a data set's training papers.
func (j *job) corpus(ctx context.Context, data *design.DataSet, unseen given, do doer) (given, error) {
	identity, err := j.papersOf(data.Train).identity()
	if err != nil {
		return given{}, err
	}
	flags := map[string]string{}
	for _, s := range data.Prep {
		flags[s.Key] = s.Value
	}
	s := j.newStep(kindCorpus, "prep", map[string]any{"papers": identity, "without": unseen.identity, "flags": flags})
	s.args = slices.Concat([]string{"prep"}, j.share(), given{paths: data.Train.Paths}.as("input"), unseen.as("decontaminate"), options(flags))
	for _, name := range slices.Sorted(maps.Keys(data.Train.Fields)) {
		s.args = append(s.args, "--field="+name+"="+data.Train.Fields[name])
	}
	err = do(ctx, s)
	return given{[]string{s.dir}, s.content()}, err
}

// useModel does all that it can, whatever fails.
func (j *job) useModel(ctx context.Context, c *cell, do doer, repeats int) (errs []error) {
	if c.Values != nil {
		return []error{j.validate(ctx, c, do)}
	}
	for _, t := range c.Tests {
		s, err := j.predict(ctx, c, t.Papers, c.Flags(c.values, t, nil), nil, do)
		if errs = append(errs, err); err == nil {
			c.scores[t] = s
		}
	}
	for _, t := range c.Timings {
		if t.Repeat > repeats {
			continue
		}
		s, err := j.predict(ctx, c, t.Test.Papers, c.Flags(c.values, t.Test, t.Run.Flags), &t, do)
		if errs = append(errs, err); err == nil {
			c.timings[t] = s
		}
	}
	return errs
}

// validate gives a trial the figure that it is chosen by.
func (j *job) validate(ctx context.Context, c *cell, do doer) (err error) {
	s, by := c.model.step, c.System.Choose
	if !by.Loss {
		if s, err = j.predict(ctx, c, c.Data.Valid, c.Flags(c.values, nil, nil), nil, do); err != nil {
			return err
		}
	}
	switch m, err := s.metrics(); {
	case err != nil:
		return err
	case !by.Loss:
		c.validation = new(m.Scores[by.Measure.Phrases][by.Measure.At].F1)
	case m.Learning == nil || len(m.Learning.ValidLoss) == 0:
		return errors.New("it has no validation loss to be chosen by")
	default:
		c.validation = new(slices.MinFunc(m.Learning.ValidLoss, func(a, b metrics.Point) int { return cmp.Compare(a.Loss, b.Loss) }).Loss)
	}
	return nil
}

// predict runs keyphrase, which scores what it predicts.
func (j *job) predict(ctx context.Context, c *cell, on *design.Papers, flags map[string]string, timing *design.Timing, do doer) (*step, error) {
	input, err := j.readable(ctx, on, do)
	kind, limit, machine := kindPredictions, on.Limit, j.share()
	key := map[string]any{"model": c.model.identity, "papers": input.identity, "protocol": j.Protocol}
	if encoder := encoderOf(c.model.name, flags); encoder != "" && err == nil {
		key["encoder"], err = j.checkpoint(encoder).identity()
	}
	if err != nil {
		return nil, err
	}
	key["flags"] = maps.Clone(flags)
	if device := j.device(c.Cell, flags); device != "" {
		flags["device"] = device
	}
	if timing != nil {
		kind, limit, machine = kindTiming, timing.Limit(), []string{fmt.Sprint("--workers=", j.Workers), fmt.Sprint("--memory=", j.Memory)}
		key["flags"], key["repeat"], key["workers"] = flags, timing.Repeat, j.Workers
		key["build"] = j.Build
		key["host"], _ = os.Hostname() // with no name, all hosts are one
	}
	key["limit"] = limit
	s := j.newStep(kind, c.model.label, key)
	s.args = slices.Concat([]string{"keyphrase", "--model=" + c.model.name, "--language=any", "--protocol=" + string(j.Protocol), fmt.Sprint("--limit=", limit)},
		input.as("input"), options(flags), option("onnxruntime", j.Runtime), machine)
	return s, do(ctx, s)
}

// share returns the flags that give a job its part of the machine.
func (j *job) share() []string {
	const leastMemory = 64 << 20
	return []string{fmt.Sprint("--workers=", max(1, j.Workers/j.Jobs)), fmt.Sprint("--memory=", max(leastMemory, j.Memory/int64(j.Jobs)))}
}

func option(name, value string) []string {
	if value == "" {
		return nil
	}
	return []string{"--" + name + "=" + value}
}

func options(flags map[string]string) (args []string) {
	for _, name := range slices.Sorted(maps.Keys(flags)) {
		args = append(args, "--"+name+"="+flags[name])
	}
	return args
}

// cost sums the steps that the cell has reached, of the kinds that make a model and of those that use one.
func (c *cell) cost() (trainCPU, predictCPU, seconds float64) {
	for _, s := range c.steps {
		if seconds += s.Seconds; s.is(kindPredictions) || s.is(kindTiming) {
			predictCPU += s.CPUSeconds
		} else {
			trainCPU += s.CPUSeconds
		}
	}
	return trainCPU, predictCPU, seconds
}
