package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/vfs"
)

const logFormat = "log-format"

func logFormatFlag(cmd *cobra.Command) {
	choiceFlag(cmd, new(string), logFormat, "log as text, or as a JSON object a line", "text", "json")
}

func logsJSON(cmd *cobra.Command) bool {
	flag := cmd.Flags().Lookup(logFormat)
	return flag != nil && strings.EqualFold(flag.Value.String(), "json")
}

// newConsole returns the console that a command's flags ask for.
func newConsole(cmd *cobra.Command, quiet bool) *progress.Console {
	if logsJSON(cmd) {
		return progress.NewJSON(cmd.ErrOrStderr(), quiet)
	}
	return progress.New(cmd.ErrOrStderr(), quiet)
}

// lastWords says why the command exits, in the format of its log.
func lastWords(cmd *cobra.Command, code int, message string) {
	if message = vfs.Redact(message); logsJSON(cmd) {
		newConsole(cmd, true).Logger().Error(message, "exit_code", code)
	} else {
		fmt.Fprintln(cmd.ErrOrStderr(), "pipeline:", message)
	}
}
