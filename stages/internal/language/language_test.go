package language

import (
	"math/rand/v2"
	"strings"
	"testing"
)

const (
	englishText = "We measure how fast sediment settles in shallow lakes, and show that the wind matters more than the depth. " +
		"The model is fitted to ten years of records from three sites. Its errors are half of those of earlier work, " +
		"and it can be used with the data that most agencies already have. We close with advice on where to put the traps. "
	frenchText = "Nous mesurons la vitesse de dépôt des sédiments dans les lacs peu profonds, et montrons que le vent compte " +
		"plus que la profondeur. Le modèle est ajusté sur dix ans de relevés, et ses erreurs sont deux fois plus faibles. "
	russianText = "В статье измеряется скорость осаждения частиц в мелких озёрах и показано, что ветер важнее глубины. "
)

func TestDetect(t *testing.T) {
	for _, c := range []struct{ name, title, abstract, want string }{
		{"plain", "", englishText, "en"},
		{"capitals", "", strings.ToUpper(englishText), "en"},
		{"foreign capitals", "", strings.ToUpper(frenchText), "fr"},
		{"translated title", "How fast does the sediment of a lake settle?", frenchText, "fr"},
		{"foreign title", "La vitesse de dépôt dans les lacs", englishText, "en"},
		{"title alone", "Die Geschichte der Seen und ihre Bedeutung für das Klima", "", "de"},
		{"bare terms", "", "Graph neural networks", "en"},
		{"list of terms", "", "Neural networks, image segmentation, semantic classification, data augmentation, " +
			"tumour detection, magnetic resonance, clinical evaluation, convolutional architectures", "en"},
		{"formulae", "", `We show $\alpha_{de} \le \la x, y \ra$ and $\int e^{-y} dy = \frac{du}{de}$ for Fe2O3, La2CuO4, Y2O3.`, "en"},
		{"Greek symbols", "", "Bounds on α, β, γ, δ, ε, ζ, η, θ and λμ", "en"},
		{"English URL", "", "Los datos del estudio están en https://the.org/of/the/and/with/this/that/from y son de todos.", "es"},
		{"English quotation", "", frenchText + `Voir "The state of the art in the study of the lakes".`, "fr"},
		{"Chinese with terms", "", "本文研究了 deep learning 和 support vector machine 在湖泊沉积中的应用。", "zh"},
		{"English with Chinese", "", englishText + "(湖泊沉积)", "en"},
		{"mostly Russian", "", strings.Repeat(russianText, 8) + englishText, "ru"},
		{"mostly English", "", russianText + strings.Repeat(englishText, 3), "en"},
		{"long", "", strings.Repeat(frenchText, 20000), "fr"},
		{"Japanese", "", "本論文では浅い湖における堆積物の沈降速度を測定する。", "ja"},
		{"Korean", "", "본 논문에서는 얕은 호수의 퇴적 속도를 측정한다.", "ko"},
		{"Greek", "", "Στην εργασία αυτή μετράμε την ταχύτητα καθίζησης σε ρηχές λίμνες.", "el"},
		{"Ukrainian", "", "У статті виміряно швидкість осідання, яка є різною для озер, що лежать між горами, та її зміни.", "uk"},
		{"Persian", "", "در این مقاله سرعت رسوب را در دریاچه های کم عمق که به باد وابسته است بررسی می کنیم.", "fa"},
		{"Hebrew", "", "במאמר זה אנו מודדים את מהירות השקיעה של משקעים באגמים רדודים ומראים כי הרוח חשובה יותר מן העומק.", "he"},
		{"empty", "", "", "und"},
		{"no words", "1.", "12 + 3 = 15 (x, y)", "und"},
	} {
		if got := Detect(c.title, c.abstract).Code; got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestLanguageWithoutLexiconIsNotEnglish(t *testing.T) {
	swahili := "Utafiti huu unachunguza kasi ambayo mchanga hutua katika maziwa yenye kina kifupi. Matokeo yanaonyesha " +
		"kwamba upepo una umuhimu mkubwa kuliko kina, kama ilivyoelezwa katika kitabu The Life of the Lakes. Watafiti " +
		"walikusanya takwimu kwa miaka kumi kutoka maeneo matatu tofauti, kisha wakazilinganisha."
	if got := Detect("", swahili).Code; got == "en" {
		t.Errorf("got %q", got)
	}
}

// These have too few function words to tell them from their neighbours.
func TestAlphabetsSpareTheTrigrams(t *testing.T) {
	for s, want := range map[string]string{
		"Artykuł omawia wpływ wiatru na prędkość osiadania cząstek oraz możliwości pomiaru głębokości do dna.": "pl",
		"Článek měří rychlost usazování částic na dně mělkých jezer při různých směrech větru do léta.":        "cs",
		"Приведены новые результаты измерений скорости осаждения частиц в мелких озёрах и водных потоках.":     "ru",
	} {
		if n := testing.AllocsPerRun(10, func() { Detect("", s) }); n > 0 || Detect("", s).Code != want {
			t.Errorf("%.20q is %s, after %v allocations", s, Detect("", s).Code, n)
		}
	}
	for _, s := range []string{
		"The lakes of Łódź, Wałbrzych and Białystok, as measured by Kołodziński on the way to Poznań.",
		"Прыведзены новыя вынікі вымярэння хуткасці асядання часціц на дне азёр, а таксама ў рэках.", // Belarusian
	} {
		var counts tally
		counts.add(s)
		if code := counts.byAlphabet([]string{s}, counts.script()); code != "" {
			t.Errorf("%.20q is taken for %s", s, code)
		}
	}
}

func TestLongTextsAreCountedInFull(t *testing.T) {
	var counts tally
	if counts.add(strings.Repeat("the und ", 700)); counts.hits[0] != 700 || counts.foreign != 700 {
		t.Errorf("%d English and %d foreign function words, want 700 of each", counts.hits[0], counts.foreign)
	}
}

func TestPlainTextAllocatesNothing(t *testing.T) {
	for _, s := range []string{englishText, frenchText, strings.Repeat(russianText, 3), "本文研究湖泊沉积。"} {
		if n := testing.AllocsPerRun(10, func() { Detect("A title", s) }); n > 0 {
			t.Errorf("%v allocations for %.20q", n, s)
		}
	}
}

// Short scraps are where the trigram library has ties, which it breaks at random.
func TestAnyTextGetsOneKnownAnswer(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	source := englishText + frenchText + russianText + "湖泊の沈降 λίμνες מודדים"
	for range 300 {
		var s string
		for range random.IntN(12) {
			start := random.IntN(len(source))
			s += source[start:min(len(source), start+random.IntN(9))]
		}
		code := Detect("", s).Code
		if parsed, err := Parse(code); code != Undetermined && (err != nil || parsed != code) {
			t.Fatalf("%q gives %q, which parses as %q, %v", s, code, parsed, err)
		}
		for range 4 {
			if again := Detect("", s).Code; again != code {
				t.Fatalf("%q gives both %q and %q", s, code, again)
			}
		}
	}
}

func TestParse(t *testing.T) {
	for code, want := range map[string]string{
		"any": "any", "ANY": "any", "en": "en", "EN": "en", "eng": "en", "en-US": "en", "pt_BR": "pt", "deu": "de", "Fra": "fr",
		"cmn": "zh", "zho": "zh", "fas": "fa", "pes": "fa", "ceb": "ceb", "no": "nb", "cat": "ca", "heb": "he", "ind": "id",
		"tl": "tl", "jav": "jv", "ydd": "yi", "yid": "yi",
	} {
		if got, err := Parse(code); got != want || err != nil {
			t.Errorf("Parse(%q) = %q, %v; want %q", code, got, err, want)
		}
	}
	for _, code := range []string{"", "english", "xx", "und", "en,fr", "tlh"} {
		if _, err := Parse(code); err == nil || !strings.Contains(err.Error(), `"any"`) {
			t.Errorf("Parse(%q): got error %v, want one that lists the choices", code, err)
		}
	}
}
