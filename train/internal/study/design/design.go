// Package design reads a study file, and works out the cells that its tables and figures need.
// It looks at no data and no model. docs/study.md describes the file.
package design

import (
	"fmt"
	"strings"

	"paperpipe/internal/score/published"
)

// Version numbers the file's format. A file may state it under `version`.
const Version = 1

// Study is a study file, with those that it includes.
type Study struct {
	Title   string
	Tests   []*TestSet
	Systems []*System
	Views   []*View
	Cells   []*Cell // each after those that it builds on

	sets   []*DataSet
	seeds  []uint64
	sizes  []Size
	set    []Setting
	choose *Criterion
}

// Place is a line of a study file, or with no line, a flag.
type Place struct {
	File string
	Line int
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s line %d", p.File, p.Line)
}

// Setting is a recipe's setting or a command's flag, spelt as on a command line.
type Setting struct {
	Key, Value string
	At         Place
}

func (s Setting) String() string { return s.Key + "=" + s.Value }

// Papers are files that are read as one.
type Papers struct {
	Role   string // in words, such as "test set NUS"
	Paths  []string
	Fields map[string]string
	Limit  int64  // how many of them to score; 0 for all
	From   string // where to get them
	At     Place
}

// DataSet is papers to learn from.
type DataSet struct {
	Name          string
	Train, Valid  *Papers // either may be nil
	Decontaminate []*Papers
	Prep          []Setting // flags of the prep that comes before pre-training
	Count         int64     // of Train, for an estimate while it is missing

	unseen []Setting // what `decontaminate` lists, as values; nil if it is not given
	at     Place
}

// TestSet is papers to score on.
type TestSet struct {
	Name string
	*Papers
	Data *DataSet
}

// Size is a number of training papers, 0 for all, with the settings that go with it.
type Size struct {
	Papers int64
	Set    []Setting
}

func (s Size) String() string {
	if s.Papers == 0 {
		return "all"
	}
	return fmt.Sprint(s.Papers)
}

// Measure is an F1 score.
type Measure struct {
	Phrases string // present, absent or all
	At      string // @5, @10, @M or @O
}

func (m Measure) String() string { return m.Phrases + " F1" + m.At }

// Criterion is what a search is decided by, on validation papers.
type Criterion struct {
	Loss    bool
	Measure Measure // unless Loss
}

func (c Criterion) String() string {
	if c.Loss {
		return "loss"
	}
	return c.Measure.String()
}

// System is a way to get keyphrases: a recipe to train, or a model to take as it is.
type System struct {
	Name    string
	Recipe  string // empty for a model
	Tiny    bool
	Start   string  // a recipe's base or the model itself, unless that is Parent's
	Parent  *System // the system whose model it starts from
	Predict []Setting
	Choose  Criterion
	Paper   *published.Method // nil if it has no counterpart
	At      Place

	predictOn []override
	set       []Setting
	search    [][]Setting // the values of each key
	seeds     []uint64
	sizes     []Size
	trainOn   *DataSet
	pretrains bool
	own       bool // whether the file that was named has it, and not an included one

	// What can be looked up only once every file is read.
	start, trainOnName, paper Setting
	choose                    *Criterion
}

// override is keyphrase's flags for one test set.
type override struct {
	test  Setting
	flags []Setting
}

// The kinds of views.
const (
	Table    = "table"
	Curve    = "curve"
	Speed    = "speed"
	Examples = "examples"
)

// View is a table or a figure.
type View struct {
	Kind, Name, Title, Note string
	Tests                   []*TestSet
	Phrases, CutOffs        []string
	Rows                    []*Row
	Against                 *System // what a table's rows are tested against; nil for each column's best
	PaperTable              int     // the table of the paper that it repeats, if any

	Runs    []Run // of a speed figure
	Repeats int
	Papers  int64    // how many a speed figure times, or examples show
	Titles  []string // the starts of the titles of the examples to show

	systems, tests []Setting
	against        Setting
	sizes          []Size
	at             Place
}

// Run is a way to run keyphrase that is timed.
type Run struct {
	Name  string
	Flags []Setting
}

// Row is a system at one size.
type Row struct {
	System *System
	Size   Size
	Label  string
	Cells  map[*TestSet][]*Cell // one for each seed
}

// Problems are all that is wrong with a study, each with its place.
type Problems []string

func (p Problems) Error() string {
	if len(p) == 1 {
		return p[0]
	}
	return fmt.Sprintf("the study has %d problems:\n  %s\nnothing was trained", len(p), strings.Join(p, "\n  "))
}
