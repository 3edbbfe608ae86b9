package example

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"paperpipe/internal/model/tagging"
	"paperpipe/internal/phrase/normalise"
	"paperpipe/internal/tokenizer"
	"paperpipe/paper"
)

// letters spells every word letter by letter, so that most have several subwords.
func letters(t *testing.T) *tokenizer.Tokenizer {
	tokens := strings.Fields("[PAD] [UNK] [CLS] [SEP] [MASK] ; , . - [ ] ( ) +")
	for _, r := range "abcdefghijklmnopqrstuvwxyz0123456789" {
		tokens = append(tokens, string(r), "##"+string(r))
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "vocab.txt"), []byte(strings.Join(tokens, "\n")), 0o666); err != nil {
		t.Fatal(err)
	}
	tok, err := tokenizer.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	return tok
}

func exampleOf(t *testing.T, tok *tokenizer.Tokenizer, s Settings, p paper.Paper) Row {
	t.Helper()
	m, err := NewMaker(tok, s)
	if err != nil {
		t.Fatal(err)
	}
	row, err := m.Make(&p)
	if err != nil {
		t.Fatal(err)
	}
	return row
}

func wordTags(row Row) (tags string) {
	for _, tag := range row.Tags {
		if tag != int32(tagging.Ignore) {
			tags += "OBI"[tag : tag+1]
		}
	}
	return tags
}

func TestTargetsAndTags(t *testing.T) {
	tok := letters(t)
	for _, c := range []struct {
		name, normalise, title, abstract, gold string
		tokenised                              bool
		phrases, tags                          string
	}{
		{"present by place, then absent", "kp20k", "Real-time Nets", "A net of 802 parts.", "graphs|802 Parts|real time|Graph", false,
			"real time|[digit] parts // graphs", "BIOOOOOBIO"},
		{"a later phrase overwrites", "kp20k", "", "neural network model", "neural network model|network", false,
			"neural network model|network // ", "BBI"},
		{"long phrases and brackets go", "kp20k", "", "a b c d e f g", "a b c d e f g|b (bee)|(x)", false, "b // x", "OBOOOOO"},
		{"news keeps its order", "kptimes", "Ports", "Drug-ring raid", "raid|crime|drug-ring", false, "raid|drug - ring // crime", "OBIIB"},
		{"cased text", "none", "On C++", "Fast (real-time) code", "Real-Time|C++|C++ Fast|a;b", false, "C++|Real-Time // C++ Fast|a,b", "OBIIOOBIIOO"},
		{"tokenised text", "kp20k", "a b .", "c 0.5 b", "b|0.5|<peos>|z", true, "b|0.5 // z", "OBOOBB"},
	} {
		p := paper.Paper{Title: c.title, Abstract: c.abstract, Gold: strings.Split(c.gold, "|"), Tokenised: c.tokenised}
		row := exampleOf(t, tok, Settings{DefaultPrompt, c.normalise, 200, 200}, p)
		if got := strings.Join(row.Present, "|") + " // " + strings.Join(row.Absent, "|"); got != c.phrases || wordTags(row) != c.tags {
			t.Errorf("%s: got %q and %s, want %q and %s", c.name, got, wordTags(row), c.phrases, c.tags)
		}
	}
}

func TestTruncation(t *testing.T) {
	tok, p := letters(t), paper.Paper{Title: "Ab", Abstract: "cd ef", Gold: []string{"xyz", "cd", "ab"}}
	for _, c := range []struct {
		source, target int
		want           [2]string
		cut            [2]bool
	}{
		{14, 11, [2]string{"[CLS] ab. [ sep ] cd ef [SEP]", "[CLS] ab ; cd ; xyz [SEP]"}, [2]bool{false, false}},
		{13, 10, [2]string{"[CLS] ab. [ sep ] cd e [SEP]", "[CLS] ab ; cd [SEP]"}, [2]bool{true, true}},
		{14, 3, [2]string{"[CLS] ab. [ sep ] cd ef [SEP]", "[CLS] a [SEP]"}, [2]bool{false, true}},
	} {
		row := exampleOf(t, tok, Settings{DefaultPrompt, "kp20k", c.source, c.target}, p)
		got := [2]string{tok.Decode(row.Source, false), tok.Decode(row.Target, false)}
		if got != c.want || [2]bool{row.SourceCut, row.TargetCut} != c.cut {
			t.Errorf("%d and %d tokens: got %q, cut %v and %v", c.source, c.target, got, row.SourceCut, row.TargetCut)
		}
	}
}

// Each tag sits on a word's first subword, wherever the cut falls, and the tags spell the gold phrase.
func TestTagsAlignWithSubwords(t *testing.T) {
	tok, rng := letters(t), rand.New(rand.NewPCG(5, 5))
	for range 60 {
		words := make([]string, 2+rng.IntN(12))
		for i := range words {
			words[i] = strings.Repeat(string(rune('b'+i)), 1+rng.IntN(2)) + "x"
		}
		at, limit := rng.IntN(len(words)-1), 10+rng.IntN(30)
		p := paper.Paper{Abstract: strings.Join(words, " "), Gold: []string{words[at] + " " + words[at+1]}}
		row := exampleOf(t, tok, Settings{"{abstract}", "none", limit, 20}, p)
		var tags []tagging.Tag
		for i, id := range row.Words {
			piece := tok.Decode([]int32{id}, false)
			if len(piece) == 1 && row.Tags[i] < 0 {
				t.Fatalf("%q has no tag in %v", piece, row)
			}
			if row.Tags[i] >= 0 {
				if want := words[len(tags)][:1]; piece != want {
					t.Fatalf("a tag sits on %q, not %q", piece, want)
				}
				tags = append(tags, tagging.Tag(row.Tags[i]))
			}
		}
		want := []tagging.Span{{Start: at, End: min(at+2, len(tags))}}
		if at >= len(tags) {
			want = nil
		}
		if got := tagging.Spans(tagging.Words(&p, normalise.None), tags); len(row.Words) > limit || !slices.Equal(got, want) {
			t.Fatalf("%d tokens of %q give the spans %v, want %v", len(row.Words), words, got, want)
		}
	}
}
