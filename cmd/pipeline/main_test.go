package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/run/metrics"
)

// TestMain puts this binary on the PATH as `pipeline`, so that tests run it as users do.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"pipeline": main}) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/scripts",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits CODE ARGS... runs pipeline and checks its exit code.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				if got := strconv.Itoa(codeOf(ts.Exec("pipeline", args[1:]...))); got != args[0] {
					ts.Fatalf("exit code %s, want %s", got, args[0])
				}
			},
		},
	})
}

func codeOf(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}

// pipeline runs the command, which must succeed.
func pipeline(t *testing.T, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command("pipeline", args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("pipeline %q: %v\n%s", args, err, &stderr)
	}
	return string(out)
}

func readMetrics(t *testing.T, dir string) (m metrics.Metrics) {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(dir, "metrics.json"))
	jt.Must(t, err)
	jt.Must(t, json.Unmarshal(content, &m))
	return m
}
