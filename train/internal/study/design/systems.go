package design

import (
	"cmp"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"
	"go.yaml.in/yaml/v3"

	"paperpipe/internal/model/hub"
	"paperpipe/internal/score/published"
	"paperpipe/stages/keyphrase"
	"paperpipe/train/internal/trainer"
)

// systems reads a mapping from names to systems, or a list of names and of such mappings.
func (l *loader) systems(n node, own bool) {
	for _, item := range n.some() {
		if item.Kind == yaml.ScalarNode {
			l.system(item, node{&yaml.Node{Tag: "!!null"}, n.file, l}, own)
			continue
		}
		for _, p := range item.pairs() {
			l.system(p.key, p.value, own)
		}
	}
}

func (l *loader) system(name, n node, own bool) {
	s := &System{Name: name.line(), At: name.place(), own: own}
	var recipe, model, base Setting
	var forRecipes, forNeural []Setting // keys that only those may have
	only := func(kinds *[]Setting, key string, read func(node)) func(node) {
		return func(n node) { *kinds = append(*kinds, Setting{Key: key, At: n.place()}); read(n) }
	}
	n.read(keys{
		"recipe":   func(n node) { recipe = n.setting("recipe") },
		"model":    func(n node) { model = n.setting("model") },
		"base":     only(&forRecipes, "base", func(n node) { base = n.setting("base") }),
		"size":     only(&forNeural, "size", func(n node) { s.Tiny = n.oneOf("size", "paper", "tiny") == "tiny" }),
		"set":      only(&forNeural, "set", func(n node) { s.set = n.recipeSettings() }),
		"seeds":    only(&forRecipes, "seeds", func(n node) { s.seeds = n.seeds() }),
		"sizes":    only(&forRecipes, "sizes", func(n node) { s.sizes = n.sizes() }),
		"train-on": only(&forRecipes, "train-on", func(n node) { s.trainOnName = n.setting("") }),
		"predict":  func(n node) { s.Predict = n.flags(l.Predict, "flag of keyphrase") },
		"choose":   func(n node) { s.choose = n.criterion() },
		"paper":    func(n node) { s.paper = n.setting("") },
		"predict-on": func(n node) {
			for _, p := range n.pairs() {
				s.predictOn = append(s.predictOn, override{p.key.setting(""), p.value.flags(l.Predict, "flag of keyphrase")})
			}
		},
		"search": func(n node) {
			if s.search = n.search(); slices.ContainsFunc(s.search, func(values []Setting) bool { return isSetting(values[0].Key) }) {
				forNeural = append(forNeural, Setting{Key: "a search of a recipe's settings", At: n.place()})
			}
		},
	})
	if recipe.Key == "" && model.Key == "" { // the name says which
		switch lower := strings.ToLower(s.Name); {
		case slices.Contains(trainer.AllNames(), lower):
			recipe = Setting{"recipe", lower, s.At}
		case slices.Contains(keyphrase.Names(), lower):
			model = Setting{"model", lower, s.At}
		case strings.Contains(s.Name, "/") || exists(s.Name):
			model = Setting{"model", s.Name, s.At}
		case nearest(s.Name, slices.Concat(trainer.AllNames(), keyphrase.Names())) != "":
			name.problem("%s", unknown("recipe or model", s.Name, slices.Concat(trainer.AllNames(), keyphrase.Names())))
		case s.Name != "":
			name.problem("%.80q is neither a recipe nor a model; say which it uses with `recipe:` or `model:`", s.Name)
		}
	}
	var unfit []Setting
	switch s.Recipe, s.start = recipe.Value, base; {
	case recipe.Key != "" && model.Key != "":
		name.problem("%s has both a recipe and a model; to start a recipe from a model, call that its base", s.Name)
		s.Recipe, s.start = "", Setting{}
	case model.Key != "":
		s.start, unfit = model, slices.Concat(forRecipes, forNeural)
	case trainer.Native[s.Recipe] != "":
		if unfit = forNeural; s.Recipe == trainer.Ranker && base.Key != "" {
			unfit = append(unfit, base)
		}
	case s.Recipe != "" && !slices.Contains(trainer.Names(), s.Recipe):
		if s.Recipe = expandHome(s.Recipe); !exists(s.Recipe) {
			l.problem(recipe.At, "%s", unknown("recipe", s.Recipe, trainer.AllNames()))
			s.Recipe, s.start = "", Setting{}
		}
	}
	for _, key := range unfit {
		l.problem(key.At, "%s does not apply to %s %s", key.Key, cmp.Or(model.Key, recipe.Key), cmp.Or(model.Value, recipe.Value))
	}
	switch other := l.systemCalled(s.Name); {
	case other != nil && other.own && !own: // it takes the place of an included one
	case other != nil:
		name.problem("there is already a system called %q, at %s", s.Name, other.At)
	case s.Name != "":
		l.Study.Systems = append(l.Study.Systems, s)
	}
}

func systemName(s *System) string { return s.Name }

func (l *loader) systemCalled(name string) *System { return find(l.Study.Systems, name, systemName) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// settingNames lists the keys of a recipe that a study may set. The base has a key of its own.
var settingNames = sync.OnceValue(func() (names []string) {
	for field := range reflect.TypeFor[trainer.Recipe]().Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); !slices.Contains([]string{"", "-", "about", "base"}, name) {
			names = append(names, name)
		}
	}
	return names
})

func isSetting(key string) bool { return slices.Contains(settingNames(), key) }

func (n node) recipeSettings() []Setting { return n.l.checkSettings(n.settings()) }

