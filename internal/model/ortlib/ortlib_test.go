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
		found, err := EnsureCUDA(t.Context(), "", nil)
		must(t, err)
		for file, want := range map[string]string{"": library, "_providers_shared": "other", "_providers_cuda": "kernels"} {
			if data, err := os.ReadFile(filepath.Join(filepath.Dir(found), "libonnxruntime"+file+".so")); string(data) != want {
				t.Errorf("with %s, %q holds %q: %v", name, file, data, err)
			}
		}
		wantError(t, "", "no package client could fetch it") // the CPU's build is kept apart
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
