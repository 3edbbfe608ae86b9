package model

import (
	"math"
	"slices"
	"strings"
	"testing"

	"paperpipe/internal/model/decode"
	"paperpipe/internal/phrase"
	"paperpipe/internal/tokenizer"
	"paperpipe/paper"
)

func toyTokenizer(t testing.TB) *tokenizer.Tokenizer {
	t.Helper()
	tok, err := tokenizer.Parse([]byte(newToy().tokenizerJSON(t)))
	must(t, err)
	return tok
}

func TestPrompts(t *testing.T) {
	tok := toyTokenizer(t)
	for _, c := range []struct {
		name     string
		settings settings
		paper    paper.Paper
		want     string // the tokens, parted by |
		cut      bool
	}{
		{"a token spans a joint", settings{}, paper.Paper{Title: "T", Abstract: "ab"}, "<s>|T| a|b|</s>", false},
		{"marks in the template", settings{Prompt: "{title}<s> {abstract}"}, paper.Paper{Title: "T", Abstract: "a"}, "<s>|T|<s>| a|</s>", false},
		{"marks in a paper", settings{}, paper.Paper{Title: "<s>"}, "<s>|<|s|>| |</s>", false},
		{"marks in both", settings{Prompt: "{title}<sep> {abstract}!"}, paper.Paper{Title: "<s>", Abstract: "a"}, "<s>|<|s|>|<sep>| a|!|</s>", false},
		{"a mark across fields", settings{Prompt: "<sep>{title}{abstract}"}, paper.Paper{Title: "<", Abstract: "s>"}, "<s>|<sep>|<|s|>|</s>", false},
		{"a placeholder in a paper", settings{Prompt: "{abstract}{title}"}, paper.Paper{Title: "T", Abstract: "{title}"}, "<s>|{|t|i|t|l|e|}|T|</s>", false},
		{"normalised", settings{Normalise: "kp20k"}, paper.Paper{Title: "X", Abstract: "7"}, "<s>|x| |.| |[|d|i|g|i|t|]|</s>", false},
		{"already normalised", settings{Normalise: "kp20k"}, paper.Paper{Title: "X", Abstract: "7", Tokenised: true}, "<s>|X| |7|</s>", false},
		{"just fits", settings{MaxInputTokens: 6}, paper.Paper{Title: "T", Abstract: "12"}, "<s>|T| |1|2|</s>", false},
		{"one over", settings{MaxInputTokens: 6}, paper.Paper{Title: "T", Abstract: "123"}, "<s>|T| |1|2|</s>", true},
		{"a book keeps the closing text", settings{Prompt: "{abstract}K:", MaxInputTokens: 6}, paper.Paper{Abstract: strings.Repeat("123é", 1<<22)}, "<s>|1|2|K|:|</s>", true},
		{"an unused book", settings{Prompt: "{title}"}, paper.Paper{Title: "T", Abstract: strings.Repeat("x", 1<<20)}, "<s>|T|</s>", false},
	} {
		s, err := c.settings.resolve(Options{}, 0, 512)
		must(t, err)
		p, err := newPrompter(tok, s, tok.Size())
		must(t, err)
		ids, cut, err := p.Encode(&c.paper)
		must(t, err)
		var tokens []string
		for _, id := range ids {
			tokens = append(tokens, tok.Decode([]int32{id}, false))
		}
		if got := strings.Join(tokens, "|"); got != c.want || cut != c.cut {
			t.Errorf("%s: got %q, cut %v; want %q, cut %v", c.name, got, cut, c.want, c.cut)
		}
	}
}

func TestPhrasesAndScores(t *testing.T) {
	tok := toyTokenizer(t)
	for _, c := range []struct {
		name, separator string
		tokens          string // as the vocabulary spells them
		probs           []float64
		truncated       bool
		raw             string
		phrases         []string
		scores          []float64
	}{
		{"marks and separators do not count", ";", "<s> x y Ġ; Ġa </s>", []float64{.1, .2, .8, .1, .3, .1}, false, "xy ; a", []string{"xy", "a"}, []float64{.4, .3}},
		{"a token holds the separator", ";", "( ); b ; ;", []float64{.9, .1, .5, .1, .1}, false, "();b;;", []string{"()", "b"}, []float64{.3, .5}},
		{"a character of two tokens", ";", "x ; Ã ©", []float64{.5, .1, .2, .8}, false, "x;é", []string{"x", "é"}, []float64{.5, .4}},
		{"a control token separates", "<sep>", "x ; <sep> Ġ y </s>", []float64{.2, .8, .1, .1, .6, .1}, false, "x;<sep> y", []string{"x;", "y"}, []float64{.4, .6}},
		{"cut inside a phrase", ";", "x ; y", []float64{.5, .5, .5}, true, "x;y", []string{"x"}, []float64{.5}},
		{"cut after a separator", ";", "x ;", []float64{.5, .5}, true, "x;", []string{"x"}, []float64{.5}},
		{"cut in the only phrase", ";", "x", []float64{.5}, true, "x", nil, nil},
		{"nothing", ";", "</s>", []float64{1}, false, "", nil, nil},
	} {
		r := decode.Result{Truncated: c.truncated}
		for i, token := range strings.Fields(c.tokens) {
			id, _ := tok.ID(token)
			r.Tokens, r.LogProbs = append(r.Tokens, id), append(r.LogProbs, float32(math.Log(c.probs[i])))
		}
		raw, phrases := newSplitter(tok, c.separator).split(r)
		if raw != c.raw || !slices.Equal(texts(phrases), c.phrases) {
			t.Errorf("%s: got %q and %v, want %q and %q", c.name, raw, phrases, c.raw, c.phrases)
			continue
		}
		for i, p := range phrases {
			if math.Abs(p.Score-c.scores[i]) > 1e-6 {
				t.Errorf("%s: %q scores %g, want %g", c.name, p.Text, p.Score, c.scores[i])
			}
		}
	}
}

func TestWordPiecesComeBackAsThePaperSpellsThem(t *testing.T) {
	const written = "ieee [ digit ] . [ digit ] ; c + + ; real - time to ##ken ##s ; node . js ; bayes ' rule ; [ digit ] bits ; h . 264 ; c # [SEP]"
	const abstract = "We send real-time tokens over IEEE 802.11 in C++, C# and Node.js. By Bayes' rule, H.264 saves 9 bits."
	want := []string{"IEEE 802.11", "C++", "real-time tokens", "Node.js", "Bayes' rule", "9 bits", "H.264", "C#"}

	folder, pieces := t.TempDir(), strings.Fields(written+" [PAD] [UNK] [CLS] [MASK]")
	write(t, folder, "vocab.txt", strings.Join(slices.Compact(slices.Sorted(slices.Values(pieces))), "\n"))
	tok, err := tokenizer.Load(folder)
	must(t, err)
	var r decode.Result
	for token := range strings.FieldsSeq(written) {
		id, _ := tok.ID(token)
		r.Tokens, r.LogProbs = append(r.Tokens, id), append(r.LogProbs, -1)
	}
	raw, candidates := newSplitter(tok, ";").split(r)
	var got []string
	for _, k := range phrase.Resolve("", abstract, candidates) {
		if got = append(got, k.Phrase); !k.Present {
			t.Errorf("%q is not found in the paper", k.Phrase)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("%q gives %q, want %q", raw, got, want)
	}
}
