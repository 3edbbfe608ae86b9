package pos

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"

	"paperpipe/internal/extract/extracttest"
)

func agree(t *testing.T, sentence []string) {
	t.Helper()
	if got, want := Sentence(nil, sentence), english().byLibrary(nil, sentence); !slices.Equal(got, want) {
		t.Fatalf("%q\n got %v\nwant %v", sentence, got, want)
	}
}

func TestOddWordsAreTaggedAsByTheLibrary(t *testing.T) {
	words := []string{
		"the", "models", "Models", "GPUs", "iPhone", "run", "is", "10", "1999", "3D", "real-time", "'s", "X", "-", "*", "*-1", "@", "xD", "8D",
		"(", ",", "$x$", "naïve", "Ǆ", "ǅ", "深度学习", "αβγδε", "\xff", "C++", "U.S.", "pneumonoultramicroscopicsilicovolcanoconiosis",
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		sentence := make([]string, random.IntN(5))
		for i := range sentence {
			sentence[i] = words[random.IntN(len(words))]
		}
		agree(t, sentence)
	}
}

func TestPapersAreTaggedAsByTheLibrary(t *testing.T) {
	word := regexp.MustCompile(`\pL[\pL\pN-]*|[,.()]`)
	for _, p := range extracttest.Shared(t, "arxiv/arxiv-metadata-oai-snapshot.json.gz") {
		for sentence := range slices.Chunk(word.FindAllString(p.Abstract, -1), 20) {
			agree(t, sentence)
		}
	}
}

func BenchmarkTagging(b *testing.B) {
	word := regexp.MustCompile(`\pL[\pL\pN-]*|[,.()]`)
	var papers [][]string
	for _, p := range extracttest.Shared(b, "fields/valid.jsonl.gz") {
		papers = append(papers, word.FindAllString(p.Abstract, -1))
	}
	for name, tag := range map[string]func([]Tag, []string) []Tag{"cached": Sentence, "library": english().byLibrary} {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				for sentence := range slices.Chunk(papers[i%len(papers)], 20) {
					tag(nil, sentence)
				}
			}
		})
	}
}
