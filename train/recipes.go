package train

import (
	"fmt"

	"go.yaml.in/yaml/v3"

	"paperpipe/internal/run"
	"paperpipe/train/internal/trainer"
)

// Recipe is something that Run can train.
type Recipe struct{ Name, About string }

// Choice names a recipe, and says what to change in it.
type Choice = trainer.Choice

// MaxTokens is the most that a recipe may read or write.
const MaxTokens = trainer.MaxTokens

// Recipes lists the built-in ones.
func Recipes() (all []Recipe) {
	for _, name := range trainer.AllNames() {
		all = append(all, Recipe{name, trainer.About(name)})
	}
	return all
}

// Settings returns all those of a neural recipe, as a YAML file that is itself a recipe.
func Settings(c Choice) (string, error) {
	if trainer.Native[c.Recipe] != "" {
		return "", run.Usagef("recipe %s has no settings", c.Recipe)
	}
	recipe, err := c.Resolve()
	if err != nil {
		return "", run.UsageError{Err: err}
	}
	settings, err := yaml.Marshal(recipe)
	return fmt.Sprintf("extends: %s\n%s", recipe.Name, settings), err
}
