package design

import (
	"cmp"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"paperpipe/internal/storage/vfs"
	"paperpipe/sources"
)

// Flags are those of a command, which a study file may give too.
type Flags struct {
	Names []string
	Set   func(name string, value *yaml.Node) error
}

// Options connect a study file to the command line.
type Options struct {
	// Study takes the file's keys that are flags. The first value given for one must stand.
	Study Flags
	// Predict and Prep check the flags that a study passes on to keyphrase and to prep.
	Predict, Prep Flags
	// Given is called once Study has had all its values.
	Given func() Given
}

// Given are the flags that shape a study.
type Given struct {
	Data  string   // the folder that the paths of papers start at
	Set   []string // KEY=VALUE over every neural recipe
	Seed  uint64   // where the file gives none
	Limit int64    // of every set that is scored
}

type loader struct {
	Options
	Study    *Study
	problems Problems
	files    map[string]bool // those that have been read
	papers   []*Papers
	given    Given
	flagged  []Setting // Given.Set
	cells    map[string]*Cell
}

// Load reads a study file. What is wrong with it comes as Problems, all at once. With those
// it returns the cells that are sound, so that their missing inputs can be told of too.
func Load(path string, o Options) (*Study, error) {
	l := &loader{Options: o, Study: &Study{}, files: map[string]bool{}, cells: map[string]*Cell{}}
	if err := l.file(path, true); err != nil {
		return nil, err
	}
	l.given = o.Given()
	l.Study.Title = cmp.Or(l.Study.Title, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	l.linkData()
	l.linkSystems()
	l.linkViews(Place{File: path})
	l.expand(Place{File: path})
	if len(l.problems) > 0 {
		return l.Study, l.problems
	}
	return l.Study, nil
}

// file reads one file, and then those that it includes, whose defaults and flags give way to its own.
func (l *loader) file(path string, own bool) error {
	absolute, err := filepath.Abs(path)
	if err != nil || l.files[absolute] {
		return err
	}
	l.files[absolute] = true
	document, err := parse(path)
	if err != nil {
		return err
	}
	s, root := l.Study, node{document, path, l}
	var includes []node
	data := &DataSet{Name: "data", at: root.place()}
	known, finish := l.dataKeys(data, "test")
	delete(known, "papers")
	for name, read := range (keys{
		"version": func(n node) {
			if found := n.count(1, math.MaxInt32); found > Version {
				n.problem("the file has version %d and this build reads up to %d; upgrade pipeline", found, Version)
			}
		},
		"title": func(n node) {
			if title := n.line(); own {
				s.Title = title
			}
		},
		"include":  func(n node) { includes = n.items() },
		"seeds":    func(n node) { s.seeds = firstGiven(s.seeds, n.seeds()) },
		"sizes":    func(n node) { s.sizes = firstGiven(s.sizes, n.sizes()) },
		"set":      func(n node) { s.set = append(n.recipeSettings(), s.set...) },
		"choose":   func(n node) { s.choose = cmp.Or(s.choose, n.criterion()) },
		"datasets": l.dataSets,
		"systems":  func(n node) { l.systems(n, own) },
		"tables":   func(n node) { l.views(n, true) },
		"figures":  func(n node) { l.views(n, false) },
	}) {
		known[name] = read
	}
	for _, name := range l.Options.Study.Names {
		if known[name] == nil {
			known[name] = func(n node) {
				if err := l.Options.Study.Set(name, n.Node); err != nil {
					n.problem("%v", err)
				}
			}
		}
	}
	root.read(known)
	finish(false)
	for _, n := range includes {
		other := expandHome(n.text())
		if other == "" {
			continue
		} else if !filepath.IsAbs(other) {
			other = filepath.Join(filepath.Dir(path), other)
		}
		if err := l.file(other, false); err != nil {
			n.problem("include: %v", err)
		}
	}
	return nil
}

func firstGiven[T any](lists ...[]T) []T {
	for _, list := range lists {
		if len(list) > 0 {
			return list
		}
	}
	return nil
}

func (n node) seeds() (seeds []uint64) {
	for _, item := range n.some() {
		if seed := uint64(item.count(0, math.MaxInt64)); slices.Contains(seeds, seed) {
			item.problem("seed %d is given twice", seed)
		} else {
			seeds = append(seeds, seed)
		}
	}
	return seeds
}

// sizes reads a list of them, or a mapping from each to its settings. The largest comes last.
func (n node) sizes() (sizes []Size) {
	add := func(item node, set []Setting) {
		size := Size{Set: set}
		if !strings.EqualFold(item.Value, "all") {
			if size.Papers = item.count(0, math.MaxInt32); size.Papers == 0 {
				item.problem("a size is a number of papers above 0, written without commas, or all")
				return
			}
		}
		if slices.ContainsFunc(sizes, func(s Size) bool { return s.Papers == size.Papers }) {
			item.problem("size %s is given twice", size)
			return
		}
		sizes = append(sizes, size)
	}
	if n.Kind == yaml.MappingNode {
		for _, p := range n.pairs() {
			add(p.key, p.value.recipeSettings())
		}
	} else {
		for _, item := range n.some() {
			add(item, nil)
		}
	}
	slices.SortFunc(sizes, func(a, b Size) int { return cmp.Compare(uint64(a.Papers-1), uint64(b.Papers-1)) })
	return sizes
}

var (
	phraseGroups = []string{"present", "absent", "all"}
	f1Names      = []string{"F1@5", "F1@10", "F1@M", "F1@O"}
)

func (n node) criterion() *Criterion {
	choices := []string{"loss"}
	for _, group := range phraseGroups {
		for _, name := range f1Names {
			choices = append(choices, group+" "+name)
		}
	}
	group, at, isScore := strings.Cut(n.oneOf("criterion", choices...), " F1")
	return &Criterion{!isScore, Measure{group, at}}
}

func (l *loader) dataSets(n node) {
	for _, p := range n.pairs() {
		data := &DataSet{Name: p.key.line(), at: p.key.place()}
		known, finish := l.dataKeys(data, data.Name)
		p.value.read(known)
		finish(true)
	}
}

// dataKeys returns the keys of a data set, and what adds it to the study once they are read.
// At the top of a file they are optional, and so there it is added only if it has papers.
func (l *loader) dataKeys(data *DataSet, soleTest string) (keys, func(always bool)) {
	var from string
	var fields map[string]string
	var mine []*Papers
	read := func(n node, role string, limited bool) *Papers {
		p := &Papers{Role: role, At: n.place()}
		paths := func(n node) {
			for _, item := range n.some() {
				if path := item.text(); sources.Spools(path) {
					item.problem("a study reads its papers many times, so it cannot take a pipe or a link; save them to a file")
				} else if path != "" {
					p.Paths = append(p.Paths, expandHome(path))
				}
			}
		}
		if n.Kind != yaml.MappingNode {
			paths(n)
		} else {
			known := keys{"path": paths, "from": func(n node) { p.From = n.line() }, "field": func(n node) { p.Fields = n.fields() }}
			if limited {
				known["limit"] = func(n node) { p.Limit = n.count(1, math.MaxInt32) }
			}
			if n.read(known); len(p.Paths) == 0 {
				n.problem("%s has no path", role)
			}
		}
		mine, l.papers = append(mine, p), append(l.papers, p)
		return p
	}
	addTest := func(name string, n node) {
		if slices.ContainsFunc(l.Study.Tests, func(t *TestSet) bool { return t.Name == name }) {
			n.problem("there are two test sets called %q", name)
			return
		}
		l.Study.Tests = append(l.Study.Tests, &TestSet{name, read(n, "test set "+name, true), data})
	}
	of := ""
	if soleTest == data.Name {
		of = " of " + data.Name
	}
	known := keys{
		"train": func(n node) { data.Train = read(n, "the training papers"+of, false) },
		"valid": func(n node) { data.Valid = read(n, "the validation papers"+of, true) },
		"test": func(n node) {
			if n.Kind != yaml.MappingNode || slices.ContainsFunc(n.pairs(), func(p pair) bool { return p.key.Value == "path" }) {
				addTest(soleTest, n)
				return
			}
			for _, p := range n.pairs() {
				addTest(p.key.line(), p.value)
			}
		},
		"decontaminate": func(n node) {
			data.unseen = []Setting{}
			for _, item := range n.items() {
				data.unseen = append(data.unseen, Setting{Value: item.text(), At: item.place()})
			}
		},
		"prep":   func(n node) { data.Prep = n.flags(l.Prep, "flag of prep") },
		"papers": func(n node) { data.Count = n.count(1, math.MaxInt64) },
		"from":   func(n node) { from = n.line() },
		"field":  func(n node) { fields = n.fields() },
	}
	return known, func(always bool) {
		for _, p := range mine {
			if p.From = cmp.Or(p.From, from); p.Fields == nil {
				p.Fields = fields
			}
		}
		switch {
		case len(mine) == 0 && (always || data.unseen != nil || data.Prep != nil || fields != nil):
			l.problem(data.at, "there is no train, valid or test here")
		case len(mine) == 0:
		case slices.ContainsFunc(l.Study.sets, func(d *DataSet) bool { return d.Name == data.Name }):
			l.problem(data.at, "there are two data sets called %q", data.Name)
		default:
			l.Study.sets = append(l.Study.sets, data)
		}
	}
}

func (n node) fields() map[string]string {
	fields := map[string]string{}
	for _, s := range n.settings() {
		fields[s.Key] = s.Value
	}
	if err := (sources.Options{Fields: fields}).Validate(); err != nil {
		n.problem("%v", err)
		return nil
	}
	return fields
}

// flags reads settings that are passed on to another command.
func (n node) flags(of Flags, what string) []Setting {
	return slices.DeleteFunc(n.settings(), func(s Setting) bool { return !n.l.checkFlag(of, what, s) })
}

func (l *loader) checkFlag(of Flags, what string, s Setting) bool {
	if !slices.Contains(of.Names, s.Key) {
		l.problem(s.At, "%s", unknown(what, s.Key, of.Names))
	} else if err := of.Set(s.Key, &yaml.Node{Kind: yaml.ScalarNode, Value: s.Value}); err != nil {
		l.problem(s.At, "%v", err)
	} else {
		return true
	}
	return false
}

// linkData says what each data set must not contain, and puts paths under the data folder.
func (l *loader) linkData() {
	for _, data := range l.Study.sets {
		for _, t := range l.Study.Tests {
			if data.unseen == nil {
				data.Decontaminate = append(data.Decontaminate, t.Papers)
			}
		}
		for _, s := range data.unseen {
			if t := find(l.Study.Tests, s.Value, testName); t != nil {
				data.Decontaminate = append(data.Decontaminate, t.Papers)
			} else if s.Value != "" {
				data.Decontaminate = append(data.Decontaminate, l.papersAt(s, "papers to keep out of "+data.Name))
			}
		}
	}
	for _, p := range l.papers {
		for i, path := range p.Paths {
			if l.given.Data != "" && !filepath.IsAbs(path) && !vfs.IsURL(path) {
				p.Paths[i] = vfs.Join(l.given.Data, path)
			}
		}
		p.Limit = least(p.Limit, l.given.Limit)
	}
}

// papersAt returns the papers that the study has at a path, with their field map and source, or else new ones.
func (l *loader) papersAt(path Setting, role string) *Papers {
	paths := []string{expandHome(path.Value)}
	i := slices.IndexFunc(l.papers, func(p *Papers) bool { return slices.Equal(p.Paths, paths) })
	if i < 0 {
		i, l.papers = len(l.papers), append(l.papers, &Papers{Role: role, Paths: paths, At: path.At})
	}
	return l.papers[i]
}

// least returns the lesser of two limits, where 0 is none.
func least(a, b int64) int64 { return min(cmp.Or(a, b), cmp.Or(b, a)) }

func testName(t *TestSet) string { return t.Name }

func find[T any](all []*T, name string, nameOf func(*T) string) *T {
	if i := slices.IndexFunc(all, func(t *T) bool { return nameOf(t) == name }); i >= 0 {
		return all[i]
	}
	return nil
}

// lookUp is find for a name that must be there.
func lookUp[T any](l *loader, what string, all []*T, name Setting, nameOf func(*T) string) *T {
	found := find(all, name.Value, nameOf)
	if found == nil && name.Value != "" {
		names := make([]string, len(all))
		for i, t := range all {
			names[i] = nameOf(t)
		}
		l.problem(name.At, "%s", unknown(what, name.Value, names))
	}
	return found
}

var fileName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)
