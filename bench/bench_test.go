// Package bench holds no Go. Its test lets `go test ./...` check the harness
// that the benchmark's figures rest on.
package bench

import (
	"runtime"
	"testing"

	"paperpipe/internal/testenv"
)

func TestHarness(t *testing.T) {
	if testing.Short() || runtime.GOOS != "linux" {
		t.Skip("needs Python and Linux")
	}
	testenv.Python(t, "-m", "unittest", "test_harness")
}
