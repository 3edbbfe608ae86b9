// Package ortlib finds the ONNX Runtime shared library and what it needs of CUDA, and installs them on first use.
package ortlib

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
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
	if path = ownCopy(path); path != "" {
		return existing(path)
	}
	return runtimeBuild("onnxruntime", "onnxruntime-node", "").cached(ctx, log)
}

// EnsureCUDA is Ensure for the build that can use NVIDIA's GPUs. Unless the user has named a copy, it first
// checks the GPU, which is nil if there is none here, and also gives NVIDIA's libraries to load.
func EnsureCUDA(ctx context.Context, path string, gpu *GPU, load func(library string) bool, log *slog.Logger) (libraryPath string, err error) {
	if path = ownCopy(path); path != "" {
		return existing(path)
	}
	if gpu != nil {
		if err := gpu.Check(); err != nil {
			return "", err
		}
	}
	if err := loadNVIDIA(ctx, load, log); err != nil {
		return "", err
	}
	return runtimeBuild("onnxruntime-gpu", "", "-cuda", "onnxruntime_providers_shared", "onnxruntime_providers_cuda").cached(ctx, log)
}

func ownCopy(path string) string { return cmp.Or(path, os.Getenv("PIPELINE_ONNXRUNTIME")) }

// build is a library as its maker publishes it.
type build struct {
	name, version  string
	wheel, node    string // its packages; node is empty if there is none
	folder, suffix string // in the cache
	library        string // the file that is saved last, so that whoever finds it finds the others
	unpack         func(pythonPackage fs.FS, save saver) error
	byHand         string // what to do if it cannot be fetched
}

// runtimeBuild is one of Microsoft's. The library loads its providers from beside itself.
func runtimeBuild(wheel, node, suffix string, providers ...string) build {
	return build{
		name: "ONNX Runtime", version: Version, wheel: wheel, node: node, folder: "onnxruntime", suffix: suffix, library: fileName("onnxruntime"),
		unpack: func(files fs.FS, save saver) error { return fromRuntimePackage(files, save, providers) },
		byHand: "download the library from Microsoft and pass --onnxruntime PATH",
	}
}

// cached returns the library's path in the cache, where it installs it if need be.
func (b build) cached(ctx context.Context, log *slog.Logger) (string, error) {
	library, err := cache.Dir(b.folder, b.version+"-"+runtime.GOOS+"-"+runtime.GOARCH+b.suffix, b.library)
	if err != nil {
		return "", fmt.Errorf("%s: %w", b.name, err)
	}
	if _, err := os.Stat(library); err == nil {
		return library, nil
	}
	if err := b.installOnce(ctx, library, cmp.Or(log, slog.New(slog.DiscardHandler))); err != nil {
		return "", fmt.Errorf("installing %s %s: %w", b.name, b.version, err)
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
