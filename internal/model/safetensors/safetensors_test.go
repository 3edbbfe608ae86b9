package safetensors

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func file(header string, data int) []byte {
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), []byte(header), make([]byte, data))
}

const twoTensors = `{"__metadata__": {"format": "pt"},
	"a": {"dtype": "F32", "shape": [2, 3], "data_offsets": [0, 24]},
	"b": {"dtype": "BF16", "shape": [4], "data_offsets": [24, 32]}}`

var damaged = map[string][]byte{
	"no header":             {1, 2},
	"over the limit":        binary.LittleEndian.AppendUint64(nil, MaxHeader+1),
	"inside its header":     file(twoTensors, 0)[:40],
	"not a JSON object":     file(strings.Repeat("[", 20000), 0),
	"before the tensor":     file(twoTensors, 31),
	"not a start and an":    file(`{"a": {"dtype": "F32", "shape": [1], "data_offsets": [8, 4]}}`, 8),
	"does not fit its 4":    file(`{"a": {"dtype": "F16", "shape": [-1, -2], "data_offsets": [0, 4]}}`, 4),
	"does not fit its 0":    file(`{"a": {"dtype": "F32", "shape": [4294967296, 4294967296], "data_offsets": [0, 0]}}`, 0),
	"overlap":               file(`{"a": {"dtype": "U8", "data_offsets": [0, 4]}, "b": {"dtype": "U8", "data_offsets": [3, 5]}}`, 5),
	"Git LFS pointer":       []byte("version https://git-lfs.github.com/spec/v1"),
	`"a": json: cannot unm`: file(`{"a": 1}`, 0),
}

func folderWith(t *testing.T, files map[string][]byte) string {
	t.Helper()
	folder := t.TempDir()
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(folder, name), data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestShardsAreFoundThroughLinks(t *testing.T) {
	blobs, err := filepath.EvalSymlinks(folderWith(t, map[string][]byte{"blob": file(twoTensors, 32)}))
	if err != nil {
		t.Fatal(err)
	}
	folder := folderWith(t, map[string][]byte{
		IndexFile: []byte(`{"weight_map": {"a": "one", "b": "one", "c": "two"}}`),
		"two":     file(`{"c": {"dtype": "I64", "shape": [1], "data_offsets": [0, 8]}}`, 8),
	})
	if err := os.Symlink(filepath.Join(blobs, "blob"), filepath.Join(folder, "one")); err != nil {
		t.Fatal(err)
	}
	c, err := Open(folder)
	if err != nil {
		t.Fatal(err)
	}
	b := c.Tensors["b"]
	if len(c.Files) != 2 || len(c.Tensors) != 3 || b.File != filepath.Join(blobs, "blob") || b.Offset != int64(8+len(twoTensors)+24) || b.Size != 8 {
		t.Errorf("got %+v", c)
	}
}

func TestDamagedFiles(t *testing.T) {
	for want, data := range damaged {
		_, err := Open(folderWith(t, map[string][]byte{SingleFile: data}))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), SingleFile) {
			t.Errorf("error is %v, want %q", err, want)
		}
	}
	if _, err := Open(t.TempDir()); !errors.Is(err, ErrNone) {
		t.Errorf("an empty folder gives %v", err)
	}
}

func TestDamagedIndexes(t *testing.T) {
	for _, c := range [][2]string{
		{`{"weight_map": {"a": "../outside"}}`, "not a file beside the index"},
		{`{"weight_map": {"a": "/outside"}}`, "not a file beside the index"},
		{`{"weight_map": {"a": "..\\outside"}}`, "not a file beside the index"},
		{`{"weight_map": {"a": ".."}}`, "not a file beside the index"},
		{`{"weight_map": {"a": "absent"}}`, "absent"},
		{`{}`, "names 0 files"},
		{strings.Repeat(" ", MaxHeader+1), "over the limit"},
	} {
		_, err := Open(folderWith(t, map[string][]byte{IndexFile: []byte(c[0])}))
		if err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.50s: error is %v, want %q", c[0], err, c[1])
		}
	}
}

// FuzzCheckpoint reads one input as a weights file, as such a file's header, and as an index.
func FuzzCheckpoint(f *testing.F) {
	f.Add(file(twoTensors, 32))
	f.Add([]byte(twoTensors))
	f.Add([]byte(`{"weight_map": {"a": "model-00001-of-00002.safetensors", "b": "../x"}}`))
	for _, data := range damaged {
		f.Add(data[:min(len(data), 200)])
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		for _, data := range [][]byte{input, file(string(input), 64)} {
			tensors, err := readHeader(bytes.NewReader(data), int64(len(data)))
			if err != nil {
				continue
			}
			total := int64(0)
			for name, x := range tensors {
				if total += x.Size; x.Offset < 8 || x.Size < 0 || x.Offset+x.Size > int64(len(data)) || total > int64(len(data)) {
					t.Fatalf("%q is %+v in a file of %d bytes", name, x, len(data))
				}
			}
		}
		names, _ := readIndex(bytes.NewReader(input))
		for _, name := range names {
			if !strings.HasPrefix(filepath.Join("folder", name), "folder") {
				t.Fatalf("shard %q leaves the folder", name)
			}
		}
	})
}
