package bpe

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"paperpipe/internal/tokenizer"
	"paperpipe/internal/tokenizer/tokentest"
)

var full = flag.Bool("full", false, "compare with SentencePiece on all the ACM papers, with 30,000 pieces")

func load(t *testing.T, path string) *tokenizer.Tokenizer {
	t.Helper()
	tok, err := tokenizer.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return tok
}

// checkFiles requires the same ids of both files, read by us and by the real libraries.
func checkFiles(t *testing.T, m *Model, texts []string) {
	dir := t.TempDir()
	sources := []tokentest.Source{
		{Library: "sentencepiece", Path: tokentest.WriteFile(t, dir, "sentencepiece.bpe.model", m.SentencePiece())},
		{Library: "tokenizers", Path: tokentest.WriteFile(t, dir, "tokenizer.json", m.TokenizerJSON())},
	}
	answers := tokentest.Encode(t, texts, sources...)
	for _, source := range sources {
		tok := load(t, source.Path)
		for _, want := range answers {
			want.CheckIDs(t, texts, tok.NewEncoder().Append)
			if want.Size != m.Size() || tok.Size() != m.Size() {
				t.Errorf("sizes %d and %d, want %d", want.Size, tok.Size(), m.Size())
			}
		}
		if got, _ := tok.Wrap(answers[1].IDs[len(texts)-1], tokentest.WrapLimit); !slices.Equal(got, answers[1].Wrapped) {
			t.Errorf("wrapped %v, want %v", got, answers[1].Wrapped)
		}
		if got, want := tok.NewEncoder().AppendMarked(nil, "<pad> <mask>"), []int32{1, int32(m.Size() - 1)}; !slices.Equal(got, want) {
			t.Errorf("marked text gives %v, want %v", got, want)
		}
	}
}

func TestLibrariesAgree(t *testing.T) {
	texts := slices.Concat(tokentest.Tricky(4000), repetitive(1, 4000))
	for name, corpus := range map[string][]string{
		"tricky":     texts[:2000],
		"repetitive": repetitive(2, 2000),
		"empty":      nil,
	} {
		t.Run(name, func(t *testing.T) { checkFiles(t, train(t, count(corpus...), 3000, ""), texts) })
	}
}

func TestLibrariesAgreeOnRealTexts(t *testing.T) {
	if testing.Short() {
		t.Skip("needs Python")
	}
	texts := tokentest.Real(t)
	if *full {
		texts = append(texts, tokentest.Papers(t, "train/acm/*.jsonl.gz")...)
	}
	checkFiles(t, train(t, count(texts[len(texts)/20:]...), 30000, ""), texts)
}

func TestAsCompactAsSentencePiece(t *testing.T) {
	if testing.Short() {
		t.Skip("needs Python")
	}
	files, size := "train/acm/part-07.jsonl.gz", 8000
	if *full {
		files, size = "train/acm/*.jsonl.gz", 30000
	}
	texts := tokentest.Papers(t, files)
	for i, text := range texts {
		texts[i] = strings.Join(strings.Fields(text), " ")
	}
	held, corpus := texts[:len(texts)/10], texts[len(texts)/10:]

	theirs := tokentest.TrainSentencePiece(t, corpus, map[string]any{
		"vocab_size": size, "character_coverage": 1, "normalization_rule_name": "identity", "max_sentence_length": 1 << 20,
	})
	want := len(slices.Concat(tokentest.Encode(t, held, tokentest.Source{Library: "sentencepiece", Path: theirs})[0].IDs...))

	ours := tokentest.WriteFile(t, t.TempDir(), "ours.model", train(t, count(corpus...), size, "").SentencePiece())
	got := len(slices.Concat(tokentest.Encode(t, held, tokentest.Source{Library: "sentencepiece", Path: ours})[0].IDs...))

	ratio := float64(got) / float64(want)
	t.Logf("%d held-out papers: %d tokens against SentencePiece's %d, ratio %.5f", len(held), got, want, ratio)
	if ratio > 1.01 {
		t.Error("more than 1.01 times SentencePiece's tokens")
	}
}
