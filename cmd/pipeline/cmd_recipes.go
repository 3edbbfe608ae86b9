package main

import (
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"paperpipe/train"
)

func newRecipes() *cobra.Command {
	var choice train.Choice
	var size string
	cmd := &cobra.Command{
		Use:       "recipes [NAME]",
		Short:     "List what 'run train' can train, or print one recipe's settings",
		Long:      "With a name, print the settings in force, as a file that you can edit and give to --recipe.",
		Example:   "  pipeline recipes\n  pipeline recipes scibart --set batch=64 > mine.yaml",
		ValidArgs: recipeNames(),
		RunE: func(cmd *cobra.Command, args []string) error {
			out := cmd.OutOrStdout()
			if len(args) == 0 {
				table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
				for _, r := range train.Recipes() {
					fmt.Fprintf(table, "%s\t%s\n", r.Name, r.About)
				}
				return table.Flush()
			}
			if err := noArgs(cmd, args[1:]); err != nil {
				return err
			}
			choice.Recipe, choice.Tiny = args[0], size == "tiny"
			settings, err := train.Settings(choice)
			if err == nil {
				_, err = fmt.Fprint(out, settings)
			}
			return err
		},
	}
	recipeFlags(cmd, &choice, &size)
	return cmd
}

func recipeNames() (names []string) {
	for _, r := range train.Recipes() {
		names = append(names, r.Name)
	}
	return names
}
