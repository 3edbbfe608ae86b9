// Package ortlib finds the ONNX Runtime shared library, and installs it on first use.
package ortlib

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"paperpipe/internal/storage/cache"
)

// Version is the release that Ensure installs.
const Version = "1.31.1"

// libraryName matches the library's file name on Linux, macOS and Windows, with or without a version.
var libraryName = regexp.MustCompile(`^(libonnxruntime(\.so[.0-9]*|[.0-9]*\.dylib)|onnxruntime\.dll)$`)

// Ensure returns the path of the library. A path given here or in
// PIPELINE_ONNXRUNTIME names an existing copy, or its folder. Otherwise the
// library comes from the user's cache, where it is installed if need be.
// Several processes may call Ensure at once. A nil log is silent.
func Ensure(ctx context.Context, path string, log *slog.Logger) (libraryPath string, err error) {
	return cpuBuild.ensure(ctx, path, log)
}

// EnsureCUDA is Ensure for the build that can use NVIDIA's GPUs.
func EnsureCUDA(ctx context.Context, path string, log *slog.Logger) (libraryPath string, err error) {
	return cudaBuild.ensure(ctx, path, log)
}

// build is one of Microsoft's builds of the library.
type build struct {
	wheel, node string   // its packages; node is empty if there is none
	suffix      string   // of its folder in the cache
	providers   []string // libraries that it loads from beside itself
}

var (
	cpuBuild  = build{wheel: "onnxruntime", node: "onnxruntime-node"}
	cudaBuild = build{wheel: "onnxruntime-gpu", suffix: "-cuda", providers: []string{"onnxruntime_providers_shared", "onnxruntime_providers_cuda"}}
)

func (b build) ensure(ctx context.Context, path string, log *slog.Logger) (string, error) {
	if path = cmp.Or(path, os.Getenv("PIPELINE_ONNXRUNTIME")); path != "" {
		return existing(path)
	}
	library, err := cache.Dir("onnxruntime", Version+"-"+runtime.GOOS+"-"+runtime.GOARCH+b.suffix, fileName("onnxruntime"))
	if err != nil {
		return "", fmt.Errorf("ONNX Runtime: %w", err)
	}
	if _, err := os.Stat(library); err == nil {
		return library, nil
	}
	if err := b.installOnce(ctx, library, cmp.Or(log, slog.New(slog.DiscardHandler))); err != nil {
		return "", fmt.Errorf("installing ONNX Runtime %s: %w", Version, err)
	}
	return library, nil
}

// existing returns the library that the user named.
func existing(path string) (string, error) {
	path, err := filepath.Abs(path) // given a bare name, the loader would search the system
	if err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", fmt.Errorf("ONNX Runtime: %w; correct --onnxruntime or PIPELINE_ONNXRUNTIME, or unset both to have it installed", err)
	}
	if !info.IsDir() {
		return path, nil
	}
	// A release archive keeps the library in lib, and the Python package in capi.
	for _, sub := range []string{".", "lib", "capi"} {
		entries, _ := os.ReadDir(filepath.Join(path, sub)) // most of these do not exist
		for _, entry := range entries {
			if libraryName.MatchString(entry.Name()) {
				return filepath.Join(path, sub, entry.Name()), nil
			}
		}
	}
	return "", fmt.Errorf("%s holds no ONNX Runtime library; give --onnxruntime the path of %s", path, fileName("onnxruntime"))
}

// fileName returns what this system calls a shared library.
func fileName(library string) string {
	switch runtime.GOOS {
	case "windows":
		return library + ".dll"
	case "darwin":
		return "lib" + library + ".dylib"
	}
	return "lib" + library + ".so"
}

// installOnce installs the library unless another process does so first.
func (b build) installOnce(ctx context.Context, library string, log *slog.Logger) error {
	folder := filepath.Dir(library)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return fmt.Errorf("%w; set PIPELINE_CACHE to a folder that can be written", err)
	}
	lock := flock.New(filepath.Join(folder, "lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	if _, err := os.Stat(library); err == nil {
		return nil
	}
	return b.install(ctx, library, log)
}
