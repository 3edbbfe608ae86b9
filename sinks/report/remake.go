package report

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"

	"paperpipe/internal/run/metrics"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/vfs"
)

// Remake draws a folder's page again from what the folder holds, and changes nothing else in it.
// It returns an error, after saving the page, if a part could not be drawn.
func Remake(ctx context.Context, dir string, log *slog.Logger) (err error) {
	manifest, err := store.ReadManifest(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is not the output of a finished run: %w", vfs.Display(dir), err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", vfs.Display(dir), err)
	}
	s, err := store.Open(dir, store.Options{Job: manifest.Job, Log: log, Interrupt: ctx.Done()})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()

	r := Result{Output: dir, Files: s.Manifest().Files, Log: log}
	r.Locate = func(f store.File) (string, error) { return s.Path(f), nil }
	if err := r.readJSON(store.MetricsFile, &r.Metrics); err != nil {
		return fmt.Errorf("%w; run `pipeline run %s` into this folder again", err, manifest.Job)
	}
	if r.FormatVersion > metrics.Version {
		return store.TooNew(store.MetricsFile, r.FormatVersion, metrics.Version)
	}
	if r.Job != manifest.Job {
		return fmt.Errorf("%s is not that of `pipeline run %s`; run the job into this folder again", store.MetricsFile, manifest.Job)
	}
	// A commit writes the manifest anew. Decoded settings would lose their order, and a large seed its digits.
	var verbatim struct{ Settings map[string]json.RawMessage }
	if err := r.readJSON(store.ManifestFile, &verbatim); err != nil {
		return err
	}
	change := store.Change{Inputs: s.Manifest().Inputs}
	if verbatim.Settings != nil {
		change.Settings = map[string]any{}
	}
	for name, value := range verbatim.Settings {
		change.Settings[name] = value
	}

	page, err := r.HTML(change.Settings, change.Inputs)
	if err != nil {
		return err
	}
	change.Summaries = map[string][]byte{store.ReportFile: page}
	if err := s.Publish(change); err != nil {
		return err
	}
	if r.incomplete {
		return fmt.Errorf("%w; `pipeline verify` checks the folder's files", ErrIncomplete)
	}
	return nil
}

// ErrIncomplete means that the page was saved without some part.
var ErrIncomplete = errors.New(store.ReportFile + " is incomplete")

func (r *Result) readJSON(name string, into any) error {
	path, err := r.Locate(store.File{Path: name})
	if err != nil {
		return err
	}
	data, err := vfs.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s is damaged: %w", name, err)
	}
	return nil
}
