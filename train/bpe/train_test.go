package bpe

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"paperpipe/internal/tokenizer"
	"paperpipe/internal/tokenizer/tokentest"
)

func count(texts ...string) *Counts {
	c := NewCounts()
	for _, text := range texts {
		c.Add(text)
	}
	return c
}

func train(t testing.TB, c *Counts, size int, alphabet string) *Model {
	t.Helper()
	m, err := Train(t.Context(), c, size, []rune(alphabet))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// repetitive returns texts of few letters, where pairs overlap and tie, and many
// pieces can be split in more than one way.
func repetitive(seed uint64, n int) []string {
	random := rand.New(rand.NewPCG(seed, 0))
	texts := make([]string, n)
	for i := range texts {
		text := make([]byte, random.IntN(60))
		for j := range text {
			text[j] = "aaaaaaaaabbbc "[random.IntN(14)]
		}
		texts[i] = string(text)
	}
	return texts
}

func TestWords(t *testing.T) {
	for text, want := range map[string]string{
		"  The  cat's 0.5), ok ▁": " The| cat|'|s| 0.5),| ok",
		"a▁b ▁c":                  " a| b| | c",
		"αβx cafe\u0301s a\x00b":  " αβ|x| cafe\u0301s| a|b",
		"日本のカード。\xff":             " 日本のカード|。\ufffd",
	} {
		got := slices.Sorted(maps.Keys(maps.Collect(count(text).all)))
		if want := slices.Sorted(strings.SplitSeq(want, "|")); !slices.Equal(got, want) {
			t.Errorf("%q has words %q, want %q", text, got, want)
		}
	}
}

func checkBatches(t *testing.T, text string) {
	t.Helper()
	plain := NewCounts()
	prepared := plain.prepare(text)
	plain.addEach(prepared, len(prepared))
	if got, want := maps.Collect(count(text).all), maps.Collect(plain.all); !maps.Equal(got, want) {
		t.Fatalf("%+q has the words %v, want %v", text, got, want)
	}
}

func TestBatchesCountAsWordsDo(t *testing.T) {
	texts := append(tokentest.Tricky(1000), strings.Join(repetitive(1, 2000), "x."), "a "+strings.Repeat("b", 700)+strings.Repeat(".", 3000)+" c")
	for _, text := range texts {
		checkBatches(t, text)
	}
}

func FuzzCount(f *testing.F) {
	f.Add("The  cat's 0.5), cafe\u0301 a\x00b ▁incomprehensibilities")
	f.Fuzz(checkBatches)
}

func TestCountingKnownWordsAllocatesNothing(t *testing.T) {
	const text = "The cat's 0.5), incomprehensibilities of a café in 日本"
	c := count(text)
	if n := testing.AllocsPerRun(10, func() { c.Add(text) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestLayout(t *testing.T) {
	m := train(t, count("ab ab ab ba"), 9, "z ▁")
	if got, want := m.learned(), []string{"ab", "▁ab", "▁", "a", "b", "z"}; !slices.Equal(got, want) || m.Size() != 11 {
		t.Errorf("pieces %q in %d ids, want %q in 11", got, m.Size(), want)
	}
}

// slowMerges trains by the definition, counting every pair afresh in each round.
func slowMerges(c *Counts, rounds int) (merges [][2]string) {
	var words [][]string
	for word, n := range c.all {
		for range n {
			words = append(words, strings.Split(strings.ReplaceAll(word, " ", metaspace), ""))
		}
	}
	for range rounds {
		counts := make(map[[2]string]int)
		for _, w := range words {
			for i := 1; i < len(w); i++ {
				if utf8.RuneCountInString(w[i-1]+w[i]) <= maxPieceChars {
					counts[[2]string{w[i-1], w[i]}]++
				}
			}
		}
		best := slices.MinFunc(slices.Collect(maps.Keys(counts)), func(a, b [2]string) int {
			x, y := a[0]+a[1], b[0]+b[1]
			return cmp.Or(counts[b]-counts[a], utf8.RuneCountInString(x)-utf8.RuneCountInString(y), cmp.Compare(x, y))
		})
		merges = append(merges, best)
		for n, w := range words {
			for i := 1; i < len(w); i++ {
				if w[i-1] == best[0] && w[i] == best[1] {
					w = slices.Replace(w, i-1, i+1, best[0]+best[1])
				}
			}
			words[n] = w
		}
	}
	return merges
}

func TestTrainIsExact(t *testing.T) {
	for seed := range uint64(5) {
		c := count(repetitive(seed, 80)...)
		got := train(t, c, 300, "").merges
		if want := slowMerges(c, 293); !slices.Equal(got, want) {
			t.Errorf("seed %d:\n got %v\nwant %v", seed, got, want)
		}
	}
}

func TestTrainIsExactWithManyCharacters(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := make([]rune, 6000)
	for i := range text {
		if text[i] = '一' + random.Int32N(1+random.Int32N(300)); i%7 == 0 {
			text[i] = ' '
		}
	}
	c := count(string(text), string(text[:2000]))
	got := train(t, c, 400, "").merges
	if want := slowMerges(c, len(got)); len(got) < 100 || !slices.Equal(got, want) {
		t.Errorf("\n got %v\nwant %v", got, want)
	}
}

func TestOrderOfCountingChangesNothing(t *testing.T) {
	texts := tokentest.Tricky(2000)
	want := train(t, count(texts...), 1500, "")
	slices.Reverse(texts)
	merged := NewCounts()
	for part := range slices.Chunk(texts, 700) {
		merged.Merge(count(part...))
	}
	got := train(t, merged, 1500, "")
	if !bytes.Equal(got.SentencePiece(), want.SentencePiece()) || !bytes.Equal(got.TokenizerJSON(), want.TokenizerJSON()) {
		t.Error("the files differ")
	}
}

func TestSmallCorpora(t *testing.T) {
	for text, want := range map[string]int{"": 6, "a": 8, strings.Repeat("a", 1<<20): 16} {
		m := train(t, count(text), 30000, "")
		tok, err := tokenizer.Parse(m.TokenizerJSON())
		if err != nil {
			t.Fatal(err)
		}
		if m.Size() > want || tok.Size() != m.Size() {
			t.Errorf("%.9q: %d and %d ids, want at most %d", text, m.Size(), tok.Size(), want)
		}
		if got := tok.Decode(tok.NewEncoder().Append(nil, text), false); got != text {
			t.Errorf("%.9q came back as %.9q", text, got)
		}
	}
}

func TestTrainErrors(t *testing.T) {
	if _, err := Train(t.Context(), count("abc"), 7, []rune("z")); err == nil || !strings.Contains(err.Error(), "at least 8") {
		t.Errorf("too small a size: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Train(ctx, count("abc"), 100, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

func BenchmarkTrain(b *testing.B) {
	texts := tokentest.Papers(b, "train/acm/*.jsonl.gz")
	for b.Loop() {
		train(b, count(texts...), 30000, "")
	}
}

func BenchmarkEncode(b *testing.B) {
	texts := tokentest.Papers(b, "train/acm/*.jsonl.gz")
	tok, err := tokenizer.Parse(train(b, count(texts...), 30000, "").TokenizerJSON())
	if err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(len(strings.Join(texts, ""))))
	for b.Loop() {
		e, ids := tok.NewEncoder(), []int32(nil)
		for _, text := range texts {
			ids = e.Append(ids[:0], text)
		}
	}
}