// checkSettings returns those whose keys a recipe has. Their values are checked with each recipe that gets them.
func (l *loader) checkSettings(all []Setting) (known []Setting) {
	for _, s := range all {
		switch s.Key = strings.ReplaceAll(s.Key, "-", "_"); {
		case isSetting(s.Key):
			known = append(known, s)
		case s.Key == "base":
			l.problem(s.At, "give base beside a system's recipe, and not among its settings")
		default:
			l.problem(s.At, "%s", unknown("setting", s.Key, settingNames()))
		}
	}
	return known
}

// search reads the values to try of each key, which is a recipe's setting or else a flag of keyphrase.
// A flag that has a dash in its name stays the flag.
func (n node) search() (all [][]Setting) {
	trials := 1
	for _, p := range n.pairs() {
		var values []Setting
		for _, item := range p.value.some() {
			s := item.valueOf(p.key)
			switch spelt := strings.ReplaceAll(s.Key, "-", "_"); {
			case slices.ContainsFunc(values, func(v Setting) bool { return v.Value == s.Value }):
				item.problem("%s is given twice", s)
			case isSetting(spelt) && (spelt == s.Key || !slices.Contains(n.l.Predict.Names, s.Key)):
				s.Key = spelt
				values = append(values, s)
			case !slices.Contains(n.l.Predict.Names, s.Key):
				p.key.problem("%s", unknown("setting", s.Key, slices.Concat(settingNames(), n.l.Predict.Names)))
			case s.Key == "encoder":
				p.key.problem("an encoder cannot be searched; give each its own system")
			case n.l.checkFlag(n.l.Predict, "setting", s):
				values = append(values, s)
			}
		}
		if len(values) > 0 {
			all, trials = append(all, values), trials*len(values)
		}
		if trials > maxCells {
			n.problem("this search has over %s cells; try fewer values", humanize.Comma(maxCells))
			return nil
		}
	}
	return all
}

// linkSystems looks up what the systems name: one another, data sets, and the paper's methods.
func (l *loader) linkSystems() {
	for _, pair := range l.given.Set {
		key, value, ok := strings.Cut(pair, "=")
		if at := (Place{File: "--set"}); !ok {
			l.problem(at, "%.40q is not KEY=VALUE", pair)
		} else {
			l.flagged = append(l.flagged, l.checkSettings([]Setting{{key, value, at}})...)
		}
	}
	for _, s := range l.Study.Systems {
		s.trainOn = lookUp(l, "data set", l.Study.sets, s.trainOnName, func(d *DataSet) string { return d.Name })
		s.Choose = *cmp.Or(s.choose, l.Study.choose, &Criterion{Measure: Measure{"all", "@M"}})
		for _, o := range s.predictOn {
			lookUp(l, "test set", l.Study.Tests, o.test, testName)
		}
		l.linkStart(s)
		builtin := cmp.Or(s.Recipe, s.Start)
		if s.Neural() {
			if r, err := (trainer.Choice{Recipe: s.Recipe, Base: "any"}).Resolve(); err == nil {
				builtin, s.pretrains = r.Name, r.Family == trainer.Pretrain
			}
		}
		if s.pretrains && len(s.sizes) > 0 {
			l.problem(s.At, "sizes count labelled papers, and %s pre-trains", s.Name)
		}
		switch s.paper.Value {
		case "":
			s.Paper = find(published.Methods(), builtin, func(m *published.Method) string { return m.Ours })
		case "none":
		default:
			s.Paper = lookUp(l, "method of the paper", published.Methods(), s.paper, func(m *published.Method) string { return m.Name })
		}
	}
	for _, s := range l.Study.Systems {
		for p, steps := s.Parent, 0; p != nil && steps <= len(l.Study.Systems); p, steps = p.Parent, steps+1 {
			if p == s {
				l.problem(s.start.At, "%s starts from itself, by way of %s", s.Name, s.Parent.Name)
				s.Recipe, s.Parent = "", nil
				break
			}
		}
	}
}

// linkStart decides what a base or model is: a built-in one, a system, a folder or a hub name, in that order.
func (l *loader) linkStart(s *System) {
	name := expandHome(s.start.Value)
	var known []string
	if s.Recipe == "" {
		known = keyphrase.Names()
	}
	if name == "" || slices.Contains(known, name) {
		s.Start = name
		return
	}
	for _, other := range l.Study.Systems {
		if other != s {
			known = append(known, other.Name)
		}
	}
	switch parent := l.systemCalled(name); {
	case parent != nil && parent != s:
		if s.Parent = parent; parent.Recipe == "" && parent.start.Value != "" {
			l.problem(s.start.At, "%s trains nothing; name its model here instead", name)
			s.Recipe, s.Parent = "", nil
		}
	case exists(name), strings.ContainsAny(name, `/\`), hub.IsName(name) && nearest(name, known) == "":
		s.Start = name
	default:
		l.problem(s.start.At, "%s", unknown(s.start.Key, name, known))
		s.Recipe = ""
	}
}

// Neural reports whether the system trains with PyTorch.
func (s *System) Neural() bool { return s.Recipe != "" && trainer.Native[s.Recipe] == "" }

// StartsAt is where the file names the system's base or model.
func (s *System) StartsAt() Place { return cmp.Or(s.start.At, s.At) }

// sound reports whether the system can have cells. One that cannot has been complained of.
func (s *System) sound() bool {
	if s.Parent != nil {
		return s.Parent.sound()
	}
	return s.Recipe != "" || s.Start != ""
}

// learns reports whether the system's model depends on a seed and on training papers.
func (s *System) learns() bool { return s.Recipe != "" || s.Parent != nil }
