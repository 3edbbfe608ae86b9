// Package modeltest gives tests tiny checkpoints that transformers has made.
package modeltest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/gofrs/flock"

	"paperpipe/internal/testenv"
)

// Keyphrases names the checkpoint that has learned Papers. It reads text in
// the KP20k form and writes phrases such as "ieee [digit]".
const Keyphrases = "keyphrases"

// Paper is an invented paper, with the text that Keyphrases writes for it.
type Paper struct{ Title, Abstract, Target string }

// Papers returns the papers that Keyphrases has learned.
func Papers(t testing.TB) []Paper {
	t.Helper()
	var papers []Paper
	if err := json.Unmarshal(read(t, Testdata("papers.json")), &papers); err != nil {
		t.Fatal(err)
	}
	return papers
}

// Testdata returns the path of a file in package model's testdata.
func Testdata(name string) string {
	return filepath.Join(testenv.Root(), "internal", "model", "testdata", name)
}

// familyName matches the checkpoints that testdata/families.py makes.
var familyName = regexp.MustCompile(`^(encoder|tagger|pair|masked|pickled)`)

// Folder returns a copy, which the test may change, of a checkpoint that
// testdata/fixtures.py or families.py makes: Keyphrases, or one with random
// weights such as "bart", "t5", "encoder-bert" or "tagger-bert-crf".
func Folder(t testing.TB, name string) string {
	t.Helper()
	kind, inputs := "fixtures", [][]byte{read(t, Testdata("fixtures.py")), read(t, Testdata("papers.json"))}
	if familyName.MatchString(name) {
		kind, inputs = "families", append(inputs, read(t, Testdata("families.py")), read(t, Testdata("pickles.py")))
	}
	all := Cached(t, kind, inputs, func(path string) { testenv.Python(t, Testdata(kind+".py"), path) })
	folder := filepath.Join(t.TempDir(), name)
	if err := os.CopyFS(folder, os.DirFS(filepath.Join(all, name))); err != nil {
		t.Fatal(err)
	}
	return folder
}

// Cached returns the path of a file or folder that build makes with PyTorch.
// It is kept in the user's cache until the inputs, the reference script or the Python pins change.
func Cached(t testing.TB, kind string, inputs [][]byte, build func(path string)) string {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	scripts := filepath.Join(testenv.Root(), "scripts")
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", inputs, read(t, Testdata("reference.py")),
		read(t, filepath.Join(scripts, "requirements.txt")), read(t, filepath.Join(scripts, "python-env"))))
	cache, err := os.UserCacheDir()
	check(err)
	path := filepath.Join(cache, "pipeline", "dev", fmt.Sprintf("model-%s-%x", kind, digest[:6]))
	check(os.MkdirAll(filepath.Dir(path), 0o755))

	lock := flock.New(path + ".lock")
	check(lock.Lock())
	defer lock.Close()
	if _, err := os.Stat(path); err != nil {
		check(os.RemoveAll(path + ".partial"))
		build(path + ".partial")
		check(os.Rename(path+".partial", path))
	}
	return path
}

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
