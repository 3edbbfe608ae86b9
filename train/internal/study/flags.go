package study

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"paperpipe/internal/extract"
	"paperpipe/internal/model"
	"paperpipe/internal/run/progress"
	"paperpipe/train/internal/selection"
	"paperpipe/train/internal/study/design"
	"paperpipe/train/internal/trainer"
)

// flagSets returns keyphrase's flags for each use of the cell's model. A search's values are its trials' to check.
func (c *cell) flagSets() (sets []map[string]string) {
	if c.Values != nil {
		sets = append(sets, c.Flags(c.Values, nil, nil))
	}
	for _, t := range c.Tests {
		sets = append(sets, c.Flags(nil, t, nil))
	}
	for _, t := range c.Timings {
		sets = append(sets, c.Flags(nil, t.Test, t.Run.Flags))
	}
	return sets
}

// origin returns the cell that trains or names the model that c runs.
func origin(c *design.Cell) *design.Cell {
	for c.System.Recipe == "" && c.Parent != nil {
		c = c.Parent
	}
	return c
}

// runsNetwork reports whether a cell predicts through ONNX Runtime. A selector's folder is taken to need none.
func runsNetwork(c *design.Cell) bool {
	c = origin(c)
	switch s := c.System; s.Recipe {
	case trainer.Ranker:
		return false
	case selection.Recipe:
		return s.Start != "" || c.Parent != nil
	case "":
		return !extract.Handles(s.Start) && !extract.IsSelector(s.Start)
	}
	return true
}

// device returns where a cell predicts with some flags. int8 is for the CPU.
func (j *job) device(c *design.Cell, flags map[string]string) string {
	if flags["device"] == "" && j.Device == "cuda" && flags["precision"] != "int8" && runsNetwork(c) {
		return j.Device
	}
	return flags["device"]
}

// checkFlags finds now those that keyphrase would refuse once the model is trained.
func (j *job) checkFlags(c *cell) {
	from := origin(c.Cell)
	recipe, selects := from.Recipe(), extract.IsSelector(from.System.Start)
	refuse := func(format string, args ...any) {
		if problem := progress.Printable(fmt.Sprintf("%s: %s: ", c.System.At, c.System.Name) + fmt.Sprintf(format, args...)); !slices.Contains(j.Problems, problem) {
			j.Problems = append(j.Problems, problem)
		}
	}
	for _, flags := range c.flagSets() {
		for _, name := range slices.Sorted(maps.Keys(flags)) {
			switch value := flags[name]; {
			case name == "top-k", name == "min-score", name == "precision" && value == "fp32", name == "device" && value == "cpu":
			case name == "encoder" && !extract.IsEmbedder(from.System.Start):
				refuse("encoder is for the models that rank by one, such as embedrank")
			case name == "exclusion-window" && recipe != nil && recipe.Architecture != "exhird":
				refuse("exclusion-window is for ExHiRD")
			case !runsNetwork(c.Cell) && !selects:
				refuse("%s is for neural models, and this is not one", name)
			}
		}
		if err := (model.Options{Precision: flags["precision"], Device: cmp.Or(j.device(c.Cell, flags), "cpu"), Prompt: flags["prompt"]}).Validate(); err != nil {
			refuse("%v", err)
		}
	}
}
