package corpus

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"text/template"

	"paperpipe/internal/run"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/vfs"
)

const (
	cardFile = "README.md"
	// The datasets library reads this as it does a card's header. pandas and pyarrow
	// skip a hidden file, where they would take a README.md for Parquet and fail.
	loadingFile = ".huggingface.yaml"
)

//go:embed card.md.tmpl
var cardText string

var cardTemplate = template.Must(template.New("card").Parse(cardText))

// describe writes the data set card, and tells the datasets library which files are which split.
func describe(r *run.Run, files []store.File, settings map[string]any) ([]store.File, error) {
	tables := tablesOf(files)
	contents := map[string]string{}
	header := "configs:\n"
	for _, t := range tables {
		contents[t.Name+"/"+loadingFile] = "configs:\n" + t.config("default", "")
		if t.Extension == "."+Parquet { // the library reads all the configs of a folder in one format
			header += t.config(t.Name, t.Name+"/")
		}
	}
	var card strings.Builder
	err := cardTemplate.Execute(&card, map[string]any{
		"Header": header, "Job": r.Metrics.Job, "Tables": tables, "Metrics": &r.Metrics, "Settings": cardSettings(settings),
	})
	if err != nil {
		return nil, err
	}
	_, ours := r.Store.Published(cardFile)
	taken, err := vfs.Exists(vfs.Join(r.Output, cardFile))
	if err != nil {
		return nil, err
	}
	if taken && !ours {
		r.Log.Info("leaving " + cardFile + " as it is, since pipeline did not write it")
		contents[loadingFile] = header
	} else {
		contents[cardFile] = card.String()
	}
	_, made, err := store.Do(r.Store, "the data set card", store.Key{"the corpus": store.Fingerprint(contents)}, func(t *store.Task) (_ struct{}, err error) {
		for _, name := range slices.Sorted(maps.Keys(contents)) {
			err = cmp.Or(err, t.WriteFile(name, []byte(contents[name])))
		}
		return struct{}{}, err
	})
	return made, err
}

// splitTable is a folder of shards by split.
type splitTable struct {
	Name, Extension string
	rows            map[string]int64
	digests         []string
}

// tablesOf puts the documents first.
func tablesOf(files []store.File) (tables []*splitTable) {
	for _, f := range slices.SortedFunc(slices.Values(files), func(a, b store.File) int { return strings.Compare(a.Path, b.Path) }) {
		name, split, found := strings.Cut(path.Dir(f.Path), "/split=")
		if !found {
			continue
		}
		if len(tables) == 0 || tables[len(tables)-1].Name != name {
			tables = append(tables, &splitTable{Name: name, Extension: path.Ext(f.Path), rows: map[string]int64{}})
		}
		t := tables[len(tables)-1]
		t.rows[split], t.digests = t.rows[split]+f.Rows, append(t.digests, f.SHA256)
	}
	return tables
}

// config is an entry of a card's configs. The library caches a local data set under
// a hash of these, so without the digest it would load an earlier corpus.
func (t *splitTable) config(name, folder string) string {
	text := fmt.Sprintf("- config_name: %s\n  description: content %s\n", name, store.Fingerprint(t.digests)[:32])
	if name == "documents" {
		text += "  default: true\n"
	}
	text += "  data_files:\n"
	for _, split := range [][2]string{{"train", Train}, {"validation", Valid}, {"test", Test}} {
		if t.rows[split[1]] > 0 || split[1] == Train { // it cannot load a split without rows
			text += fmt.Sprintf("  - split: %s\n    path: %ssplit=%s/*%s\n", split[0], folder, split[1], t.Extension)
		}
	}
	return text
}

// cardSettings spells the settings that are numbers or our own words. The user's text stays in the manifest.
func cardSettings(settings map[string]any) (spelt []string) {
	for _, name := range []string{"language", "ascii", "keep-boilerplate", "strip-phones", "min-words", "max-words", "max-noise", "dedup", "limit"} {
		if value, has := settings[name]; has {
			spelt = append(spelt, fmt.Sprintf("--%s=%v", name, value))
		}
	}
	if testSets, _ := settings["decontaminate"].([]store.Input); len(testSets) > 0 {
		spelt = append(spelt, "--decontaminate")
	}
	return spelt
}
