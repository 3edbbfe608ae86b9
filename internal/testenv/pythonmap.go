package testenv

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

// PythonMap returns what a reference script makes of each input. The script is
// given the path of a JSON array of strings, and prints an array as long.
func PythonMap(t testing.TB, script string, inputs []string) []string {
	t.Helper()
	data, err := json.Marshal(inputs)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "inputs.json")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	var outputs []string
	if err := json.Unmarshal(Python(t, script, path), &outputs); err != nil {
		t.Fatalf("%s: %v", script, err)
	}
	if len(outputs) != len(inputs) {
		t.Fatalf("%s gave %d results for %d inputs", script, len(outputs), len(inputs))
	}
	return outputs
}
