package safetensors

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A checkpoint is either SingleFile, or IndexFile and the shards that it names.
const (
	SingleFile = "model.safetensors"
	IndexFile  = "model.safetensors.index.json"
)

const maxShards = 1000

// ErrNone is returned for a folder that has neither SingleFile nor IndexFile.
var ErrNone = errors.New("no " + SingleFile)

// Checkpoint is the weights of one model.
type Checkpoint struct {
	Files   []string // in order of name, with every symbolic link resolved
	Tensors map[string]Tensor
}

// Open reads the headers of the checkpoint in folder.
func Open(folder string) (*Checkpoint, error) {
	names := []string{SingleFile}
	if _, err := os.Stat(filepath.Join(folder, SingleFile)); errors.Is(err, fs.ErrNotExist) {
		names, err = Shards(filepath.Join(folder, IndexFile))
		if errors.Is(err, fs.ErrNotExist) {
			return nil, ErrNone
		} else if err != nil {
			return nil, err
		}
	}
	c := &Checkpoint{Tensors: map[string]Tensor{}}
	for _, name := range names {
		if err := c.add(filepath.Join(folder, name)); err != nil {
			return nil, fmt.Errorf("%s: %w; copy or download the model again", name, err)
		}
	}
	return c, nil
}

func (c *Checkpoint) add(path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return err
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	tensors, err := readHeader(f, info.Size())
	if err != nil {
		return err
	}
	for name, t := range tensors {
		t.File = path
		c.Tensors[name] = t
	}
	c.Files = append(c.Files, path)
	return nil
}

// Shards returns the sorted names of the files that an index lists. Each is a
// plain name, so it cannot lead out of the index's folder.
func Shards(index string) ([]string, error) {
	f, err := os.Open(index)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	names, err := readIndex(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Base(index), err)
	}
	return names, nil
}

func readIndex(r io.Reader) ([]string, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxHeader+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxHeader {
		return nil, fmt.Errorf("it is over the limit of %d MiB", MaxHeader>>20)
	}
	var index struct {
		Weights map[string]string `json:"weight_map"`
	}
	if err := json.Unmarshal(data, &index); err != nil {
		return nil, err
	}
	names := slices.Compact(slices.Sorted(maps.Values(index.Weights)))
	if len(names) == 0 || len(names) > maxShards {
		return nil, fmt.Errorf("weight_map names %d files; it needs 1 to %d", len(names), maxShards)
	}
	for _, name := range names {
		if !filepath.IsLocal(name) || strings.ContainsAny(name, `/\`) {
			return nil, fmt.Errorf("shard %.80q is not a file beside the index", name)
		}
	}
	return names, nil
}
