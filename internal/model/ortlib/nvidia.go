package ortlib

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"path"
	"path/filepath"
	"runtime"
	"slices"
)

// GPU is what NVIDIA's driver says of the first GPU.
type GPU struct {
	Major, Minor int // its compute capability
	CUDA         int // the newest version that the driver runs, as 1000 * major + 10 * minor
}

// Check returns an error if the CUDA build cannot run on the GPU.
func (g GPU) Check() error {
	const instead = "give --onnxruntime a build of ONNX Runtime " + Version + " for it, with its CUDA and cuDNN on the library path, or use --device cpu"
	// The build has kernels for 7.5, 8.0, 8.6, 8.9, 9.0 and 12.0. Those for 8.0 run on every 8.x.
	if g.Major != 8 && !slices.Contains([][2]int{{7, 5}, {9, 0}, {12, 0}}, [2]int{g.Major, g.Minor}) {
		return fmt.Errorf("--device cuda: this GPU has compute capability %d.%d, and Microsoft's package supports 7.5 to 9.0 and 12.0 only; %s", g.Major, g.Minor, instead)
	}
	if g.CUDA < 13000 {
		return fmt.Errorf("--device cuda: NVIDIA's driver runs CUDA %d.%d, and Microsoft's package needs 13.0; install driver 580 or later, or %s", g.CUDA/1000, g.CUDA%1000/10, instead)
	}
	return nil
}

// nvidiaPackages have the libraries that the CUDA build needs, in the order in which they can be loaded.
// They are of CUDA 13.0, like that build, so that they ask for no later driver.
var nvidiaPackages = []struct {
	wheel, version string
	libraries      []string
}{
	{"nvidia-cuda-runtime", "13.0.96", []string{"libcudart.so.13"}},
	{"nvidia-cublas", "13.1.0.3", []string{"libcublasLt.so.13", "libcublas.so.13"}},
	{"nvidia-curand", "10.4.0.35", []string{"libcurand.so.10"}},
	{"nvidia-cudnn-cu13", "9.19.0.56", []string{"libcudnn.so.9"}}, // which finds its parts beside itself
}

// loadNVIDIA loads each package's libraries from the library path or else from the cache, where it installs
// them if need be. When ONNX Runtime then asks for one by name, the system gives it the one that is loaded.
func loadNVIDIA(ctx context.Context, load func(library string) bool, log *slog.Logger) error {
	if runtime.GOOS != "linux" {
		return nil
	}
	for _, p := range nvidiaPackages {
		if !slices.ContainsFunc(p.libraries, func(name string) bool { return !load(name) }) {
			continue
		}
		b := build{
			name: p.wheel, wheel: p.wheel, version: p.version, folder: p.wheel, library: p.libraries[len(p.libraries)-1],
			byHand: "install it yourself and put it on the library path", unpack: fromNVIDIAPackage,
		}
		last, err := b.cached(ctx, log)
		if err != nil {
			return err
		}
		for _, name := range p.libraries {
			if file := filepath.Join(filepath.Dir(last), name); !load(file) {
				return fmt.Errorf("%s does not load; remove its folder to have it installed again", file)
			}
		}
	}
	return nil
}

func fromNVIDIAPackage(files fs.FS, save saver) error {
	names, _ := fs.Glob(files, "nvidia/*/lib/*.so.*")
	last := slices.IndexFunc(names, func(name string) bool { return path.Base(name) == filepath.Base(save.final) })
	if last < 0 {
		return errNoLibrary
	}
	for _, name := range slices.Concat(names[:last], names[last+1:], names[last:last+1]) {
		if err := save.beside(path.Base(name)).fromFile(files, name); err != nil {
			return err
		}
	}
	return nil
}
