package metrics

import (
	"maps"
	"slices"

	"paperpipe/paper"
)

// Cleaning counts the changes that cleaning made, by kind.
type Cleaning map[string]Changes

// Changes are those of one kind.
type Changes struct {
	Papers   int64     `json:"papers"`
	Examples []Example `json:"examples,omitempty"` // the first few
}

// Example is a change to one paper.
type Example struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

const examplesOfAKind = 3

// Add counts some changes.
func (c *Cleaning) Add(changes []paper.Change) {
	for _, change := range changes {
		one := Changes{Papers: 1}
		if change.Example != "" {
			one.Examples = []Example{{change.ID, change.Example}}
		}
		c.add(change.Kind, one)
	}
}

// Merge adds the counts of later input.
func (c *Cleaning) Merge(later Cleaning) {
	for _, kind := range slices.Sorted(maps.Keys(later)) {
		c.add(kind, later[kind])
	}
}

func (c *Cleaning) add(kind string, more Changes) {
	if *c == nil {
		*c = Cleaning{}
	}
	sum := (*c)[kind]
	sum.Papers += more.Papers
	sum.Examples = append(sum.Examples, more.Examples[:min(len(more.Examples), examplesOfAKind-len(sum.Examples))]...)
	(*c)[kind] = sum
}

// WithoutExamples returns the counts alone, for an output that must hold no trace of a paper once it is withdrawn.
func (c *Cleaning) WithoutExamples() Cleaning {
	var counts Cleaning
	for kind, changes := range *c {
		counts.add(kind, Changes{Papers: changes.Papers})
	}
	return counts
}
