package text

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"paperpipe/stages/internal/corpustest"
)

// checkPromises holds the three steps to what they promise for any input.
func checkPromises(t *testing.T, s string, phones bool) {
	t.Helper()
	repaired := Repair(s)
	checkShortCuts(t, s)
	checkShortCuts(t, repaired)
	if !utf8.ValidString(repaired) || !norm.NFC.IsNormalString(repaired) ||
		repaired != strings.Join(strings.Fields(repaired), " ") || strings.ContainsFunc(repaired, unicode.IsControl) {
		t.Fatalf("Repair(%q) = %q", s, repaired)
	}
	stripped := Strip(repaired, phones)
	if !utf8.ValidString(stripped) || !singleSpaced(stripped) {
		t.Fatalf("Strip(%q) = %q", repaired, stripped)
	}
	folded := Fold(stripped)
	if strings.ContainsFunc(folded, func(r rune) bool { return r < ' ' || r > '~' }) || folded != strings.Join(strings.Fields(folded), " ") {
		t.Fatalf("Fold(%q) = %q", stripped, folded)
	}
	if again := Strip(folded, phones); again != folded {
		t.Fatalf("%q is cleaned to %q, which still holds an address: %q", s, folded, again)
	}
	if noise := Noise(s); !(noise >= 0 && noise <= 1) {
		t.Fatalf("Noise(%q) = %v", s, noise)
	}
}

var scraps = strings.Split("a|B|10|x.org|www.|http|://|/|@|＠|．|.|,| | |\n|-|(|)|{|}|[at]|<i>|</i>|<sup>|</sup>|<msup>|</msup>|"+
	"<mml:mi>|</mml:mi>|<p>|<|>|&amp;|&|lt;|#|;|:::|Ã|©|â€|\xb5|\x00|\u00ad|\u0301|µ|g|³|₂|λόγος|—|中|é|¬|\x7f|&#x301;|ﬁ|½|+1 202 555|0143|\\url{", "|")

func TestPromisesHoldForRandomText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 30000 {
		var s string
		for range random.IntN(16) {
			s += scraps[random.IntN(len(scraps))]
		}
		checkPromises(t, s, i%2 == 0)
		if once := Repair(s); Repair(once) != once {
			t.Fatalf("Repair(%q) = %q, and then %q", s, once, Repair(once))
		}
	}
}

func FuzzClean(f *testing.F) {
	for _, seed := range []string{
		strings.Join(scraps, ""),
		"cafÃƒÂ© &amp;lt;i&gt; 5 \xb5g inter-\nnation ::: <!-- x --> Ð¼Ð¸Ñ€",
		`<math><mfrac><mn>1</mn><msub><mi a="b">x</mi><mn>2</mn></msub></mfrac></math> 10<sup>3</sup>`,
		"{a,b}＠x.org (http://x.org/a_(b)). c [at] d [dot] edu www.x.de/é Tel: +44 20 7946 0958",
		"1½ Å 3·10⁵ ℃ x̄ ∉ λόγος 中文 𝜇g",
	} {
		f.Add(seed, true)
	}
	f.Fuzz(checkPromises)
}

// A step that took quadratic time would make this test run for minutes.
func TestLongRepetitiveText(t *testing.T) {
	size := 1 << 17
	if testing.Short() {
		size = 1 << 14
	}
	for _, unit := range append([]string{"<a b=\"", "<!--", "<sup>x", "www.www", "a@a.", "a-\n", "}@x.org", "http://a(", "(1", "a,", "a@x.org,", "α", "Å."}, scraps...) {
		checkPromises(t, strings.Repeat(unit, size/len(unit)), true)
	}
}

func TestCleanTextAllocatesNothing(t *testing.T) {
	const s = `We test TCP/IP (at P@10): R&D costs < 5 and/or $\alpha$, e.g. in ASP.NET.`
	allocations := testing.AllocsPerRun(10, func() {
		if Fold(Strip(Repair(s), true)) != s {
			t.Fatal("the text changed")
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestCorpusPromises(t *testing.T) {
	rows := corpustest.ACM(t)
	for _, pattern := range []string{"s2orc/2020/metadata*", "s2orc/datasets_api/*abstracts*", "arxiv/*", "language/*.jsonl*"} {
		rows = append(rows, corpustest.Rows(t, pattern)...)
	}
	for _, row := range rows {
		checkPromises(t, row.Title+" "+row.Abstract, false)
		if got := Fold(Repair(row.Abstract)); strings.Count(got, "$") < strings.Count(row.Abstract, "$") ||
			strings.Count(got, `\`) < strings.Count(row.Abstract, `\`) {
			t.Errorf("LaTeX was lost from %q", row.Abstract)
		}
	}
}
