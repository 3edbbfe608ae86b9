package words

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestTheCommonestWordsAreExactAtAnyBudget(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	zipf, counts := rand.NewZipf(rng, 1.1, 1, 5000), map[string]int{}
	var text []string
	for range 30_000 {
		word := fmt.Sprint("wö", zipf.Uint64())
		text, counts[word] = append(text, word), counts[word]+1
	}
	text = append(text, slices.Repeat([]string{"<unk>", "\xff", strings.Repeat("x", 65)}, 9000)...) // which are never learned
	want := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	for _, budget := range []int64{1 << 14, 1 << 30} {
		for _, n := range []int{1, 700, len(want) + 5} {
			c := NewCounter(t.TempDir(), budget)
			for some := range slices.Chunk(text, 100) {
				if err := c.Add(some); err != nil || len(c.tally) >= c.most {
					t.Fatalf("%d words are held, of %d allowed: %v", len(c.tally), c.most, err)
				}
			}
			v, err := c.Commonest(t.Context(), n)
			if c.Close(); err != nil || !slices.Equal(v.spellings[First:], want[:min(n, len(want))]) {
				t.Errorf("the %d commonest words in %d bytes are wrong: %v", n, budget, err)
			}
		}
	}
}

// The text is what version 1 stores.
func TestAStoredVocabularyOpens(t *testing.T) {
	const stored = `{"format_version": 1, "words": ["<pad>", "<unk>", "<s>", "</s>", "<sep>", "<null>", "<present>", "<absent>", "the", "größe"]}`
	v, err := Parse([]byte("\uFEFF" + stored))
	if err != nil {
		t.Fatal(err)
	}
	if again, err := Parse(v.Marshal()); err != nil || again.Digest() != v.Digest() || v.Digest() != "4fac252e24c74067" {
		t.Errorf("the digest is %s: %v", v.Digest(), err)
	}
	s := v.Read(strings.Fields("new the </s> new größe"))
	if want := []int32{10, 8, 11, 10, 9, End}; !slices.Equal(s.IDs, want) || s.Word(11) != "</s>" || s.ID("other") != Unknown {
		t.Errorf("the ids are %v, want %v", s.IDs, want)
	}
	for want, text := range map[string]string{
		"listed twice":     strings.Replace(stored, "größe", "the", 1),
		"upgrade pipeline": `{"format_version": 2, "words": 5}`,
		"damaged":          stored[:50],
		"not a vocabulary": `{"the": 0}`,
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
