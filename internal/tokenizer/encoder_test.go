package tokenizer

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"paperpipe/internal/tokenizer/tokentest"
)

// Small tokenizers of each kind, which need no download.
var (
	tinyWordPiece = `{"added_tokens": [{"id": 1, "content": "[CLS]", "special": true}, {"id": 2, "content": "[SEP]", "special": true}],
		"normalizer": {"type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true, "lowercase": true},
		"pre_tokenizer": {"type": "BertPreTokenizer"}, "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": true},
		"post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
		"model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
			"vocab": {"[UNK]": 0, "[CLS]": 1, "[SEP]": 2, "a": 3, "##a": 4, "##aa": 5, ".": 6}}}`
	tinyUnigram = `{"added_tokens": [{"id": 1, "content": "</s>", "special": true}],
		"pre_tokenizer": {"type": "Metaspace", "replacement": "▁"}, "decoder": {"type": "Metaspace", "replacement": "▁"},
		"post_processor": {"type": "TemplateProcessing", "single": [{"Sequence": {"id": "A"}}, {"SpecialToken": {"id": "</s>"}}],
			"special_tokens": {"</s>": {"ids": [1]}}},
		"model": {"type": "Unigram", "unk_id": 0, "vocab": [["<unk>", 0], ["</s>", 0], ["▁", -1], ["a", -2], ["aa", -3], ["s", -2]]}}`
	tinyByteBPE = `{"added_tokens": [{"id": 259, "content": "<s>", "special": true}],
		"pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": false}, "decoder": {"type": "ByteLevel"},
		"model": {"type": "BPE", "merges": ["a a", ["aa", "aa"], "Ġ a"], "vocab": ` + byteVocabulary("aa", "aaaa", "Ġa") + `}}`
)

func byteVocabulary(more ...string) string {
	ids := make(map[string]int)
	for b, r := range byteChars {
		ids[string(r)] = b
	}
	for _, token := range more {
		ids[token] = len(ids)
	}
	data, _ := json.Marshal(ids)
	return string(data)
}

func parse(t testing.TB, text string) *Tokenizer {
	t.Helper()
	tok, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return tok
}

func TestSpecialTokensAreTextUnlessMarked(t *testing.T) {
	for _, c := range []struct {
		tokenizer, text string
		plain, marked   []int32
	}{
		{tinyWordPiece, "Á[SEP]", []int32{3, 0, 0, 0}, []int32{3, 2}},
		{tinyUnigram, "a</s>", []int32{2, 3, 0, 5, 0}, []int32{2, 3, 1}},
		{tinyByteBPE, "aa<s>", []int32{256, '<', 's', '>'}, []int32{256, 259}},
	} {
		e := parse(t, c.tokenizer).NewEncoder()
		if got := e.Append(nil, c.text); !slices.Equal(got, c.plain) {
			t.Errorf("plain %q is %v, want %v", c.text, got, c.plain)
		}
		if got := e.AppendMarked([]int32{0}, c.text); !slices.Equal(got[1:], c.marked) {
			t.Errorf("marked %q is %v, want %v", c.text, got[1:], c.marked)
		}
	}
}

func TestWrap(t *testing.T) {
	tok := parse(t, tinyWordPiece)
	for _, c := range []struct {
		limit int
		want  []int32
		cut   bool
	}{{0, []int32{1, 3, 4, 2}, false}, {4, []int32{1, 3, 4, 2}, false}, {3, []int32{1, 3, 2}, true}, {1, []int32{1, 2}, true}} {
		if got, cut := tok.Wrap([]int32{3, 4}, c.limit); !slices.Equal(got, c.want) || cut != c.cut {
			t.Errorf("limit %d: %v, %t; want %v, %t", c.limit, got, cut, c.want, c.cut)
		}
	}
}

func TestBytesRoundTrip(t *testing.T) {
	tok := parse(t, tinyByteBPE)
	e := tok.NewEncoder()
	for _, text := range append(tokentest.Tricky(500), "a\xff\xfeb", "\xe2\x82", "\xed\xa0\x80 \xc0\xaf") {
		if got, want := tok.Decode(e.Append(nil, text), true), string([]rune(text)); got != want {
			t.Errorf("%+q came back as %+q", want, got)
		}
	}
}

