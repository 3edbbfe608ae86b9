// Package testenv gives tests what lies outside Go: a Python with the
// reference libraries, and the optional folder of shared data.
package testenv

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// Root returns the folder that holds go.mod.
func Root() string { return root }

// root is found before any test changes the working folder.
var root = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

// Shared returns a path under the shared folder beside the repository. It
// skips the test when that folder is absent, and fails it when only the path is.
func Shared(t testing.TB, elem ...string) string {
	t.Helper()
	dir := filepath.Join(Root(), "..", "shared")
	if _, err := os.Stat(dir); err != nil {
		t.Skip("needs the public data sets in ../shared")
	}
	path := filepath.Join(dir, filepath.Join(elem...))
	if _, err := os.Stat(path); err != nil {
		t.Fatal(err)
	}
	return path
}

var interpreter = sync.OnceValues(func() (string, error) {
	cmd := exec.Command(filepath.Join(Root(), "scripts", "python-env"))
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("scripts/python-env: %w", err)
	}
	return strings.TrimSpace(string(out)), nil
})

// Python runs the reference interpreter with args and returns its standard
// output. It builds the environment on first use, and fails the test on any error.
func Python(t testing.TB, args ...string) []byte {
	t.Helper()
	python, err := interpreter()
	if err != nil {
		t.Fatal(err)
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), python, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("python %s: %v\n%s", strings.Join(args, " "), err, stderr.Bytes())
	}
	return out
}
