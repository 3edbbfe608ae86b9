//go:build cgo

package ort

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	runtime "github.com/yalue/onnxruntime_go"

	"paperpipe/internal/model/onnx"
	"paperpipe/internal/model/ortlib"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func loadRuntime(t *testing.T) {
	t.Helper()
	library, err := ortlib.Ensure(t.Context(), "", nil)
	must(t, err)
	must(t, Load(library))
}

func newSession(t *testing.T, g *onnx.Graph, folder string) *Session {
	t.Helper()
	session, err := NewSession(g.Model("test"), folder, 1)
	must(t, err)
	t.Cleanup(func() { must(t, session.Close()) })
	return session
}

func TestABufferKeepsWhatGraphsWrite(t *testing.T) {
	loadRuntime(t)
	var g onnx.Graph
	x := g.Input("x", onnx.Float, -1)
	g.Output(g.Op("Add", x, x))
	double := newSession(t, &g, t.TempDir())
	buffer, err := double.NewBuffer(onnx.Float, 3)
	must(t, err)
	defer buffer.Free()
	out := make([]float32, 3)
	must(t, double.Run(t.Context(), []Tensor{View([]float32{1, 2, 3}, 3)}, []Tensor{buffer.View(3)}))
	must(t, double.Run(t.Context(), []Tensor{buffer.View(2)}, []Tensor{buffer.View(2)}))
	must(t, double.Run(t.Context(), []Tensor{buffer.View(3)}, []Tensor{View(out, 3)}))
	if !slices.Equal(out, []float32{8, 16, 12}) {
		t.Errorf("got %v", out)
	}
	if err := double.Run(t.Context(), []Tensor{buffer.View(4)}, []Tensor{View(make([]float32, 4), 4)}); err == nil || errors.Is(err, ErrOutOfMemory) {
		t.Errorf("a view past the end gives %v", err)
	}
}

func TestWantOfMemoryIsToldFromOtherErrors(t *testing.T) {
	loadRuntime(t)
	const tooMany = 1 << 52
	var g onnx.Graph
	g.Output(g.Op("ReduceSum", g.Op("Expand", g.Float(1), g.Input("shape", onnx.Int64, 1))))
	session := newSession(t, &g, t.TempDir())
	if err := session.Run(t.Context(), []Tensor{View([]int64{tooMany}, 1)}, []Tensor{View([]float32{0}, 1)}); !errors.Is(err, ErrOutOfMemory) {
		t.Errorf("a run gives %v", err)
	}
	if _, err := session.NewBuffer(onnx.Float16, tooMany); !errors.Is(err, ErrOutOfMemory) {
		t.Errorf("a buffer gives %v", err)
	}
}

func TestTheCPUBuildRefusesCUDA(t *testing.T) {
	loadRuntime(t)
	var g onnx.Graph
	g.Output(g.Op("Neg", g.Input("x", onnx.Float, -1)))
	if _, err := NewSessionOn(CUDA, g.Model("test"), t.TempDir(), 0); err == nil || !strings.Contains(err.Error(), "needs the CUDA build") {
		t.Errorf("got %v", err)
	}
}

// The C compiler checks bridge.h against the runtime's own header, which onnxruntime_go carries.
func TestTheBridgeMatchesTheLibraries(t *testing.T) {
	for _, wrapper := range []any{runtime.Allocator{}, runtime.ValueInternalData{}, runtime.SessionOptions{}} {
		if kind := reflect.TypeOf(wrapper); kind.NumField() != 1 || !strings.Contains(kind.Field(0).Type.String(), "*onnxruntime_go._Ctype_struct_Ort") {
			t.Errorf("%v is no longer one pointer", kind)
		}
	}
	header, err := os.ReadFile("bridge.h")
	must(t, err)
	source := "#include \"bridge.h\"\n#include \"onnxruntime_c_api.h\"\n"
	places := regexp.MustCompile(`\bAT_(\w+) =`)
	if !places.Match(header) {
		t.Fatal("bridge.h names no places")
	}
	for _, m := range places.FindAllSubmatch(header, -1) {
		source += strings.ReplaceAll(`_Static_assert(offsetof(OrtApi, @) == AT_@ * sizeof(void *), "@");`+"\n", "@", string(m[1]))
	}
	source += `_Static_assert(offsetof(OrtCustomOp, KernelComputeV2) == 18 * sizeof(void *), "operator");`
	module, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/yalue/onnxruntime_go").Output()
	must(t, err)
	file := filepath.Join(t.TempDir(), "check.c")
	must(t, os.WriteFile(file, []byte(source), 0o644))
	if out, err := exec.CommandContext(t.Context(), "cc", "-fsyntax-only", "-I.", "-I"+strings.TrimSpace(string(module)), file).CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}
