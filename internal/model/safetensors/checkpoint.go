package safetensors

import (
	"encoding/binary"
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

// Format is a way to keep weights: in one file, or in the shards that an index names.
type Format struct {
	Single, Index string
	Advice        string // for the user of a file that cannot be read
	// List finds the tensors in one file.
	List func(file *io.SectionReader) (map[string]Tensor, error)
}

// Safetensors is this package's own format.
var Safetensors = Format{
	Single: SingleFile, Index: IndexFile, Advice: "copy or download the model again",
	List: func(f *io.SectionReader) (map[string]Tensor, error) { return readHeader(f, f.Size()) },
}

// Open reads the headers of the checkpoint in folder.
func Open(folder string) (*Checkpoint, error) { return Safetensors.Open(folder) }

// Open lists the tensors of the checkpoint in folder. It returns ErrNone if there is none in this format.
func (f Format) Open(folder string) (*Checkpoint, error) {
	names := []string{f.Single}
	if _, err := os.Stat(filepath.Join(folder, f.Single)); errors.Is(err, fs.ErrNotExist) {
		names, err = Shards(filepath.Join(folder, f.Index))
		if errors.Is(err, fs.ErrNotExist) {
			return nil, ErrNone
		} else if err != nil {
			return nil, err
		}
	}
	return f.OpenFiles(folder, names...)
}

// OpenFiles lists the tensors of some files in folder.
func (f Format) OpenFiles(folder string, names ...string) (*Checkpoint, error) {
	c := &Checkpoint{Tensors: map[string]Tensor{}}
	for _, name := range names {
		if err := c.add(filepath.Join(folder, name), f); err != nil {
			return nil, fmt.Errorf("%s: %w; %s", name, err, f.Advice)
		}
	}
	return c, nil
}

// Floats reads a small float32 tensor, which must have the given shape.
func (c *Checkpoint) Floats(name string, shape ...int64) ([]float32, error) {
	t, ok := c.Tensors[name]
	if !ok || t.DType != "F32" || t.Strides != nil || !slices.Equal(t.Shape, shape) {
		return nil, fmt.Errorf("it needs a float32 tensor %q of shape %v", name, shape)
	}
	f, err := os.Open(t.File)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	values := make([]float32, t.Size/4)
	return values, binary.Read(io.NewSectionReader(f, t.Offset, t.Size), binary.LittleEndian, values)
}

func (c *Checkpoint) add(path string, format Format) error {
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
	tensors, err := format.List(io.NewSectionReader(f, 0, info.Size()))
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
