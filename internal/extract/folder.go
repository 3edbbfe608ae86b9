package extract

import (
	"context"
	"crypto/sha256"
	_ "embed" // the built-in weights
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"paperpipe/internal/extract/ranker"
	"paperpipe/paper"
)

// The files of a ranker's folder.
const (
	SettingsFile = "pipeline.json"
	WeightsFile  = "ranker.bin"

	family          = "ranker"
	settingsVersion = 2
	maxWeightsBytes = 32 << 20

	advice = "copy the whole folder again, or train it anew"
)

type settings struct {
	Version  int     `json:"version"`
	Family   string  `json:"family"`
	Training Summary `json:"training"` // for people to read; serving needs only the weights
}

// TrainOptions adjusts Train. The files depend on the papers and the seed, not on the workers.
type TrainOptions = ranker.Options

// Summary reports on a training run.
type Summary = ranker.Summary

// Train fits a ranker to the papers that have gold phrases, of which it needs
// 100 or more. It returns, by name, the files of a folder that Open takes.
func Train(ctx context.Context, papers []paper.Paper, o TrainOptions) (files map[string][]byte, summary Summary, err error) {
	model, summary, err := ranker.Train(ctx, papers, o)
	if err != nil {
		return nil, Summary{}, err
	}
	weights, err := model.Encode()
	if err != nil {
		return nil, Summary{}, err
	}
	described, err := json.MarshalIndent(settings{settingsVersion, family, summary}, "", "  ")
	if err != nil {
		return nil, Summary{}, err
	}
	return map[string][]byte{WeightsFile: weights, SettingsFile: append(described, '\n')}, summary, nil
}

type storedRanker struct {
	*ranker.Model
	name   string
	digest [sha256.Size]byte
	file   []byte
}

//go:embed builtin/ranker.bin
var builtinWeights []byte

var builtin = sync.OnceValues(func() (storedRanker, error) { return decodeRanker(Builtin, builtinWeights) })

func decodeRanker(name string, weights []byte) (storedRanker, error) {
	model, err := ranker.Decode(weights)
	return storedRanker{model, name, sha256.Sum256(weights), weights}, err
}

// isRankerFolder also claims a folder with weights and no readable settings,
// so that the error about it comes from here and names the real fault.
func isRankerFolder(folder string) bool {
	if _, fam, err := readSettings(folder); err == nil {
		return fam == family
	}
	_, err := os.Stat(filepath.Join(folder, WeightsFile))
	return folder != "" && err == nil
}

// readSettings reads only the two keys that every version of the file has.
func readSettings(folder string) (version int, family string, err error) {
	path := filepath.Join(folder, SettingsFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return 0, "", err
	}
	var s struct {
		Version int
		Family  string
	}
	if err := json.Unmarshal(data, &s); err != nil {
		return 0, "", fmt.Errorf("%s: %w", path, err)
	}
	return s.Version, s.Family, nil
}

// openRanker calls every folder's model "ranker", so that moving the folder does not rename it.
func openRanker(nameOrFolder string) (storedRanker, error) {
	if nameOrFolder == Builtin {
		return builtin()
	}
	version, _, err := readSettings(nameOrFolder)
	if err != nil {
		return storedRanker{}, fmt.Errorf("%w; %s", err, advice)
	}
	if version > settingsVersion {
		return storedRanker{}, fmt.Errorf("%s has version %d and this build reads up to %d; upgrade pipeline",
			filepath.Join(nameOrFolder, SettingsFile), version, settingsVersion)
	}
	path := filepath.Join(nameOrFolder, WeightsFile)
	if info, err := os.Stat(path); err == nil && info.Size() > maxWeightsBytes {
		return storedRanker{}, fmt.Errorf("%s is larger than any ranker; %s", path, advice)
	}
	weights, err := os.ReadFile(path)
	if err != nil {
		return storedRanker{}, fmt.Errorf("%w; %s", err, advice)
	}
	r, err := decodeRanker(family, weights)
	if errors.Is(err, ranker.ErrDamaged) {
		return storedRanker{}, fmt.Errorf("%s: %w; %s", path, err, advice)
	} else if err != nil {
		return storedRanker{}, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}
