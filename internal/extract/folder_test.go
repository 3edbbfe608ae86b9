package extract

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"paperpipe/internal/extract/extracttest"
)

func save(t *testing.T, files map[string][]byte) string {
	t.Helper()
	folder := t.TempDir()
	for name, data := range files {
		if data == nil {
			continue
		}
		if err := os.WriteFile(filepath.Join(folder, name), data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestTrainedFolder(t *testing.T) {
	files, summary, err := Train(t.Context(), extracttest.Invented(300, 1), TrainOptions{Workers: 2})
	if err != nil {
		t.Fatal(err)
	}
	e := open(t, save(t, files), Options{})
	if topK, minScore := e.Defaults(); summary.Papers != 300 || topK != summary.TopK || minScore != summary.MinScore {
		t.Errorf("defaults %d and %v after %+v", topK, minScore, summary)
	}
	if moved := open(t, save(t, files), Options{}); moved.Name() != e.Name() {
		t.Errorf("a copy is called %s, not %s", moved.Name(), e.Name())
	}
	hits := 0
	for _, p := range extracttest.Invented(100, 2) {
		if top(e, p, 1)[0] == p.Gold[0] {
			hits++
		}
	}
	if hits < 95 {
		t.Errorf("right on %d of 100 new papers, where a guess gets 50", hits)
	}

	for _, c := range []struct {
		file string
		data []byte
		want string
	}{
		{WeightsFile, nil, "ranker.bin: no such file"},
		{WeightsFile, files[WeightsFile][:500], "ranker.bin: the ranker file is damaged"},
		{SettingsFile, nil, "pipeline.json: no such file"},
		{SettingsFile, []byte("{"), "pipeline.json: unexpected end"},
		{SettingsFile, []byte(`{"version": 3, "family": "ranker", "training": 1}`), "upgrade pipeline"},
		{SettingsFile, []byte(`{"version": 1, "family": "bart"}`), "no extractor is called"},
	} {
		broken := maps.Clone(files)
		broken[c.file] = c.data
		if _, err := Open(save(t, broken), Options{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestOtherModelsAreNotHandled(t *testing.T) {
	for _, name := range []string{"", "google/flan-t5-small", t.TempDir()} {
		if Handles(name) {
			t.Errorf("claims %q", name)
		}
	}
}
