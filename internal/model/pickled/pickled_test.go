package pickled

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"paperpipe/internal/model/modeltest"
	"paperpipe/internal/model/safetensors"
)

var forms = []string{"-zip", "-stream"}

// saved returns a function that reads the files which torch.save wrote.
func saved(t testing.TB) func(name string) []byte {
	t.Helper()
	if testing.Short() {
		t.Skip("needs PyTorch")
	}
	folder := modeltest.Folder(t, "pickled")
	return func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(folder, name, Format.Single))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
}

func listBytes(data []byte) (map[string]safetensors.Tensor, error) {
	return listTensors(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
}

func TestViewsOfOneStorage(t *testing.T) {
	file := saved(t)
	for _, form := range forms {
		data := file("small" + form)
		got, err := listBytes(data)
		if err != nil {
			t.Fatal(err)
		}
		at := int64(bytes.Index(data, []byte("\x00\x00\x80\x3f\x00\x00\x00\x40"))) - 4 // 0, 1, 2, ...
		want := map[string]safetensors.Tensor{
			"a": {DType: "F32", Shape: []int64{2, 3}, Offset: at, Size: 24},
			"b": {DType: "F32", Shape: []int64{3, 2}, Offset: at, Size: 24, Strides: []int64{1, 3}},
			"c": {DType: "F32", Shape: []int64{1, 2}, Offset: at + 12, Size: 12, Strides: []int64{3, 2}},
			"d": {DType: "F32", Shape: []int64{0}, Offset: got["d"].Offset},
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", form, got, want)
		}
		for end := range data {
			if _, err := listBytes(data[:end]); err == nil {
				t.Fatalf("%s: accepted the first %d of %d bytes", form, end, len(data))
			}
		}
	}
}

func TestRefusedFiles(t *testing.T) {
	file := saved(t)
	t.Chdir(t.TempDir())
	for _, form := range forms {
		for want, data := range map[string][]byte{
			`.mkdir", which is no part`: file("callable" + form),
			"BertOnlyMLMHead":           file("module" + form),
			"no state_dict":             file("nested" + form),
			"times the size":            file("expanded" + form),
			"past the end":              bytes.Replace(file("small"+form), []byte("K\x02K\x03\x86"), []byte("K\x03K\x03\x86"), 1),
		} {
			if _, err := listBytes(data); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: error is %v; want one with %q", form, err, want)
			}
		}
	}
	if _, err := os.Stat("pickle-was-run"); err == nil {
		t.Error("the pickle was run")
	}
}

const streamStart = "\x80\x02\x8a\x0a" + string(streamMagic) + ".K\x01.}."

var badFiles = map[string]string{
	"git lfs pull":        "version https://git-lfs.github.com/spec/v1",
	"not a file that":     "<!DOCTYPE html>",
	"cut off or damaged":  "PK\x03\x04 and no more",
	"instruction 0x81":    streamStart + "\x81",
	"malformed":           streamStart + "h\x07.",
	"limit of 4096 bytes": streamStart + "X\xff\xff\xff\xff",
	`"os.getcwd"`:         streamStart + "\x8c\x02os\x8c\x06getcwd\x93)R.",
	"big-endian":          strings.TrimSuffix(streamStart, ".") + "U\x0dlittle_endian\x89s.",
}

func TestBadBytes(t *testing.T) {
	check := func(want, data string) {
		if _, err := listBytes([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error is %v; want one with %q", err, want)
		}
	}
	for want, data := range badFiles {
		check(want, data)
	}
	check("steps", streamStart+strings.Repeat("(", maxSteps))
	check("16 MiB", streamStart+strings.Repeat("U\xff"+strings.Repeat("x", 255), maxBytes/256))
}

func FuzzListTensors(f *testing.F) {
	for _, data := range badFiles {
		f.Add([]byte(data))
	}
	file := saved(f)
	for _, form := range forms {
		f.Add(file("small" + form))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		tensors, _ := listBytes(data)
		for name, tensor := range tensors {
			if tensor.Offset <= 0 || tensor.Size < 0 || tensor.Offset+tensor.Size > int64(len(data)) {
				t.Fatalf("%q is outside a file of %d bytes: %+v", name, len(data), tensor)
			}
		}
	})
}
