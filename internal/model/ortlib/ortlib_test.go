package ortlib

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"
)

// The real clients are met by every test of package model, which installs the real library.

const library = "the library"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// machine gives the test an empty cache and a PATH that has only the named shell scripts.
// They find the makers' packages in $PACKAGES.
func machine(t *testing.T, scripts map[string]string) (packages string) {
	bin, packages := t.TempDir(), t.TempDir()
	for name, script := range scripts {
		text := fmt.Sprintf("#!/bin/sh\nPATH=%q\n%s\n", "/usr/bin:/bin", script)
		must(t, os.WriteFile(filepath.Join(bin, name), []byte(text), 0o755))
	}
	t.Setenv("PATH", bin)
	t.Setenv("PACKAGES", packages)
	t.Setenv("PIPELINE_CACHE", t.TempDir())
	t.Setenv("PIPELINE_ONNXRUNTIME", "")

	python := fstest.MapFS{
		"onnxruntime/capi/libonnxruntime_providers_shared.so": {Data: []byte("other")},
		"onnxruntime/capi/libonnxruntime_providers_cuda.so":   {Data: []byte("kernels")},
		"onnxruntime/capi/libonnxruntime.so." + Version:       {Data: []byte(library)},
	}
	node := fstest.MapFS{
		"package/bin/napi-v6/aix/ppc/libonnxruntime.so.1":              {Data: []byte("other")},
		"package/bin/napi-v6" + nodePlatform() + "libonnxruntime.so.1": {Data: []byte(library)},
	}
	var wheel, tarball bytes.Buffer
	z, gz := zip.NewWriter(&wheel), gzip.NewWriter(&tarball)
	tw := tar.NewWriter(gz)
	must(t, errors.Join(z.AddFS(python), z.Close(), tw.AddFS(node), tw.Close(), gz.Close()))
	must(t, os.CopyFS(packages, python))
	must(t, os.WriteFile(filepath.Join(packages, "onnxruntime-1-any.whl"), wheel.Bytes(), 0o644))
	must(t, os.WriteFile(filepath.Join(packages, "onnxruntime-node-1.tgz"), tarball.Bytes(), 0o644))
	return packages
}

func wantLibrary(t *testing.T, path string) {
	t.Helper()
	found, err := Ensure(t.Context(), path, nil)
	if data, _ := os.ReadFile(found); err != nil || string(data) != library {
		t.Errorf("%q holds %q: %v", found, data, err)
	}
}

func wantError(t *testing.T, path string, parts ...string) {
	t.Helper()
	_, err := Ensure(t.Context(), path, nil)
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error is %v, want %q", err, part)
		}
	}
}

func TestAnyOneClientIsEnough(t *testing.T) {
	for name, script := range map[string]string{
		"pip": `cp "$PACKAGES"/*.whl .`, "uv": `cp -R "$PACKAGES"/onnxruntime .`, "npm": `cp "$PACKAGES"/*.tgz .`,
	} {
		pinned := `case "$*" in *` + Version + `) ` + script + `;; esac`
		machine(t, map[string]string{name: pinned, "pip3": "touch onnxruntime-0-cut.whl"})
		wantLibrary(t, "")
	}
}

func TestTheCUDABuildComesWithItsProviders(t *testing.T) {
	for name, script := range map[string]string{"pip": `cp "$PACKAGES"/*.whl onnxruntime_gpu-1-any.whl`, "uv": `cp -R "$PACKAGES"/onnxruntime .`} {
		machine(t, map[string]string{name: `case "$*" in *onnxruntime-gpu==` + Version + `) ` + script + `;; esac`})
		found, err := EnsureCUDA(t.Context(), "", nil, func(string) bool { return true }, nil)
		must(t, err)
		for file, want := range map[string]string{"": library, "_providers_shared": "other", "_providers_cuda": "kernels"} {
			if data, err := os.ReadFile(filepath.Join(filepath.Dir(found), "libonnxruntime"+file+".so")); string(data) != want {
				t.Errorf("with %s, %q holds %q: %v", name, file, data, err)
			}
		}
		wantError(t, "", "no package client could fetch it") // the CPU's build is kept apart
	}
}

