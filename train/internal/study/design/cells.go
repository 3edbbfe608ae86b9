package design

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"paperpipe/train/internal/selection"
	"paperpipe/train/internal/trainer"
)

// A study with more cells than this is taken for a mistake.
const maxCells = 10_000

// Cell is one model, with what it is scored on.
type Cell struct {
	Name   string
	System *System
	Data   *DataSet // nil if it neither learns nor searches
	Size   Size
	Seed   uint64
	Parent *Cell // whose model it starts from

	// A search's cell has Trials, and takes the values of the best. A trial has those Values, and no Tests.
	Trials []*Cell
	Values []Setting

	Tests   []*TestSet
	Timings []Timing

	under, over []Setting // the recipe's settings that come before the searched ones, and after
	round       int       // the place of its seed among the system's
}

// Timing is one measurement of a speed figure.
type Timing struct {
	View   *View
	Test   *TestSet
	Run    *Run
	Repeat int
}

// Limit is how many papers it times, or 0 for all.
func (t Timing) Limit() int64 { return least(t.View.Papers, t.Test.Limit) }

// Words spells a size for a reader.
func (s Size) Words() string {
	if s.Papers == 0 {
		return "all papers"
	}
	return humanize.Comma(s.Papers) + " papers"
}

// Seeded reports whether the cell's seed means anything.
func (c *Cell) Seeded() bool { return c.System.learns() }

// Pretrains reports whether the cell learns from prep's output.
func (c *Cell) Pretrains() bool { return c.System.pretrains }

// Needs returns the cells that must have ended before this one starts.
func (c *Cell) Needs() []*Cell {
	if c.Parent == nil {
		return c.Trials
	}
	return append([]*Cell{c.Parent}, c.Trials...)
}

// Choice returns what a neural cell trains, given a search's values and the folder of its parent's model.
func (c *Cell) Choice(values []Setting, parent string) trainer.Choice {
	choice := trainer.Choice{Recipe: c.System.Recipe, Tiny: c.System.Tiny, Base: c.System.Start}
	if c.Parent != nil {
		choice.Base = cmp.Or(parent, "the model of "+c.Parent.Name)
	}
	for _, s := range c.settings(values) {
		choice.Set = append(choice.Set, s.String())
	}
	return choice
}

func (c *Cell) settings(values []Setting) (all []Setting) {
	for _, s := range slices.Concat(c.under, values, c.over) {
		// A later number of epochs takes the place of steps, as it does of a recipe's.
		all = slices.DeleteFunc(all, func(old Setting) bool {
			return old.Key == s.Key || s.Key == "epochs" && old.Key == "steps" && old.At != s.At
		})
		if isSetting(s.Key) {
			all = append(all, s)
		}
	}
	return all
}

// Flags returns keyphrase's, given a search's values, the test set (nil for validation papers) and any flags that win.
func (c *Cell) Flags(values []Setting, test *TestSet, over []Setting) map[string]string {
	flags := map[string]string{}
	for _, o := range c.System.predictOn {
		if test != nil && o.test.Value == test.Name {
			over = slices.Concat(o.flags, over)
		}
	}
	searched := slices.DeleteFunc(slices.Clone(values), func(s Setting) bool { return isSetting(s.Key) })
	for _, s := range slices.Concat(c.System.Predict, searched, over) {
		flags[s.Key] = s.Value
	}
	return flags
}

