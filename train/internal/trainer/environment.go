package trainer

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"paperpipe/internal/model/ort"
	"paperpipe/internal/storage/cache"
	"paperpipe/internal/storage/store"
)

const (
	// TorchVersion is the release of PyTorch that the trainer's own environment has.
	TorchVersion = "2.14.1"
	condaPython  = "3.13"
)

//go:embed python/requirements.txt
var requirements string

// Python returns the interpreter to train with. A path given here or in
// PIPELINE_PYTHON names one, or its environment. Otherwise it is the trainer's
// own, which is made in the user's cache on first use, for the device.
func Python(ctx context.Context, path, device string, log *slog.Logger) (string, error) {
	if path = cmp.Or(path, os.Getenv("PIPELINE_PYTHON")); path != "" {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			path = interpreterIn(path)
		}
		found, err := exec.LookPath(path)
		if err != nil {
			return "", fmt.Errorf("%w; correct --python or PIPELINE_PYTHON, or unset both to have an environment made", err)
		}
		return filepath.Abs(found)
	}
	// PyPI's PyTorch for Linux brings gigabytes of CUDA, which is of use only beside a GPU.
	kind := "cuda"
	if _, noTool := exec.LookPath("nvidia-smi"); noTool != nil && device != kind {
		kind = "cpu"
	} else if noTool != nil && ort.Available() == nil { // a container may have the driver alone
		if _, err := ort.FindGPU(); err != nil {
			return "", err
		}
	}
	env, err := cache.Dir("trainer", kind+"-"+store.Fingerprint([]string{TorchVersion, requirements})[:12])
	if err != nil {
		return "", err
	}
	if err := ensure(ctx, env, kind == "cpu", log); err != nil {
		return "", fmt.Errorf("making the trainer's Python environment: %w", err)
	}
	return interpreterIn(env), nil
}

func interpreterIn(env string) string { return filepath.Join(env, "bin", "python") }

// ensure makes the environment in place, since one cannot be moved, and marks it ready last.
func ensure(ctx context.Context, env string, cpuOnly bool, log *slog.Logger) error {
	ready := filepath.Join(env, "ready")
	if _, err := os.Stat(ready); err == nil {
		return nil
	}
	if runtime.GOOS == "windows" {
		return errors.New("that is not done on Windows; make one and give --python")
	}
	if err := os.MkdirAll(filepath.Dir(env), 0o777); err != nil {
		return fmt.Errorf("%w; set PIPELINE_CACHE to a folder that can be written", err)
	}
	lock := flock.New(env + ".lock")
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	if _, err := os.Stat(ready); err == nil {
		return nil
	}
	failures := []error{errors.New("it takes uv, Python 3.11 or later, or (for the CPU) a conda client; or make one yourself and give --python")}
	for _, plan := range plans(env, cpuOnly) {
		if _, err := exec.LookPath(plan[0][0]); err != nil {
			continue
		}
		log.Info("making the trainer's Python environment, once; this takes minutes", "with", plan[0][0], "into", env)
		err := cmp.Or(os.RemoveAll(env), runAll(ctx, plan))
		if err == nil {
			return os.WriteFile(ready, nil, 0o666)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

// plans lists the ways to make the environment, best first. Each goes through
// a client of the user's, so that their mirrors apply.
func plans(env string, cpuOnly bool) (all [][][]string) {
	python, pins, torch := interpreterIn(env), strings.Fields(requirements), "torch=="+TorchVersion
	pip := func(more ...string) []string {
		return append(append([]string{python, "-m", "pip", "install", "--quiet"}, more...), pins...)
	}
	if cpuOnly {
		for _, conda := range []string{"micromamba", "mamba", "conda"} {
			all = append(all, [][]string{{
				conda, "create", "--yes", "--quiet", "--prefix", env, "--override-channels", "--channel", "conda-forge",
				"python=" + condaPython, "pip", "pytorch-cpu=" + TorchVersion,
			}, pip()})
		}
	}
	return append(all,
		[][]string{{"uv", "venv", "--quiet", "--python", ">=3.11", env}, append([]string{"uv", "pip", "install", "--quiet", "--python", python, torch}, pins...)},
		[][]string{{"python3", "-m", "venv", env}, pip(torch)},
	)
}

func runAll(ctx context.Context, commands [][]string) error {
	for _, command := range commands {
		if said, err := exec.CommandContext(ctx, command[0], command[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", command[0], err, lastLines(said, 8))
		}
	}
	return nil
}

func lastLines(text []byte, n int) string {
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}
