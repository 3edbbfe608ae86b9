// Package tokentest gives the tests of tokenizer and vocab their texts, and the
// answers of the real libraries to them.
package tokentest

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"paperpipe/internal/testenv"
)

// fragments is what tokenizers are known to disagree about.
var fragments = []string{
	// Words, numbers, contractions.
	"the", "The", "keyphrase", "generation", "a", "I", "x", "aaaa", "aaa", "abab", "internationalization", "IEEE",
	"802.11", "000", "0000", "1999", "2,000", "11111", "3rd", "C++", "e.g.", "do not", "n't", "'s", "'t", "'re", "'ve", "'m", "'ll", "'d", "'S",
	"'", "\"", ".", "...", ",", "?", "!", "-", "--", "##", "$", "_", "\\", "(", ")", "<", ">", "[", "]", "=", "~", "`", "^",
	// Spaces and controls.
	" ", " ", " ", " ", " ", " ", "  ", "   ", "\t", "\n", "\r\n", "\n\n", "\v", "\f", "\x00", "\x01", "\x1c", "\x7f", "\u0085",
	"\u00a0", "\u00ad", "\u1680", "\u2003", "\u2009", "\u200b", "\u200d", "\u2028", "\u202f", "\u3000", "\ufeff", "\ufffd", "\ue000",
	"▁", "▁▁", "Ġ",
	// Accents, case, compatibility forms.
	"café", "cafe\u0301", "\u0301", "\u0323\u0302", "e\u0302\u0323", "Å", "\u212b", "İ", "ı", "ß", "ẞ", "ǅ", "ΟΔΟΣ", "ς", "µ", "ﬁ", "ﬁ\u0301",
	"²", "½", "Ⅷ", "™", "℃", "…", "—", "’", "“", "´", "¨", "Ａ", "ｶﾞ", "～", "𝐀", "≠", "∑", "€",
	// Scripts and emoji.
	"Привет", "й", "中文", "。", "ひらがな", "ガー", "𠀀", "\U0002b820", "한국어", "\u1112\u1161\u11ab", "العربية", "\u0600", "٣", "שָׁלוֹם", "हिन्दी", "क्षि", "น้ำ",
	"😀", "👍🏽", "👩\u200d🔬", "🇩🇪", "❤\ufe0f", "1\ufe0f\u20e3",
	// Special and added tokens.
	"<s>", "</s>", "<mask>", "<pad>", "<unk>", "[CLS]", "[SEP]", "[MASK]", "[UNK]", "[sep]", "[digit]", "<extra_id_1>", "<extra_id_10>",
}

// Tricky returns each awkward fragment alone, and n seeded mixtures of them.
func Tricky(n int) []string {
	texts := append([]string{"", strings.Repeat("a", 100), strings.Repeat("a", 101), strings.Repeat("é", 100)}, fragments...)
	random := rand.New(rand.NewPCG(1, 2))
	for range n {
		var text strings.Builder
		for range 2 + random.IntN(12) {
			text.WriteString(fragments[random.IntN(len(fragments))])
		}
		texts = append(texts, text.String())
	}
	return texts
}

// Real returns all the raw benchmark texts and all the texts in other languages.
func Real(t testing.TB) []string {
	texts := Papers(t, "benchmarks/*/*.jsonl*")
	texts = append(texts, Papers(t, "language/*.jsonl*")...)
	for _, path := range glob(t, "language/sentences/*.txt") {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, strings.Split(string(data), "\n")...)
	}
	return texts
}

// Papers returns the title and abstract of each paper in the JSON Lines files
// of the shared data that match a pattern.
func Papers(t testing.TB, pattern string) []string {
	var texts []string
	for _, path := range glob(t, pattern) {
		more, err := readPapers(path)
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		texts = append(texts, more...)
	}
	return texts
}

func glob(t testing.TB, pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(testenv.Shared(t, "data"), pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no shared data matches %s: %v", pattern, err)
	}
	return paths
}

func readPapers(path string) (texts []string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var in io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		if in, err = gzip.NewReader(file); err != nil {
			return nil, err
		}
	}
	for decoder := json.NewDecoder(in); decoder.More(); {
		var paper struct{ Title, Abstract string }
		if err := decoder.Decode(&paper); err != nil {
			return nil, err
		}
		texts = append(texts, paper.Title+" "+paper.Abstract)
	}
	return texts, nil
}
