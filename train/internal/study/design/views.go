package design

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

func (l *loader) views(n node, tables bool) {
	for _, p := range n.pairs() {
		v := &View{Kind: Table, Name: p.key.text(), at: p.key.place()}
		known := keys{
			"title":   func(n node) { v.Title = n.line() },
			"note":    func(n node) { v.Note = n.line() },
			"systems": func(n node) { v.systems = n.names() },
			"tests":   func(n node) { v.tests = n.names() },
		}
		if !tables {
			v.Kind, known["kind"] = Curve, func(node) {}
			for _, entry := range p.value.pairs() {
				if entry.key.Value == "kind" {
					v.Kind = entry.value.oneOf("kind of figure", Curve, Speed, Examples)
				}
			}
		}
		l.viewKeys(v, known)
		p.value.read(known)
		switch {
		case !fileName.MatchString(v.Name):
			p.key.problem("%.80q names files, so it may have only letters, digits, - and _; give other text as its title", v.Name)
		case slices.ContainsFunc(l.Study.Views, func(other *View) bool { return strings.EqualFold(other.Name, v.Name) }):
			p.key.problem("there are two tables or figures called %q", v.Name)
		default:
			l.Study.Views = append(l.Study.Views, v)
		}
	}
}

// viewKeys adds the keys that only some kinds of view have.
func (l *loader) viewKeys(v *View, known keys) {
	distinct := func(n node, what string, choices []string) (chosen []string) {
		for _, item := range n.some() {
			if choice := strings.TrimPrefix(item.oneOf(what, choices...), "F1"); !slices.Contains(chosen, choice) {
				chosen = append(chosen, choice)
			}
		}
		return chosen
	}
	if v.Kind == Table || v.Kind == Curve {
		known["sizes"] = func(n node) { v.sizes = n.sizes() }
		known["phrases"] = func(n node) { v.Phrases = distinct(n, "group of phrases", phraseGroups) }
		known["measures"] = func(n node) { v.CutOffs = distinct(n, "measure", f1Names) }
	} else {
		known["papers"] = func(n node) { v.Papers = n.count(1, math.MaxInt32) }
	}
	switch v.Kind {
	case Table:
		known["against"] = func(n node) { v.against = n.setting("") }
		known["paper-table"] = func(n node) { v.PaperTable = int(n.count(1, 12)) }
	case Speed:
		known["repeats"] = func(n node) { v.Repeats = int(n.count(1, 100)) }
		known["runs"] = func(n node) {
			for _, p := range n.pairs() {
				v.Runs = append(v.Runs, Run{p.key.line(), p.value.flags(l.Predict, "flag of keyphrase")})
			}
		}
	case Examples:
		known["titles"] = func(n node) {
			for _, title := range n.names() {
				v.Titles = append(v.Titles, title.Value)
			}
		}
	}
}

