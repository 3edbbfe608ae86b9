package main

import (
	"cmp"
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"paperpipe/internal/run"
	"paperpipe/train"
	"paperpipe/train/trainer"
)

func newRecipes() *cobra.Command {
	var choice trainer.Choice
	var size string
	cmd := &cobra.Command{
		Use:       "recipes [NAME]",
		Short:     "List what 'run train' can train, or print one recipe's settings",
		Long:      "With a name, print the settings in force, as a file that you can edit and give to --recipe.",
		Example:   "  pipeline recipes\n  pipeline recipes scibart --set batch=64 > mine.yaml",
		ValidArgs: trainer.Names(),
		RunE: func(cmd *cobra.Command, args []string) error {
			out := cmd.OutOrStdout()
			if len(args) == 0 {
				table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
				for _, name := range train.Names() {
					fmt.Fprintf(table, "%s\t%s\n", name, cmp.Or(train.Native[name], trainer.About(name)))
				}
				return table.Flush()
			}
			if err := noArgs(cmd, args[1:]); err != nil {
				return err
			}
			if choice.Recipe, choice.Tiny = args[0], size == "tiny"; train.Native[choice.Recipe] != "" {
				return run.Usagef("recipe %s has no settings", choice.Recipe)
			}
			recipe, err := choice.Resolve()
			if err != nil {
				return run.UsageError{Err: err}
			}
			settings, err := yaml.Marshal(recipe)
			if err == nil {
				_, err = fmt.Fprintf(out, "extends: %s\n%s", recipe.Name, settings)
			}
			return err
		},
	}
	recipeFlags(cmd, &choice, &size)
	return cmd
}
