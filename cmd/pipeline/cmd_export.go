package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"paperpipe/internal/run"
	"paperpipe/internal/storage/vfs"
	"paperpipe/sinks/export"
)

// deepKPGFiles are named as DeepKPG's evaluate.py looks for them, given --file_prefix pipeline.
var deepKPGFiles = []string{"test.source", "test.target", "pipeline_hypotheses.txt"}

func newExport() *cobra.Command {
	var o export.Options
	var output string
	cmd := &cobra.Command{
		Use:   "export DIR",
		Short: "Write a keyphrase output as JSON Lines or CSV, or for DeepKPG or KPEval",
		Example: `  pipeline export phrases > phrases.jsonl
  pipeline export phrases --format csv --table keyphrases --output phrases.csv
  pipeline export phrases --format deepkpg --output for-deepkpg`,
	}
	choiceFlag(cmd, &o.Format, "format", "what to write", "jsonl", "csv", "deepkpg", "kpeval")
	choiceFlag(cmd, &o.Table, "table", "for jsonl and csv: a row for each paper, phrase or concept", "papers", "keyphrases", "concepts")
	cmd.Flags().StringVar(&output, "output", "", "`PATH` of a new file, or of a folder for deepkpg (default: standard output)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		o.Log = newConsole(cmd, false).Logger()
		write := func(to []io.Writer) error {
			err := export.Write(cmd.Context(), args[0], o, to...)
			if errors.Is(err, export.ErrUsage) {
				return run.UsageError{Err: err}
			}
			return err
		}
		switch {
		case len(args) != 1:
			return run.Usagef("name one folder: the output of `pipeline run keyphrase`")
		case o.Format == "deepkpg" && output == "":
			return run.Usagef("--format deepkpg writes three files; name their folder with --output")
		case vfs.IsLink(output):
			return run.Usagef("--output must be a local path or an s3:// URL")
		case output == "":
			return write([]io.Writer{cmd.OutOrStdout()})
		case o.Format == "deepkpg":
			return writeNew(output, deepKPGFiles, write)
		}
		return writeNew(vfs.Dir(output), []string{vfs.Base(output)}, write)
	}
	return cmd
}

// writeNew makes files that do not exist yet, and leaves none if it fails.
func writeNew(dir string, names []string, write func([]io.Writer) error) (err error) {
	if vfs.IsURL(dir) {
		return uploadNew(dir, names, write)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	var files []*os.File
	var writers []io.Writer
	defer func() {
		for _, f := range files {
			err = errors.Join(err, f.Close())
		}
		for i := 0; i < len(files) && err != nil; i++ {
			_ = os.Remove(files[i].Name())
		}
	}()
	for _, name := range names {
		path := filepath.Join(dir, name)
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if errors.Is(err, os.ErrExist) {
			return run.Usagef("%s exists; delete it or choose another --output", path)
		} else if err != nil {
			return err
		}
		files, writers = append(files, f), append(writers, f)
	}
	return write(writers)
}
