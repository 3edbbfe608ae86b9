package main

import (
	"github.com/spf13/cobra"

	"paperpipe/sources"
)

// readingFlags say what the content of an input cannot.
func readingFlags(cmd *cobra.Command, encoding, recordList *string) {
	define(cmd, "encoding", "NAME", "", "encoding of text input that has no byte-order mark, such as windows-1252 (default UTF-8)", func(name string) error {
		*encoding = name
		return sources.Options{Encoding: name}.Validate()
	})
	cmd.Flags().StringVar(recordList, "records", "", "dotted `PATH` of the list of records in a JSON file that wraps them")
}
