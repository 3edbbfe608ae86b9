package paperpipe_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// layers run from the bottom up. A package is in the layer of its longest prefix, and may import no higher one.
var layers = [][]string{
	{"pipeline", "paper"},
	{"internal/storage", "internal/sample", "internal/testenv"},
	{
		"internal/extract", "internal/identity", "internal/model", "internal/phrase", "internal/score", "internal/thesaurus",
		"internal/tokenizer", "internal/run/metrics", "internal/run/progress", "internal/run/timing",
	},
	{"sources", "stages", "sinks", "train/bpe"},
	{"internal/run"},
	{"jobs"},
	{"train"},
	{"cmd", "bench"},
}

// The packages of this layer are built on by the jobs, and may not import one another.
const building = 3

type listed struct {
	ImportPath, Name, Export string
	Standard                 bool
	GoFiles, CgoFiles        []string
	Imports, Deps            []string
}

var list = sync.OnceValues(func() (map[string]listed, error) {
	// go test keeps a result until a folder that the test itself has read changes.
	_ = filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if path == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		return err
	})
	cmd := exec.Command("go", "list", "-deps", "-export", "-json=ImportPath,Name,Export,Standard,GoFiles,CgoFiles,Imports,Deps", "./...")
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	all := map[string]listed{}
	for decoder := json.NewDecoder(bytes.NewReader(out)); err == nil && decoder.More(); {
		var p listed
		err = decoder.Decode(&p)
		all[p.ImportPath] = p
	}
	return all, err
})

// packages returns the module's packages and all that they import, tests aside.
func packages(t *testing.T) map[string]listed {
	if testing.Short() {
		t.Skip("builds every package")
	}
	all, err := list()
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// layerOf returns -1 for a package that has no layer.
func layerOf(path string) (layer int, owner string) {
	layer = -1
	for i, prefixes := range layers {
		for _, prefix := range prefixes {
			if strings.HasPrefix(path+"/", "paperpipe/"+prefix+"/") && len(prefix) > len(owner) {
				layer, owner = i, prefix
			}
		}
	}
	return layer, owner
}

func ours(path string) bool { return strings.HasPrefix(path, "paperpipe/") }

func TestImportsRunDownward(t *testing.T) {
	all := packages(t)
	for path, p := range all {
		if !ours(path) {
			continue
		}
		layer, owner := layerOf(path)
		if layer < 0 {
			t.Errorf("%s is in no layer", path)
		}
		for _, imported := range p.Imports {
			switch theirs, other := layerOf(imported); {
			case theirs > layer, layer == building && theirs == building && other != owner:
				t.Errorf("%s imports %s", path, imported)
			case layer == 0 && !all[imported].Standard:
				t.Errorf("%s imports %s, which is outside the standard library", path, imported)
			}
		}
	}
}

func TestSourcesStagesAndSinksNeedNeitherCgoNorTemporal(t *testing.T) {
	all := packages(t)
	for _, path := range []string{"paperpipe/sources", "paperpipe/stages", "paperpipe/sinks"} {
		deps := all[path].Deps
		if len(deps) == 0 {
			t.Errorf("%s is missing", path)
		}
		if i := slices.IndexFunc(deps, func(dep string) bool {
			return strings.HasPrefix(dep, "go.temporal.io/") || !all[dep].Standard && len(all[dep].CgoFiles) > 0
		}); i >= 0 {
			t.Errorf("%s needs %s", path, deps[i])
		}
	}
}
