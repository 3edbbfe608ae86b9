package model

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"paperpipe/internal/hub"
	"paperpipe/internal/model/safetensors"
)

// optionalFiles are fetched if the model has them.
var optionalFiles = []string{
	settingsFile, generationFile, "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json",
}

// vocabularies lists the forms that a tokenizer comes in, in the order that package tokenizer prefers them.
var vocabularies = [][]string{
	{"tokenizer.json"}, {"sentencepiece.bpe.model"}, {"spiece.model"}, {"vocab.json", "merges.txt"}, {"vocab.txt"},
}

// Fetch downloads the files that Open needs of a model on the hub, and returns
// their folder. Given a folder, it returns that. A nil log is silent.
func Fetch(ctx context.Context, name string, log *slog.Logger) (folder string, err error) {
	if folder, err = locate(ctx, name, log); err == nil {
		_, err = readConfig(folder)
	}
	if err != nil {
		return "", fmt.Errorf("model %s: %w", name, err)
	}
	return folder, nil
}

// locate returns the absolute path of a model's folder. A folder wins over a hub name that is spelled alike.
func locate(ctx context.Context, nameOrFolder string, log *slog.Logger) (string, error) {
	info, err := os.Stat(nameOrFolder)
	switch {
	case err == nil && info.IsDir():
		return filepath.Abs(nameOrFolder)
	case err == nil:
		return "", errors.New("it is a file; give --model the folder that holds config.json and the weights")
	case hub.IsName(nameOrFolder):
		return download(ctx, nameOrFolder, log)
	case errors.Is(err, fs.ErrNotExist):
		return "", errors.New("no such folder, and not a hub name such as " + suggested)
	}
	return "", err
}

func download(ctx context.Context, name string, log *slog.Logger) (string, error) {
	snapshot, err := hub.Open(ctx, name, log)
	if err != nil {
		return "", err
	}
	// An unsupported model is refused before its weights are downloaded.
	if err := need(ctx, snapshot, configFile); err != nil {
		return "", err
	}
	if _, err := readConfig(snapshot.Folder()); err != nil {
		return "", err
	}
	source, err := withSafetensors(ctx, snapshot)
	if err != nil {
		return "", err
	}
	if err := fetchSettings(ctx, source); err != nil {
		return "", err
	}
	if err := fetchWeights(ctx, source); err != nil {
		return "", err
	}
	return source.Folder(), errors.Join(source.Keep(), snapshot.Keep())
}

// withSafetensors returns the snapshot itself or, if its weights are pickled, the hub's conversion of it.
func withSafetensors(ctx context.Context, s *hub.Snapshot) (*hub.Snapshot, error) {
	if found, err := hasAny(ctx, s, safetensors.SingleFile, safetensors.IndexFile); found || err != nil {
		return s, err
	}
	if converted, err := s.Conversion(ctx); converted != nil || err != nil {
		return converted, err
	}
	pickled, err := hasAny(ctx, s, pickledFiles...)
	switch {
	case err != nil:
		return nil, err
	case pickled:
		return nil, errPickled
	}
	return nil, missing(s, safetensors.SingleFile)
}

// fetchSettings fetches everything but the weights.
func fetchSettings(ctx context.Context, s *hub.Snapshot) error {
	for _, file := range optionalFiles {
		if _, err := s.Fetch(ctx, file); err != nil {
			return err
		}
	}
	for _, files := range vocabularies {
		if found, err := s.Has(ctx, files[0]); err != nil {
			return err
		} else if found {
			return need(ctx, s, append([]string{configFile}, files...)...)
		}
	}
	return missing(s, vocabularies[0][0])
}

func fetchWeights(ctx context.Context, s *hub.Snapshot) error {
	if found, err := s.Fetch(ctx, safetensors.SingleFile); found || err != nil {
		return err
	}
	if err := need(ctx, s, safetensors.IndexFile); err != nil {
		return err
	}
	shards, err := safetensors.Shards(filepath.Join(s.Folder(), safetensors.IndexFile))
	if err != nil {
		return err
	}
	return need(ctx, s, shards...)
}

func hasAny(ctx context.Context, s *hub.Snapshot, files ...string) (bool, error) {
	for _, file := range files {
		if found, err := s.Has(ctx, file); found || err != nil {
			return found, err
		}
	}
	return false, nil
}

// need fetches files that the model cannot do without.
func need(ctx context.Context, s *hub.Snapshot, files ...string) error {
	for _, file := range files {
		if found, err := s.Fetch(ctx, file); err != nil {
			return err
		} else if !found {
			return missing(s, file)
		}
	}
	return nil
}

func missing(s *hub.Snapshot, file string) error {
	if s.CacheOnly() {
		return fmt.Errorf("the cache lacks its %s; run `pipeline setup --model` for it once with the hub in reach", file)
	}
	return fmt.Errorf("it has no %s on the hub; choose another model, or complete a copy and give --model that folder", file)
}
