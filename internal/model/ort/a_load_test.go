//go:build cgo

package ort

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	runtime "github.com/yalue/onnxruntime_go"

	"paperpipe/internal/model/onnx"
	"paperpipe/internal/model/ortlib"
)

// This file's name puts the test first, before any other has loaded the runtime.
func TestARightLibraryLoadsAfterAWrongOne(t *testing.T) {
	fresh := !runtime.IsInitialized() // false when -count repeats the test
	wrong := filepath.Join(t.TempDir(), "libonnxruntime.so")
	if err := os.WriteFile(wrong, []byte("not a library"), 0o644); err != nil {
		t.Fatal(err)
	}
	if err := Load(wrong); fresh && (err == nil || !strings.Contains(err.Error(), "--onnxruntime")) {
		t.Errorf("a wrong library gives %v", err)
	}

	library, err := ortlib.Ensure(t.Context(), "", nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := Load(library); err != nil {
		t.Fatal(err)
	}
	var g onnx.Graph
	g.Output(g.Op("Mul", g.Input("x", onnx.Float, -1), g.Float(2)))
	session, err := NewSession(g.Model("double"), t.TempDir(), 0)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	out := make([]float32, 3)
	err = session.Run(t.Context(), []Tensor{View([]float32{1, 2, 3}, 2)}, []Tensor{View(out, 2)})
	if err != nil || !slices.Equal(out, []float32{2, 4, 0}) {
		t.Errorf("got %v, %v", out, err)
	}
}