func TestDecodeWhatAModelMayEmit(t *testing.T) {
	// An unfinished character, two stray bytes, and ids outside the vocabulary.
	ids := []int32{0xf0, 0x9f, 0x98, 'a', 0x80, 0x80, -1, 9999, 0xe2, 0x82}
	if got, want := parse(t, tinyByteBPE).Decode(ids, false), "\ufffda\ufffd\ufffd\ufffd"; got != want {
		t.Errorf("got %+q, want %+q", got, want)
	}
}

// A quadratic algorithm would not finish these within the test's time limit.
func TestMegabyteWords(t *testing.T) {
	const n = 1 << 20
	for _, c := range []struct {
		tokenizer, unit string
		ids             int
	}{
		{tinyByteBPE, "a", n / 4}, {tinyByteBPE, " ", n}, {tinyByteBPE, "<", n},
		{tinyUnigram, "a", n/2 + 1}, {tinyUnigram, "\u0301", 2},
		{tinyWordPiece, "a", 1}, {tinyWordPiece, "\u0301", 0},
	} {
		if got := parse(t, c.tokenizer).NewEncoder().AppendMarked(nil, strings.Repeat(c.unit, n)); len(got) != c.ids {
			t.Errorf("a long run of %+q gives %d ids, want %d", c.unit, len(got), c.ids)
		}
	}
}

// Enough distinct words to evict entries and to fill the spare room several
// times, in goroutines that share a Tokenizer.
func TestCacheChangesNothing(t *testing.T) {
	tok := parse(t, tinyByteBPE)
	var group sync.WaitGroup
	for seed := range uint64(2) {
		group.Go(func() {
			e, random := tok.NewEncoder(), rand.New(rand.NewPCG(seed, 0))
			for range 60_000 {
				n := random.IntN(30_000)
				word := fmt.Sprint(strings.Repeat("a", n%41), n)
				if got, want := e.appendWord(nil, word), e.appendNewWord(nil, word); !slices.Equal(got, want) {
					t.Errorf("%q is %v from the cache, want %v", word, got, want)
					return
				}
			}
			if len(e.cache.spareIDs) > maxSpareIDs+maxCachedWord || len(e.cache.spareBytes) > maxSpareBytes+maxCachedWord {
				t.Error("the cache outgrew its bounds")
			}
		})
	}
	group.Wait()
}

// randomBPE has merges that join letters, and with mixed also letters to signs.
func randomBPE(t testing.TB, byteLevel, mixed bool) *Tokenizer {
	random := rand.New(rand.NewPCG(3, 4))
	ids, space, pre := map[string]int{}, metaspace, `{"type": "Metaspace", "replacement": "▁"}`
	if byteLevel {
		space, pre = "Ġ", `{"type": "ByteLevel"}`
	}
	for _, r := range append(byteChars[:], '▁') {
		ids[string(r)] = len(ids)
	}
	groups := [][]string{{space, "a", "b", "s"}, {space, ".", "1", "'"}}
	if mixed {
		groups = [][]string{slices.Concat(groups...)}
	}
	var merges [][2]string
	for len(merges) < 300 {
		group := &groups[random.IntN(len(groups))]
		left, right := (*group)[random.IntN(len(*group))], (*group)[random.IntN(min(len(*group), 20))]
		if _, known := ids[left+right]; !known && !strings.Contains(right, space) {
			ids[left+right], merges, *group = len(ids), append(merges, [2]string{left, right}), append(*group, left+right)
		}
	}
	model, _ := json.Marshal(map[string]any{"type": "BPE", "vocab": ids, "merges": merges})
	return parse(t, fmt.Sprintf(`{"pre_tokenizer": %s, "decoder": %[1]s, "model": %s}`, pre, model))
}

