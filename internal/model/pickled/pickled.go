// Package pickled finds the tensors in the files that torch.save writes, such
// as pytorch_model.bin. Like package safetensors it leaves the data on disk.
//
// A pickle is a program. This package never runs one: it reads the instructions
// that build containers, knows what a handful of PyTorch's names stand for,
// and refuses a file that names anything else.
package pickled

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"paperpipe/internal/model/safetensors"
)

// Format is the checkpoint as transformers saved it before safetensors.
var Format = safetensors.Format{
	Single: "pytorch_model.bin", Index: "pytorch_model.bin.index.json", List: listTensors,
	Advice: "copy or download the model again, or have it saved as safetensors",
}

// maxGrowth bounds the tensors' size by the file's. Tied weights are the same
// bytes under a few names; without a bound, a small file could ask for any amount of memory.
const maxGrowth = 16

// streamMagic is the number, as a pickle has it, that opens a file of PyTorch 1.5 or earlier.
const streamMagic = opaque("\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19")

var (
	errForeign   = errors.New("it is not a file that torch.save wrote")
	errBigEndian = errors.New("it was saved on a big-endian machine")
)

func listTensors(file *io.SectionReader) (map[string]safetensors.Tensor, error) {
	var start [8]byte
	if _, err := file.ReadAt(start[:], 0); err != nil {
		return nil, fmt.Errorf("no header: %w", err)
	}
	var root any
	var err error
	switch head := string(start[:]); {
	case head == "version ":
		err = safetensors.ErrPointer
	case strings.HasPrefix(head, "PK\x03\x04"):
		root, err = readArchive(file)
	case strings.HasPrefix(head, "\x80"):
		root, err = readStream(file)
	default:
		err = errForeign
	}
	if err != nil {
		return nil, err
	}

	state, _ := root.(dict)
	tensors, total := map[string]safetensors.Tensor{}, 0.0
	for _, name := range slices.Sorted(maps.Keys(state)) {
		if v, ok := state[name].(view); ok {
			t, copied, err := v.locate()
			if err != nil {
				return nil, fmt.Errorf("tensor %.80q: %w", name, err)
			}
			tensors[name], total = t, total+copied
		}
	}
	if len(tensors) == 0 {
		return nil, errors.New("it holds no state_dict, the dictionary of a model's tensors")
	}
	if total > maxGrowth*float64(file.Size()) {
		return nil, fmt.Errorf("its tensors overlap so as to be over %d times the size of the file", maxGrowth)
	}
	return tensors, nil
}

// readArchive reads the present format: a zip file with one folder, which holds data.pkl and a file for each storage.
func readArchive(file *io.SectionReader) (any, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, fmt.Errorf("it is cut off or damaged: %w", err)
	}
	entries := map[string]*zip.File{}
	for _, entry := range archive.File {
		_, name, _ := strings.Cut(entry.Name, "/")
		entries[name] = entry
	}
	find := func(name string) (*io.SectionReader, error) {
		entry := entries[name]
		switch {
		case entry == nil:
			return nil, fmt.Errorf("%w: it lacks %.60q", errForeign, name)
		case entry.Method != zip.Store:
			return nil, fmt.Errorf("%w: %.60q is compressed", errForeign, name)
		}
		offset, err := entry.DataOffset()
		if err != nil || offset > file.Size() || entry.UncompressedSize64 > uint64(file.Size()-offset) {
			return nil, fmt.Errorf("%.60q is cut off or damaged", name)
		}
		return io.NewSectionReader(file, offset, int64(entry.UncompressedSize64)), nil
	}

	if order, err := find("byteorder"); err == nil && order.Size() == int64(len("big")) {
		return nil, errBigEndian
	}
	pickle, err := find("data.pkl")
	if err != nil {
		return nil, err
	}
	m := newMachine(pickle)
	root := m.load()
	if m.err != nil {
		return nil, m.err
	}
	for _, key := range slices.Sorted(maps.Keys(m.storages)) {
		s := m.storages[key]
		data, err := find("data/" + key)
		if err != nil {
			return nil, err
		}
		if data.Size() < s.length*s.bytes {
			return nil, fmt.Errorf("storage %.40q is cut off", key)
		}
		_, s.offset, _ = data.Outer()
	}
	return root, nil
}

// readStream reads the older format: five pickles, and then the storages that the last one lists, each after its length.
func readStream(file *io.SectionReader) (any, error) {
	m := newMachine(file)
	if magic, ok := m.load().(opaque); m.err == nil && (!ok || magic != streamMagic) {
		return nil, errForeign
	}
	m.load() // the format's version, which has never changed
	if system, _ := m.load().(dict); system["little_endian"] == false {
		return nil, errBigEndian
	}
	root := m.load()
	keys := m.items(m.load())
	at := m.read
	for _, key := range keys {
		s := m.storages[as[string](m, key)]
		if s == nil {
			return nil, errMalformed
		}
		var length [8]byte
		s.offset, at = at+8, at+8+s.length*s.bytes
		if _, err := file.ReadAt(length[:], s.offset-8); err != nil || at > file.Size() {
			return nil, errors.New("the file is cut off before its tensors end")
		}
		if binary.LittleEndian.Uint64(length[:]) != uint64(s.length) {
			return nil, errors.New("a storage is not as long as its pickle says")
		}
	}
	return root, m.err
}