// expand makes the cells: first those of every system's first seed, so that a table fills early.
func (l *loader) expand(file Place) {
	for _, v := range l.Study.Views {
		for _, row := range v.Rows {
			seeds := l.seedsOf(row.System)
			if v.Kind == Speed || v.Kind == Examples {
				seeds = seeds[:1]
			}
			for _, test := range v.Tests {
				for _, seed := range seeds {
					if c := l.cell(row.System, test.Data, row.Size, seed, nil); c != nil {
						row.Cells[test] = append(row.Cells[test], c)
						c.show(v, test)
					}
				}
			}
		}
	}
	for _, s := range l.Study.Systems {
		if !s.own || !s.pretrains || !s.sound() || slices.ContainsFunc(l.Study.Cells, func(c *Cell) bool { return c.System == s }) {
			continue
		} else if s.trainOn == nil && len(l.Study.sets) != 1 {
			l.problem(s.At, "say with train-on what %s learns from", s.Name)
			continue
		}
		for _, seed := range l.seedsOf(s) {
			l.cell(s, cmp.Or(s.trainOn, l.Study.sets[0]), Size{}, seed, nil)
		}
	}
	if len(l.cells) > maxCells {
		l.problem(file, "the study has over %s cells; search fewer values, or split it", humanize.Comma(maxCells))
		l.Study.Cells = nil
	}
	wanted := l.Study.Cells
	slices.SortStableFunc(wanted, func(a, b *Cell) int {
		return cmp.Or(cmp.Compare(a.round, b.round), cmp.Compare(slices.Index(l.Study.Systems, a.System), slices.Index(l.Study.Systems, b.System)))
	})
	l.Study.Cells = nil
	placed := map[*Cell]bool{}
	var place func(*Cell)
	place = func(c *Cell) {
		if !placed[c] {
			placed[c] = true
			for _, need := range c.Needs() {
				place(need)
			}
			l.Study.Cells = append(l.Study.Cells, c)
		}
	}
	for _, c := range wanted {
		place(c)
	}
}

func (c *Cell) show(v *View, test *TestSet) {
	for repeat := range v.Repeats {
		for i := range v.Runs {
			c.Timings = append(c.Timings, Timing{v, test, &v.Runs[i], repeat + 1})
		}
	}
	if v.Kind != Speed && !slices.Contains(c.Tests, test) {
		c.Tests = append(c.Tests, test)
	}
}

// cell returns the one of these coordinates, making it if need be, or nil after a problem.
// data is that of the test set, which the system learns from unless it names another.
func (l *loader) cell(s *System, data *DataSet, size Size, seed uint64, values []Setting) *Cell {
	c := &Cell{System: s, Data: cmp.Or(s.trainOn, data), Size: size, Seed: seed, Values: values, round: slices.Index(l.seedsOf(s), seed)}
	if !s.learns() && s.search == nil {
		c.Data = nil
	}
	c.Name = c.name(len(l.Study.sets) > 1)
	if known, made := l.cells[c.Name]; made {
		if known != nil && (known.System != s || fmt.Sprint(known.Size.Set) != fmt.Sprint(size.Set)) {
			l.problem(s.At, "two different cells would be called %s; give one of them a system of its own", c.Name)
		}
		return known
	}
	if l.cells[c.Name] = nil; len(l.cells) > maxCells {
		return nil
	}
	if s.Neural() {
		c.under, c.over = slices.Concat(l.Study.set, s.set, size.Set), l.flagged
	}
	if p := s.Parent; p != nil {
		sizes, seeds := l.sizesOf(p, nil), l.seedsOf(p)
		if s.Recipe == "" {
			sizes = []Size{size}
		}
		if slices.Contains(seeds, seed) {
			seeds = []uint64{seed}
		}
		if c.Parent = l.cell(p, c.Data, sizes[len(sizes)-1], seeds[0], nil); c.Parent == nil {
			return nil
		}
	}
	if s.search != nil && values == nil {
		for _, tried := range combinations(s.search) {
			trial := l.cell(s, data, size, l.seedsOf(s)[0], tried)
			if trial == nil {
				return nil
			}
			c.Trials = append(c.Trials, trial)
		}
	}
	if !l.check(c) {
		return nil
	}
	l.cells[c.Name], l.Study.Cells = c, append(l.Study.Cells, c)
	return c
}

func (c *Cell) name(withData bool) string {
	parts := []string{c.System.Name}
	if c.Data != nil && withData {
		parts = append(parts, c.Data.Name)
	}
	if c.Size.Papers > 0 {
		parts = append(parts, "size="+c.Size.String())
	}
	if c.Seeded() {
		parts = append(parts, fmt.Sprint("seed=", c.Seed))
	}
	for _, s := range c.Values {
		parts = append(parts, s.String())
	}
	return strings.Join(parts, "/")
}

