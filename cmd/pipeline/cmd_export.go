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

func newExport() *cobra.Command {
	var format, rows, output string
	cmd := &cobra.Command{
		Use:   "export DIR",
		Short: "Write a keyphrase output as JSON Lines or CSV, or for DeepKPG or KPEval",
		Example: `  pipeline export phrases > phrases.jsonl
  pipeline export phrases --format csv --table keyphrases --output phrases.csv
  pipeline export phrases --format deepkpg --output for-deepkpg`,
	}
	choiceFlag(cmd, &format, "format", "what to write", "jsonl", "csv", "deepkpg", "kpeval")
	choiceFlag(cmd, &rows, "table", "for jsonl and csv: a row for each paper, or for each phrase", "papers", "keyphrases")
	cmd.Flags().StringVar(&output, "output", "", "`PATH` of a new file, or of a folder for deepkpg (default: standard output)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		byPhrase := rows == "keyphrases"
		switch {
		case len(args) != 1:
			return run.Usagef("name one folder: the output of `pipeline run keyphrase`")
		case byPhrase && format != "jsonl" && format != "csv":
			return run.Usagef("--table is for jsonl and csv")
		case format == "deepkpg" && output == "":
			return run.Usagef("--format deepkpg writes three files; name their folder with --output")
		case vfs.IsLink(output):
			return run.Usagef("--output must be a local path or an s3:// URL")
		}
		folder, err := export.Open(args[0])
		if errors.Is(err, export.ErrNotKeyphrases) {
			return run.UsageError{Err: err}
		} else if err != nil {
			return err
		}
		ctx := cmd.Context()
		write := func(to []io.Writer) error {
			switch format {
			case "csv":
				return folder.CSV(ctx, to[0], byPhrase)
			case "kpeval":
				return folder.KPEval(ctx, to[0])
			case "deepkpg":
				return folder.DeepKPG(ctx, to)
			}
			return folder.JSONLines(ctx, to[0], byPhrase)
		}
		switch {
		case output == "":
			err = write([]io.Writer{cmd.OutOrStdout()})
		case format == "deepkpg":
			err = writeNew(output, export.DeepKPGFiles, write)
		default:
			err = writeNew(vfs.Dir(output), []string{vfs.Base(output)}, write)
		}
		if err == nil && folder.WithoutGold > 0 {
			newConsole(cmd, false).Logger().Warn("some papers have no stored gold phrases, so their target is empty", "papers", folder.WithoutGold)
		}
		return err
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