// batchChecker compares encoding by batches with encoding word by word, uncached.
func batchChecker(t testing.TB) func(t *testing.T, text string) {
	var pairs [][2]*Encoder
	for _, c := range []struct{ byteLevel, mixed, batches bool }{{true, true, true}, {false, false, true}, {false, true, false}} {
		quick, plain := randomBPE(t, c.byteLevel, c.mixed), randomBPE(t, c.byteLevel, c.mixed)
		if (quick.pre.plain != 0) != c.batches {
			t.Fatalf("%+v has rule %d", c, quick.pre.plain)
		}
		if plain.pre.plain = 0; !c.byteLevel {
			plain.pre.wordEnd = newSeams(nil).wordEnd // at spaces alone
		}
		pairs = append(pairs, [2]*Encoder{quick.NewEncoder(), plain.NewEncoder()})
	}
	return func(t *testing.T, text string) {
		for i, pair := range pairs {
			if got, want := pair[0].Append(nil, text), pair[1].Append(nil, text); !slices.Equal(got, want) {
				t.Fatalf("tokenizer %d: %+q is %v, want %v", i, text, got, want)
			}
		}
	}
}

func TestBatchesChangeNothing(t *testing.T) {
	check, random := batchChecker(t), rand.New(rand.NewPCG(1, 2))
	common, rare := strings.Split("a|b|s|abs| a| b| 1|.|1|aaaaaaaaa", "|"), strings.Split(" |  |'|'s|\n|é|▁|\x00|\xff|\u00a0", "|")
	for n := range 1500 {
		var text strings.Builder
		for range n % 150 * (1 + n%11/10*20) {
			if text.WriteString(common[random.IntN(len(common))]); random.IntN(1+n%60) == 0 {
				text.WriteString(rare[random.IntN(len(rare))])
			}
		}
		check(t, text.String())
	}
}

func FuzzBatches(f *testing.F) {
	f.Add("a bab's 11.  ab▁ é aaaaaaaaaaaaaaaaaaaa.1 ")
	f.Fuzz(batchChecker(f))
}

func TestBothMergersAgree(t *testing.T) {
	model, random := randomBPE(t, true, true).model.(*bpe), rand.New(rand.NewPCG(1, 2))
	for n := range 5000 {
		few := make([]int32, n%(fewSymbols+1))
		for i := range few {
			few[i] = int32("aaabs.1"[random.IntN(7)])
		}
		word, many := fmt.Sprint(few), slices.Clone(few)
		if got, want := few[:mergeFew(few, &model.merges)], many[:new(merger).mergeMany(many, &model.merges)]; !slices.Equal(got, want) {
			t.Fatalf("%s is merged to %v, want %v", word, got, want)
		}
	}
}

func TestNewWordsAllocateNothing(t *testing.T) {
	e, random := randomBPE(t, false, false).NewEncoder(), rand.New(rand.NewPCG(1, 2))
	text, ids := make([]byte, 4000), make([]int32, 0, 8000)
	// Only the spare room of the cache grows, and AllocsPerRun rounds that down.
	n := testing.AllocsPerRun(200, func() {
		for i := range text {
			text[i] = "aabbss ."[random.IntN(8)]
		}
		e.Append(ids, view(text))
	})
	if n > 0 {
		t.Errorf("%v allocations for a text", n)
	}
}

func TestNoAllocation(t *testing.T) {
	text := strings.Repeat("Aaa a. café 中文 "+strings.Repeat("a", 200), 10)
	for _, source := range []string{tinyByteBPE, tinyUnigram, tinyWordPiece} {
		e := parse(t, source).NewEncoder()
		ids := e.Append(nil, text)
		// Unicode normalisation takes one allocation for a text.
		if n := testing.AllocsPerRun(10, func() { e.Append(ids[:0], text) }); n > 1 {
			t.Errorf("%v allocations for a text", n)
		}
	}
}

func BenchmarkEncode(b *testing.B) {
	texts := tokentest.Papers(b, "train/acm/part-0[0-3].jsonl.gz")
	for _, p := range published {
		b.Run(p.model, func(b *testing.B) {
			tok := load(b, hubFolder(b, p.model, p.files))
			b.SetBytes(int64(len(strings.Join(texts, ""))))
			for b.Loop() {
				e, ids := tok.NewEncoder(), []int32(nil)
				for _, text := range texts {
					ids = e.Append(ids[:0], text)
				}
			}
		})
	}
}
