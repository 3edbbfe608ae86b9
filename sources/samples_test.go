package sources

import (
	"encoding/json"
	"strings"
	"testing"

	"paperpipe/internal/testenv"
)

// The real samples must give the ids, texts and gold that a plain reading in Python gives.
func TestSharedSamples(t *testing.T) {
	root := testenv.Shared(t, "data")
	if testing.Short() {
		t.Skip("needs Python")
	}
	type metadata struct {
		DOI, Venue string
		Year       int
	}
	type record struct {
		ID, Title, Abstract string
		Gold                []string
		Metadata            *metadata // of the providers' exports
	}
	seen := 0
	for line := range strings.Lines(string(testenv.Python(t, "testdata/samples.py", root))) {
		var want struct {
			Path, Layout string
			Records      []record
		}
		check(json.Unmarshal([]byte(line), &want))
		seen++
		t.Run(strings.TrimPrefix(want.Path, root), func(t *testing.T) {
			equal(t, must(Discover(t.Context(), []string{want.Path}, Options{}))[0].Layout, want.Layout)
			got := clean(t, want.Path)
			equal(t, len(got), len(want.Records))
			for i := 0; i < len(got) && !t.Failed(); i++ {
				r := record{got[i].ID, got[i].Title, got[i].Abstract, got[i].Gold, nil}
				if want.Records[i].Metadata != nil {
					r.Metadata = &metadata{got[i].DOI, got[i].Venue, got[i].Year}
				}
				equal(t, r, want.Records[i])
			}
		})
	}
	equal(t, seen, 51)
}

func TestSharedJoin(t *testing.T) {
	dir := testenv.Shared(t, "data", "s2orc", "datasets_api")
	titles, abstracts := map[string]string{}, map[string]string{}
	for _, p := range clean(t, dir+"/s2ag-papers-sample.jsonl") {
		titles[p.ID] = p.Title
	}
	for _, p := range clean(t, dir+"/s2ag-abstracts-sample.jsonl") {
		abstracts[p.ID] = p.Abstract
	}
	joined, both := clean(t, dir+"/s2ag-*"), 0
	for _, p := range joined {
		equal(t, [2]string{p.Title, p.Abstract}, [2]string{titles[p.ID], abstracts[p.ID]})
		if p.Title != "" && p.Abstract != "" {
			both++
		}
	}
	equal(t, [2]int{both, len(joined)}, [2]int{81, 100 + 100 - 81})
}
