package extract

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"paperpipe/internal/extract/bank"
	"paperpipe/internal/extract/ranker"
	"paperpipe/internal/extract/selector"
)

// A selector's folder has a ranker's files and a bank.
const (
	BankFile     = "bank.bin"
	selectFamily = "select"

	// SelectorVersion numbers a selector's pipeline.json, together with the features that its weights are for.
	SelectorVersion = 1
)

// Base is the neural model that a selector was tuned with.
type Base struct {
	Name     string `json:"name"`     // with its digest
	Location string `json:"location"` // a hub name, or an absolute path
	Tagger   bool   `json:"tagger"`
}

type selectorSettings struct {
	Version int               `json:"version"`
	Family  string            `json:"family"`
	Base    *Base             `json:"base"`
	SHA256  map[string]string `json:"sha256"` // of the other files, since the weights suit no others
	selector.Tuning
	Training SelectorSummary `json:"training"` // for people to read
}

// Selector is an opened folder that TrainSelector made.
type Selector struct {
	selector.Selector
	Base   *Base // nil if it was tuned without a neural model
	digest []byte
}

// Name returns "select@" and a digest of its files.
func (s *Selector) Name() string { return fullName(selectFamily, s.digest) }

// IsSelector reports whether folder is one that TrainSelector made, whole or not.
func IsSelector(folder string) bool {
	if _, fam, err := readSettings(folder); err == nil {
		return folder != "" && fam == selectFamily
	}
	_, err := os.Stat(filepath.Join(folder, BankFile))
	return folder != "" && err == nil
}

// SelectorBase returns the neural model that a selector was tuned with, or nil, without loading the rest.
func SelectorBase(folder string) (*Base, error) {
	settings, err := readSelectorSettings(folder)
	return settings.Base, err
}

func readSelectorSettings(folder string) (s selectorSettings, err error) {
	path := filepath.Join(folder, SettingsFile)
	switch version, _, err := readSettings(folder); {
	case !IsSelector(folder):
		return s, fmt.Errorf("%s is not a folder made by `pipeline run train --recipe select`", folder)
	case err != nil:
		return s, fmt.Errorf("%w; %s", err, advice)
	case version > SelectorVersion:
		return s, fmt.Errorf("%s has version %d and this build reads up to %d; upgrade pipeline", path, version, SelectorVersion)
	}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &s)
	}
	if err == nil && !s.Valid() {
		err = errors.New("it lacks a weight for each feature")
	}
	if err != nil {
		return s, fmt.Errorf("%s: %w; %s", path, err, advice)
	}
	return s, nil
}

// OpenSelector loads the selector in a folder.
func OpenSelector(folder string) (*Selector, error) {
	settings, err := readSelectorSettings(folder)
	if err != nil {
		return nil, err
	}
	s := &Selector{Base: settings.Base, digest: fmt.Append(nil, settings.SHA256, settings.Tuning)}
	s.Tuning = settings.Tuning
	if s.Ranker, err = readPart(folder, WeightsFile, settings, ranker.Decode); err != nil {
		return nil, err
	}
	if s.Bank, err = readPart(folder, BankFile, settings, bank.Decode); err != nil {
		return nil, err
	}
	return s, nil
}

func readPart[T any](folder, name string, settings selectorSettings, decode func([]byte) (*T, error)) (*T, error) {
	path := filepath.Join(folder, name)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, advice)
	}
	if checksum(data) != settings.SHA256[name] {
		return nil, fmt.Errorf("%s is damaged, or is not the one that the selector was tuned with; %s", path, advice)
	}
	part, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return part, nil
}

func checksum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }
