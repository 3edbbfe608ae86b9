package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"paperpipe/internal/model/hub"
	"paperpipe/internal/model/ort"
	"paperpipe/internal/model/safetensors"
	"paperpipe/internal/model/words"
)

const cardFile = "README.md"

// optionalFiles are fetched if the model has them.
var optionalFiles = []string{
	settingsFile, generationFile, crfFile, "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json",
}

// vocabularies lists the forms that a tokenizer comes in, in the order that package tokenizer prefers them.
var vocabularies = [][]string{
	{"tokenizer.json"}, {"sentencepiece.bpe.model"}, {"spiece.model"}, {"vocab.json", "merges.txt"}, {"vocab.txt"}, {words.File},
}

// Fetch downloads the files that Open or OpenEncoder needs of a model on the
// hub, and returns their folder. Given a folder, it returns that. A nil log is silent.
func Fetch(ctx context.Context, name string, log *slog.Logger) (folder string, err error) {
	if folder, err = locate(ctx, name, wanted{weights: true, check: checkEncoder}, log); err == nil {
		err = checkEncoder(folder)
	}
	if err != nil {
		return "", fmt.Errorf("model %s: %w", name, err)
	}
	return folder, nil
}

// FetchBase returns the folder of a model to train from, which may be of any
// architecture. Of one on the hub it downloads the config, the tokenizer, the
// model card if there is one and, if asked, the weights. A nil log is silent.
func FetchBase(ctx context.Context, nameOrFolder string, weights bool, log *slog.Logger) (folder string, err error) {
	if folder, err = locate(ctx, nameOrFolder, wanted{card: true, weights: weights}, log); err != nil {
		return "", fmt.Errorf("model %s: %w", nameOrFolder, err)
	}
	return folder, nil
}

// wanted says what to download besides the config and the tokenizer.
type wanted struct {
	card, weights bool
	// check refuses a model by its config and settings, before anything large is downloaded.
	check func(folder string) error
}

// locateToRun returns the absolute path of the folder of a model that is about to be loaded.
func locateToRun(ctx context.Context, nameOrFolder string, check func(folder string) error, log *slog.Logger) (string, error) {
	if err := ort.Available(); err != nil {
		return "", err
	}
	return locate(ctx, nameOrFolder, wanted{weights: true, check: check}, log)
}

// locate returns the absolute path of a model's folder. A folder wins over a hub name that is spelled alike.
func locate(ctx context.Context, nameOrFolder string, w wanted, log *slog.Logger) (string, error) {
	info, err := os.Stat(nameOrFolder)
	switch {
	case err == nil && info.IsDir():
		return filepath.Abs(nameOrFolder)
	case err == nil:
		return "", errors.New("it is a file; give --model the folder that holds config.json and the weights")
	case hub.IsName(nameOrFolder):
		return download(ctx, nameOrFolder, w, log)
	case errors.Is(err, fs.ErrNotExist):
		return "", errors.New("no such folder, and not a hub name such as " + suggested)
	}
	return "", err
}

func download(ctx context.Context, name string, w wanted, log *slog.Logger) (string, error) {
	snapshot, err := hub.Open(ctx, name, log)
	if err != nil {
		return "", err
	}
	if err := need(ctx, snapshot, configFile); err != nil {
		return "", err
	}
	if w.check != nil {
		if _, err := snapshot.Fetch(ctx, settingsFile); err != nil {
			return "", err
		}
		if err := w.check(snapshot.Folder()); err != nil {
			return "", err
		}
	}
	source, err := preferSafetensors(ctx, snapshot)
	if err != nil {
		return "", err
	}
	if err := fetchSettings(ctx, source); err != nil {
		return "", err
	}
	if w.card {
		if _, err := source.Fetch(ctx, cardFile); err != nil {
			return "", err
		}
	}
	if w.weights {
		if err := fetchWeights(ctx, source); err != nil {
			return "", err
		}
	} else if snapshot.Superseding() {
		return source.Folder(), nil // offline runs keep the older commit, which may have its weights
	}
	return source.Folder(), errors.Join(source.Keep(), snapshot.Keep())
}

// preferSafetensors returns the snapshot itself or, if it has no safetensors, the hub's conversion if there is one.
func preferSafetensors(ctx context.Context, s *hub.Snapshot) (*hub.Snapshot, error) {
	if found, err := hasAny(ctx, s, safetensors.SingleFile, safetensors.IndexFile); found || err != nil {
		return s, err
	}
	converted, err := s.Conversion(ctx)
	return cmp.Or(converted, s), err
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
	for _, format := range formats {
		if found, err := s.Fetch(ctx, format.Single); found || err != nil {
			return err
		}
		if found, err := s.Fetch(ctx, format.Index); err != nil {
			return err
		} else if found {
			shards, err := safetensors.Shards(filepath.Join(s.Folder(), format.Index))
			if err != nil {
				return err
			}
			return need(ctx, s, shards...)
		}
	}
	return missing(s, safetensors.SingleFile)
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