// combinations takes a value of each key, in every way.
func combinations(search [][]Setting) [][]Setting {
	all := [][]Setting{nil}
	for _, values := range search {
		var longer [][]Setting
		for _, start := range all {
			for _, value := range values {
				longer = append(longer, append(slices.Clone(start), value))
			}
		}
		all = longer
	}
	return all
}

// check reports whether a cell could run, given its inputs.
func (l *loader) check(c *Cell) bool {
	s, before := c.System, len(l.problems)
	switch {
	case s.Recipe != "" && c.Data.Train == nil:
		l.problem(s.At, "%s needs papers to learn from; give %s a `train`, or name another data set with train-on", s.Name, c.Data.Name)
	case s.search != nil && s.Choose.Loss && !s.Neural():
		l.problem(s.At, "%s has no loss to choose by; give it a `choose` such as all F1@M", s.Name)
	case s.search != nil && s.Choose.Loss && slices.ContainsFunc(s.search, func(values []Setting) bool { return !isSetting(values[0].Key) }):
		l.problem(s.At, "a flag of keyphrase does not change the loss; give %s a `choose` such as all F1@M", s.Name)
	case s.search != nil && s.pretrains && !s.Choose.Loss:
		l.problem(s.At, "%s writes no keyphrases to choose by; give it `choose: loss`", s.Name)
	case s.search != nil && !s.Choose.Loss && c.Data.Valid == nil:
		l.problem(s.At, "the search of %s is decided on validation papers, never on a test set; give some as `valid`", s.Name)
	case s.Recipe == selection.Recipe && (s.Start != "" || c.Parent != nil) && c.Data.Valid == nil:
		l.problem(s.At, "%s weighs its base on validation papers; give some as `valid`", s.Name)
	case c.Parent != nil && c.Parent.Pretrains() && !s.Neural():
		l.problem(s.start.At, "%s pre-trains, and writes no keyphrases; fine-tune it first", s.Parent.Name)
	case c.Parent != nil && s.Recipe != "" && !s.Parent.Neural():
		l.problem(s.start.At, "a base is a neural model, and %s is not one", s.Parent.Name)
	case s.Neural() && c.Trials == nil:
		return l.checkRecipe(c)
	default:
		return len(l.problems) == before
	}
	return false
}

func (l *loader) checkRecipe(c *Cell) bool {
	recipe, err := c.Choice(c.Values, "").Resolve()
	if err != nil {
		at, message := c.System.At, strings.TrimPrefix(err.Error(), "--set: ")
		for _, s := range c.settings(c.Values) {
			if slices.Contains(strings.FieldsFunc(message, func(r rune) bool { return strings.ContainsRune(" ,:;", r) }), s.Key) {
				at = s.At
			}
		}
		l.problem(at, "%s", strings.Replace(message, "--base", "its base", 1))
		return false
	}
	if c.Parent == nil {
		return true
	}
	base := c.Parent.Recipe()
	kind := base.Architecture
	if base.Family == trainer.Bert2Bert {
		kind = "encoder-decoder"
	}
	if fit := trainer.Families[recipe.Family].Bases; !slices.Contains(fit, kind) {
		l.problem(c.System.start.At, "%s makes a model of type %s, and recipe %s does not start from one", c.Parent.System.Name, cmp.Or(kind, base.Family), recipe.Name)
		return false
	}
	return true
}

// Recipe returns a neural cell's settings: of a search's cell, those of its first trial. It is nil for any other cell.
func (c *Cell) Recipe() *trainer.Recipe {
	if !c.System.Neural() {
		return nil
	} else if c.Trials != nil {
		return c.Trials[0].Recipe()
	}
	recipe, _ := c.Choice(c.Values, "").Resolve() // Load has seen it succeed
	return recipe
}