func TestNVIDIAsLibrariesAreFoundOrFetched(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("they are fetched on Linux only")
	}
	packages := machine(t, map[string]string{"uv": `for last; do :; done; echo $last >> "$PACKAGES"/calls; cp -R "$PACKAGES"/onnxruntime "$PACKAGES"/nvidia .`})
	must(t, os.CopyFS(packages, fstest.MapFS{
		"nvidia/cu13/lib/libcublas.so.13": {}, "nvidia/cu13/lib/libcublasLt.so.13": {},
		"nvidia/cudnn/lib/libcudnn.so.9": {}, "nvidia/cudnn/lib/libcudnn_ops.so.9": {},
	}))
	var loaded []string
	load := func(library string) bool {
		if _, err := os.Stat(library); err != nil && library != "libcudart.so.13" && library != "libcurand.so.10" {
			return false
		}
		loaded = append(loaded, library)
		return true
	}
	for range 2 {
		_, err := EnsureCUDA(t.Context(), "", &GPU{9, 0, 13000}, load, nil)
		must(t, err)
	}
	calls, _ := os.ReadFile(filepath.Join(packages, "calls"))
	if got := regexp.MustCompile(`==\S+`).ReplaceAllString(string(calls), ""); got != "nvidia-cublas\nnvidia-cudnn-cu13\nonnxruntime-gpu\n" {
		t.Errorf("uv fetched %q", got)
	}
	if len(loaded) != 10 || filepath.Base(loaded[1]) != "libcublasLt.so.13" || !load(filepath.Join(filepath.Dir(loaded[4]), "libcudnn_ops.so.9")) {
		t.Errorf("loaded %q", loaded)
	}
}

func TestAGPUIsCheckedBeforeAnyDownload(t *testing.T) {
	packages := machine(t, nil)
	for gpu, want := range map[GPU]string{
		{7, 0, 13000}: "capability 7.0", {10, 0, 13000}: "capability 10.0", {12, 1, 13000}: "capability 12.1", {8, 0, 12080}: "runs CUDA 12.8",
		{7, 5, 13000}: "installing", {8, 7, 13010}: "installing", {12, 0, 13000}: "installing",
	} {
		if _, err := EnsureCUDA(t.Context(), "", &gpu, func(string) bool { return true }, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", gpu, err, want)
		}
	}
	if _, err := EnsureCUDA(t.Context(), filepath.Join(packages, "onnxruntime"), &GPU{10, 0, 12080}, nil, nil); err != nil {
		t.Errorf("the user's own build is refused: %v", err)
	}
}

func TestFailuresSayWhatToDo(t *testing.T) {
	machine(t, nil)
	wantError(t, "", "pip, uv or npm", "--onnxruntime")
	machine(t, map[string]string{"pip": "echo no network; exit 1", "npm": "true"})
	wantError(t, "", "pip: exit status 1: no network", "npm: it left no package", "--onnxruntime")
}

func TestSimultaneousCallsInstallOnce(t *testing.T) {
	packages := machine(t, map[string]string{"pip": `echo >> "$PACKAGES"/calls; sleep 0.2; cp "$PACKAGES"/*.whl .`})
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() { wantLibrary(t, "") })
	}
	group.Wait()
	wantLibrary(t, "")
	if calls, _ := os.ReadFile(filepath.Join(packages, "calls")); len(calls) != 1 {
		t.Errorf("pip ran %d times", len(calls))
	}
}

func TestCancelStopsTheClient(t *testing.T) {
	machine(t, map[string]string{"pip": "exec sleep 1000"})
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := Ensure(ctx, "", nil); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestExistingCopy(t *testing.T) {
	packages := machine(t, nil)
	file := filepath.Join(packages, "onnxruntime", "capi", "libonnxruntime.so."+Version)
	wantLibrary(t, file)
	wantLibrary(t, filepath.Join(packages, "onnxruntime"))
	wantError(t, packages, "holds no ONNX Runtime library")

	t.Setenv("PIPELINE_ONNXRUNTIME", file)
	wantLibrary(t, "")
	wantError(t, filepath.Join(packages, "absent"), "correct --onnxruntime")
}
