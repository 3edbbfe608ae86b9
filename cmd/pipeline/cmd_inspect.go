package main

import (
	"github.com/spf13/cobra"

	"paperpipe/internal/run"
	"paperpipe/internal/run/audit"
	"paperpipe/internal/run/inspect"
	"paperpipe/internal/run/progress"
	"paperpipe/sources"
)

func newInspect() *cobra.Command {
	var id string
	var show int
	var o sources.Options
	cmd := &cobra.Command{
		Use:   "inspect PATH...",
		Short: "Say what a file is, or what became of a record",
		Long: `Name each input's layout, show a few records as understood, and estimate what
prep would keep and cost. With --id, look a record up in an output folder.`,
		Example: `  pipeline inspect dumps/metadata_0.jsonl.gz
  pipeline inspect odd.jsonl --field title=meta.name --field abstract=meta.summary
  pipeline inspect corpus --id 77490025`,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) == 0:
				return run.Usagef("name a file or folder")
			case id == "":
				o.Stdin, o.Log = cmd.InOrStdin(), progress.New(cmd.ErrOrStderr(), false).Logger()
				return run.Named(inspect.Inputs(cmd.Context(), cmd.OutOrStdout(), args, o, show))
			case len(args) > 1:
				return run.Usagef("--id takes one output folder")
			}
			return run.Named(audit.Trace(cmd.Context(), cmd.OutOrStdout(), args[0], id))
		},
	}
	cmd.Flags().StringVar(&id, "id", "", "tell what became of the record with this `ID`, DOI or PMID")
	define(cmd, "show", "N", "3", "records to show of each kind of input", count(0, 1000, into(&show)))
	fieldFlag(cmd, &o.Fields)
	readingFlags(cmd, &o.Encoding, &o.RecordList)
	return cmd
}
