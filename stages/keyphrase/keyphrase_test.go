package keyphrase_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"paperpipe/paper"
	"paperpipe/stages/keyphrase"
)

var soil = paper.Paper{
	ID: "soil", Lang: "en", Title: "Cover crops and nitrate leaching",
	Abstract: "Cover crops cut nitrate leaching from sandy soil. We sowed winter rye on twelve plots, and measured soil organic carbon (SOC) " +
		"and grain yield. Winter rye raised SOC, and SOC rose most in sandy soil.",
}

func file(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "list.txt")
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func open(t *testing.T, o keyphrase.Options) *keyphrase.Model {
	t.Helper()
	m, err := keyphrase.Open(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = m.Close() })
	return m
}

func predict(t *testing.T, o keyphrase.Options, papers ...paper.Paper) []keyphrase.Result {
	t.Helper()
	b, err := open(t, o).Predict(t.Context(), paper.Batch{Papers: papers})
	if err != nil || len(b.Results) != len(papers) {
		t.Fatalf("%d results: %v", len(b.Results), err)
	}
	return b.Results
}

func TestExcludedPhrasesMakeRoomForOthers(t *testing.T) {
	all := predict(t, keyphrase.Options{TopK: new(50)}, soil)[0].Keyphrases
	want := slices.DeleteFunc(slices.Clone(all), func(k paper.Keyphrase) bool {
		return slices.Contains([]string{"cover crops", "nitrate leaching", "soil organic carbon", "SOC"}, k.Phrase)
	})
	if len(all)-len(want) != 3 {
		t.Fatalf("the model does not offer the phrases to exclude: %v", all)
	}
	stop := file(t, "Cover Crop\nnitrate-leaching\nsoil organic carbon\n")
	if got := predict(t, keyphrase.Options{TopK: new(3), Exclude: stop}, soil)[0].Keyphrases; !slices.Equal(got, want[:3]) {
		t.Errorf("got %v, want %v", got, want[:3])
	}
}

func TestConceptsComeBestFirstWithAnyModel(t *testing.T) {
	thesaurus := file(t, "c1\tYield, Grain\nc2\tCatch crop\tcover crop\nc3\tIrrigation\n")
	for _, model := range []string{"builtin", "yake"} {
		got := predict(t, keyphrase.Options{Model: model, Vocabulary: thesaurus}, soil)[0].Concepts
		if len(got) != 2 || got[0].Label != "Catch crop" || got[1].ID != "c1" || got[0].Score <= got[1].Score {
			t.Errorf("%s: %v", model, got)
		}
	}
}

func TestTheNameFollowsTheContentOfTheLists(t *testing.T) {
	name := func(o keyphrase.Options) string { return open(t, o).Name() }
	names := map[string]bool{name(keyphrase.Options{}): true}
	for _, content := range []string{"rye\n", "rye\nsoil\n"} {
		for range 2 { // a copy in another place
			names[name(keyphrase.Options{Vocabulary: file(t, content)})] = true
			names[name(keyphrase.Options{Exclude: file(t, content)})] = true
		}
	}
	if len(names) != 5 {
		t.Errorf("got %v", names)
	}
}

func TestAModelForEnglishMarksOtherLanguages(t *testing.T) {
	french, benchmark, exported := soil, soil, soil
	french.Lang = "fr"
	benchmark.Lang, benchmark.Labelled = "fr", true
	exported.Lang, exported.Labelled, exported.AuthorKeywords = "fr", true, true
	ice := paper.Paper{Lang: "und", Title: "Ice jams", Abstract: "Ice jams flood towns."}
	results := predict(t, keyphrase.Options{}, french, benchmark, exported, ice)
	for i, marked := range []bool{true, false, true, false} {
		if r := results[i]; r.UnsupportedLanguage != marked || (len(r.Keyphrases) == 0) != marked {
			t.Fatalf("paper %d: %+v", i, r)
		}
	}
	if got := results[3].Keyphrases[0].Phrase; !strings.Contains(strings.ToLower(ice.Abstract), strings.ToLower(got)) {
		t.Errorf("the last paper has another's phrase, %q", got)
	}
}

func TestWrongOptionsAreUsageErrors(t *testing.T) {
	t.Setenv("HF_HUB_OFFLINE", "1")
	for want, o := range map[string]keyphrase.Options{
		"did you mean tfidf?":    {Model: "TF-IDF"},
		"did you mean builtin?":  {Model: "biultin"},
		"did you mean textrank?": {Model: "text_rank"},
		"--vocabulary: ":         {Vocabulary: filepath.Join(t.TempDir(), "missing")},
		"--exclude: ":            {Exclude: filepath.Join(t.TempDir(), "missing")},
	} {
		if _, err := keyphrase.Open(t.Context(), o); !errors.Is(err, keyphrase.ErrUsage) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	for _, hubName := range []string{"t5-small", "gpt2", "someone/yake"} {
		if err := (keyphrase.Options{Model: hubName}).Validate(); err != nil {
			t.Error(err)
		}
	}
}
