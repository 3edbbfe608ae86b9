package trainer

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"

	"paperpipe/internal/storage/decompress"
	"paperpipe/train/internal/selection"

	"go.yaml.in/yaml/v3"
)

//go:embed recipes/*.yaml
var recipeFiles embed.FS

// entry is a recipe as it is written: some settings over those of another.
type entry map[string]yaml.Node

type shelf struct {
	names   []string // in the files' order
	entries map[string]entry
}

var builtin = sync.OnceValue(func() shelf {
	s := shelf{entries: map[string]entry{}}
	paths, _ := fs.Glob(recipeFiles, "recipes/*.yaml")
	for _, path := range paths {
		content, _ := recipeFiles.ReadFile(path)
		var file yaml.Node
		if err := cmp.Or(yaml.Unmarshal(content, &file), yaml.Unmarshal(content, &s.entries)); err != nil {
			panic(err)
		}
		for pair := range slices.Chunk(file.Content[0].Content, 2) {
			if name := pair[0].Value; !strings.HasPrefix(name, "_") {
				s.names = append(s.names, name)
			}
		}
	}
	return s
})

// Ranker is the recipe of the built-in kind of model.
const Ranker = "ranker"

// Native describes the recipes that need no PyTorch.
var Native = map[string]string{
	Ranker:           "The built-in kind of model, without Python",
	selection.Recipe: "Ranks the phrases of a ranker, a bank and any --base together, without Python",
}

// AllNames lists the native recipes, and then the neural ones.
func AllNames() []string { return append([]string{Ranker, selection.Recipe}, Names()...) }

// Names lists the built-in neural recipes.
func Names() []string { return slices.Clone(builtin().names) }

// About describes a built-in recipe in a line.
func About(name string) string { return cmp.Or(Native[name], builtin().entries[name]["about"].Value) }

// Choice is what the user asked for; see the flags of the same names.
type Choice struct {
	Recipe string // a built-in's name, or a YAML file
	Tiny   bool
	Base   string
	Set    []string
}

// Resolve applies, in turn: the built-in recipe, its tiny size, the user's file, --base and --set.
func (c Choice) Resolve() (*Recipe, error) {
	r := &Recipe{Name: c.Recipe}
	var own entry
	if !slices.Contains(builtin().names, c.Recipe) {
		var err error
		if own, err = readRecipe(c.Recipe); err != nil {
			return nil, err
		}
		if r.Name = own["extends"].Value; !slices.Contains(builtin().names, r.Name) {
			return nil, fmt.Errorf("%s: `extends` must name one of `pipeline recipes`", c.Recipe)
		}
		delete(own, "extends")
	}
	r.inherit(r.Name, false)
	published := r.Base
	if c.Tiny {
		r.inherit(r.Name, true)
		r.Tokenizer, r.Base, r.DecoderBase = cmp.Or(r.Tokenizer, r.Base), "", ""
	}
	if err := r.override(own); err != nil {
		return nil, fmt.Errorf("%s: %w", c.Recipe, err)
	}
	if c.Base != "" {
		r.setBase(c.Base)
	}
	set, err := parseSet(c.Set)
	if err == nil {
		err = r.override(set)
	}
	if err != nil {
		return nil, fmt.Errorf("--set: %w", err)
	}
	if r.Base == "" && (published != "" || r.Family == Pretrain || r.Family == Copy) {
		r.Random = "all"
	}
	if r.Family == Bert2Bert {
		r.DecoderBase = cmp.Or(r.DecoderBase, r.Base)
	}
	if err := r.validate(); err != nil {
		return nil, fmt.Errorf("recipe %s: %w", c.Recipe, err)
	}
	return r, nil
}

func (r *Recipe) inherit(name string, tiny bool) {
	e := builtin().entries[name]
	if parent, ok := e["extends"]; ok {
		r.inherit(parent.Value, tiny)
	}
	settings := maps.Clone(e)
	delete(settings, "extends")
	delete(settings, "tiny")
	var err error
	if block := e["tiny"]; tiny {
		settings = nil
		err = block.Decode(&settings)
	}
	if err = cmp.Or(err, r.apply(settings)); err != nil {
		panic(fmt.Errorf("recipe %s: %w", name, err))
	}
}

// setBase drops the old decoder too, which might not fit the new base.
func (r *Recipe) setBase(base string) { r.Base, r.DecoderBase = base, "" }

// override is apply for the user's settings, where a new base or a number of epochs must take effect.
func (r *Recipe) override(settings entry) error {
	if base, ok := settings["base"]; ok {
		r.setBase(base.Value)
	}
	if _, ok := settings["epochs"]; ok {
		r.Steps = 0
	}
	return r.apply(settings)
}

func (r *Recipe) apply(settings entry) error {
	fields := map[string]reflect.Value{}
	for field, value := range reflect.ValueOf(r).Elem().Fields() {
		fields[field.Tag.Get("yaml")] = value
	}
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		node := settings[key]
		where := ""
		if node.Line > 0 {
			where = fmt.Sprintf("line %d: ", node.Line)
		}
		field, ok := fields[key]
		if !ok || key == "-" {
			return fmt.Errorf("%s%.40q is no setting; `pipeline recipes %s` lists them", where, key, r.Name)
		}
		// YAML would cut 1.5 down to 1, and take an empty value for no change.
		lossy := field.CanInt() && node.ShortTag() == "!!float" || node.ShortTag() == "!!null" && field.Kind() != reflect.String
		if field.SetZero(); lossy || node.Decode(field.Addr().Interface()) != nil {
			kinds := map[reflect.Kind]string{reflect.Bool: "true or false", reflect.Float64: "a number", reflect.String: "text, in quotes if it has braces"}
			return fmt.Errorf("%s%s must be %s", where, key, cmp.Or(kinds[field.Kind()], "a whole number"))
		}
	}
	return nil
}

func parseSet(pairs []string) (entry, error) {
	settings := entry{}
	for _, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, fmt.Errorf("%.40q is not KEY=VALUE", pair)
		}
		settings[strings.ReplaceAll(key, "-", "_")] = yaml.Node{Kind: yaml.ScalarNode, Value: value}
	}
	return settings, nil
}

const maxRecipeBytes = 1 << 20

func readRecipe(path string) (e entry, err error) {
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		return nil, fmt.Errorf("%.80q is neither a recipe nor a file; `pipeline recipes` lists them", path)
	} else if info.Size() > maxRecipeBytes {
		return nil, fmt.Errorf("%s is over 1 MB, and so not a recipe", path)
	}
	text, err := decompress.OpenText(path)
	if err != nil {
		return nil, err
	}
	defer text.Close()
	if err := yaml.NewDecoder(text).Decode(&e); err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return e, nil
}