// linkViews gives every view its rows and test sets, and the systems that none shows a table of their own.
func (l *loader) linkViews(file Place) {
	unshown := slices.DeleteFunc(slices.Clone(l.Study.Systems), func(s *System) bool { return !s.own || s.pretrains })
	own := slices.Clone(unshown)
	for _, v := range l.Study.Views {
		systems := own
		if v.systems != nil {
			systems = nil
		}
		for _, name := range v.systems {
			switch s := lookUp(l, "system", l.Study.Systems, name, systemName); {
			case s == nil:
			case s.pretrains:
				l.problem(name.At, "%s pre-trains, and writes no keyphrases; show a system that has it as its base", s.Name)
			case slices.Contains(systems, s):
				l.problem(name.At, "%s is given twice", s.Name)
			default:
				systems = append(systems, s)
			}
		}
		if v.systems == nil && len(own) == 0 {
			l.problem(v.at, "%s has no systems; list some", v.Name)
		}
		l.linkView(v, systems)
		unshown = slices.DeleteFunc(unshown, func(s *System) bool { return slices.Contains(systems, s) })
	}
	// A system that is there for others to start from need not be scored.
	unshown = slices.DeleteFunc(unshown, func(s *System) bool {
		return len(l.Study.Views) > 0 && slices.ContainsFunc(l.Study.Systems, func(other *System) bool { return other.Parent == s })
	})
	add := func(kind, name, title string, systems []*System) {
		for slices.ContainsFunc(l.Study.Views, func(v *View) bool { return strings.EqualFold(v.Name, name) }) {
			name = "other-" + name
		}
		if v := (&View{Kind: kind, Name: name, Title: title, at: file}); len(systems) > 0 {
			l.linkView(v, systems)
			l.Study.Views = append(l.Study.Views, v)
		}
	}
	add(Table, "results", "Results", unshown)
	add(Curve, "sizes", "By the number of training papers", slices.DeleteFunc(slices.Clone(unshown), func(s *System) bool { return len(l.sizesOf(s, nil)) < 2 }))
	if len(l.Study.Views) == 0 && len(l.problems) == 0 && !slices.ContainsFunc(l.Study.Systems, func(s *System) bool { return s.own }) {
		l.problem(file, "there is nothing to run; list some models and recipes under `systems`")
	}
}

func (l *loader) linkView(v *View, systems []*System) {
	for _, name := range v.tests {
		if t := lookUp(l, "test set", l.Study.Tests, name, testName); t != nil && !slices.Contains(v.Tests, t) {
			v.Tests = append(v.Tests, t)
		}
	}
	if v.tests == nil {
		if v.Tests = l.Study.Tests; v.Kind != Table {
			v.Tests = v.Tests[:min(1, len(v.Tests))]
		}
	}
	if len(l.Study.Tests) == 0 {
		l.problem(v.at, "there is no test set; give labelled papers as `test`")
	}
	v.Title = cmp.Or(v.Title, v.Name)
	switch v.Kind {
	case Table:
		v.Phrases, v.CutOffs = firstGiven(v.Phrases, []string{"present", "absent"}), firstGiven(v.CutOffs, []string{"@5", "@M"})
		v.Against = lookUp(l, "system of this table", systems, v.against, systemName)
	case Curve:
		v.Phrases, v.CutOffs = firstGiven(v.Phrases, []string{"present"}), firstGiven(v.CutOffs, []string{"@M"})
	case Speed:
		v.Runs, v.Repeats = firstGiven(v.Runs, []Run{{Name: "default"}}), cmp.Or(v.Repeats, 3)
	case Examples:
		v.Papers = cmp.Or(v.Papers, int64(len(v.Titles)), 4)
		if v.Papers > 100 {
			l.problem(v.at, "a figure shows at most 100 examples")
		}
	}
	for _, s := range systems {
		if !s.sound() {
			continue
		}
		sizes := l.sizesOf(s, v.sizes)
		if v.Kind == Speed || v.Kind == Examples {
			sizes = sizes[len(sizes)-1:]
		}
		for _, size := range sizes {
			row := &Row{System: s, Size: size, Label: s.Name, Cells: map[*TestSet][]*Cell{}}
			if len(sizes) > 1 {
				row.Label += ", " + size.Words()
			}
			v.Rows = append(v.Rows, row)
		}
	}
}

// sizesOf returns those that a system is shown at, the largest last.
func (l *loader) sizesOf(s *System, ofView []Size) []Size {
	switch {
	case s.Recipe == "" && s.Parent != nil:
		return l.sizesOf(s.Parent, ofView)
	case s.Recipe == "" || s.pretrains:
		return []Size{{}}
	}
	return firstGiven(ofView, s.sizes, l.Study.sizes, []Size{{}})
}

func (l *loader) seedsOf(s *System) []uint64 {
	switch {
	case s.Recipe == "" && s.Parent != nil:
		return l.seedsOf(s.Parent)
	case s.Recipe == "":
		return []uint64{0}
	}
	return firstGiven(s.seeds, l.Study.seeds, []uint64{l.given.Seed})
}
