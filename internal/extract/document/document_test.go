package document

import (
	"math"
	"slices"
	"strings"
	"testing"

	"paperpipe/paper"
)

func abstract(text string) *Document { return New(&paper.Paper{Abstract: text}) }

func texts(d *Document, phrases []Phrase) []string {
	var out []string
	for i := range phrases {
		out = append(out, d.Text(d.Best(&phrases[i])))
	}
	return out
}

func anySpan(Span) bool { return true }

func TestWordsLeaveOutWhatIsNotProse(t *testing.T) {
	for text, want := range map[string]string{
		`C++, C# and A* on Node.js at AT&T`:                   "C++ C# A* Node.js AT&T",
		`IEEE 802.11n costs 1,000 dollars`:                    "IEEE 802.11n costs dollars",
		`Moore's law and O'Neill’s rule`:                      "Moore law O'Neill rule",
		`spaces $H^{p,q}(R^n)$ and \(x + yz\) norms`:          "spaces norms",
		`costs $5 million or $6 billion`:                      "costs million billion",
		`\emph{sparse graphs} \cite{smith} {\em trees}`:       "sparse graphs trees",
		`Schr\"odinger Poincar\'e Erd\H{o}s Caf{\'e} methods`: "Schrödinger Poincaré Erdős Café methods",
		`Fran\c cois \'Etale Gr\"o\v methods`:                 "cois methods",
		`x_max grows as m^2 if k=three`:                       "grows",
		`<i>Meles</i> &amp; <a href="x.html">badgers</a>`:     "Meles badgers",
		`see https://example.org/code, me@example.org today`:  "see today",
		`paper arXiv:0704.0034v2 doi:10.1000/xyz`:             "paper",
		`ieee [digit] and <digit> <unk> [unk] nodes`:          "ieee nodes",
		`the WHO and the on-line peer-to-peer IT`:             "WHO on line peer to peer IT",
		`Abstract Coal burns. RESULTS: ash. Abstract types`:   "Coal burns ash Abstract types",
		`THE CASE FOR IT`:                                     "CASE",
		`Done well. (C) 2002 Elsevier Science B.V.`:           "well",
		`ends here . ( c ) [digit] elsevier ltd .`:            "ends",
		`Copyright law is old. Copyright 2020 is a book`:      "Copyright law old",
		"naïve Bayes \xff " + strings.Repeat("ACGT", 20):      "naïve Bayes",
	} {
		var words []string
		for _, token := range abstract(text).Tokens {
			if token.Kind == Content {
				words = append(words, token.Text)
			}
		}
		if got := strings.Join(words, " "); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestSentences(t *testing.T) {
	for text, want := range map[string]int{
		"":                                     0,
		"One. Two? Three!":                     3,
		"one . two .":                          2,
		"Smith et al. use e.g. 3.5 m, Mr. Li.": 1,
		"No space.After it":                    2,
		"A hard\nbreak\n\nA paragraph":         2,
		`He said "stop." She did.`:             2,
	} {
		if got := abstract(text).Sentences; got != want {
			t.Errorf("%q has %d sentences, want %d", text, got, want)
		}
	}
}

func TestPhrasesKeepWordsWhole(t *testing.T) {
	for text, want := range map[string][]string{
		"the real-time systems":      {"real-time", "real-time systems", "systems"},
		"CSMA-based, 3-SAT":          {"CSMA", "CSMA-based", "3-SAT"},
		"Web 2.0 in hep-th/0701050":  {"Web", "Web 2.0", "hep-th"},
		"Zipf's law":                 {"Zipf", "Zipf's law", "law"},
		"$k$-means, $k^2$-trees":     {"$k$-means"},
		"graph. Graphs of the graph": {"graph"},
	} {
		d := abstract(text)
		if got := texts(d, d.Phrases(2, anySpan)); !slices.Equal(got, want) {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestPhrasesStayInTheirField(t *testing.T) {
	d := New(&paper.Paper{Title: "Sensor", Abstract: "networks"})
	if got := texts(d, d.Phrases(2, anySpan)); !slices.Equal(got, []string{"Sensor", "networks"}) {
		t.Errorf("got %q", got)
	}
}

func TestRawAndTokenisedTextShareKeys(t *testing.T) {
	raw, tokenised := abstract("Peer-to-Peer Networks").Phrases(4, anySpan), abstract("peer to peer network").Phrases(4, anySpan)
	if !slices.ContainsFunc(tokenised, func(p Phrase) bool { return p.Len() == 4 && p.Key == raw[1].Key }) {
		t.Error("the hyphenated phrase has another key")
	}
}

// Stored rankers hold keys, and would silently match nothing if these moved.
func TestKeysAreStable(t *testing.T) {
	if got := KeyOf("neural").Then(KeyOf("network")); got != 0x344f0ee2695342eb {
		t.Errorf("key is %#x", got)
	}
}

func TestDistinct(t *testing.T) {
	d := abstract("mobile wireless sensor networks . sensor networks . sensor networks . wireless sensor networks . mobile")
	all := d.Phrases(4, anySpan)
	for _, c := range []struct{ ranked, want string }{
		{"mobile wireless sensor networks, mobile wireless, mobile wireless sensor, mobile", "mobile wireless sensor networks"},
		{"wireless sensor, sensor networks, networks, sensor", "wireless sensor, sensor networks"},
		{"networks, sensor networks", "networks"},
		{"sensor networks, wireless sensor, wireless sensor networks, mobile wireless sensor networks", "sensor networks"},
	} {
		var ranked []Phrase
		for text := range strings.SplitSeq(c.ranked, ", ") {
			ranked = append(ranked, all[slices.Index(texts(d, all), text)])
		}
		if got := strings.Join(texts(d, d.Distinct(ranked, 5)), ", "); got != c.want {
			t.Errorf("of %s\n got %s\nwant %s", c.ranked, got, c.want)
		}
	}
}

func TestAcronyms(t *testing.T) {
	d := abstract("Some support vector machines (SVMs), the quality of service (QoS), " +
		"a peer-to-peer (PTP) link, a result (below), and conditional random field ( crf ) models")
	var got []string
	for long, short := range d.Acronyms() {
		got = append(got, d.Text(short)+"="+d.Text(long))
	}
	want := []string{"SVMs=support vector machines", "QoS=quality of service", "PTP=peer-to-peer", "crf=conditional random field"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestTagsIgnoreTitleCase(t *testing.T) {
	d := New(&paper.Paper{Title: "We Study The Large Networks", Abstract: "They use long-term tools in Paris."})
	d.Tag()
	if long, term := d.Tokens[d.TitleLen+2], d.Tokens[d.TitleLen+3]; long.Tag != term.Tag || !long.Tag.Nominal() {
		t.Errorf("the halves of a hyphenated word are tagged %d and %d", long.Tag, term.Tag)
	}
	want := map[string]Tag{"Study": Verb, "Large": Adjective, "Networks": PluralNoun, "Paris": ProperNoun}
	for _, token := range d.Tokens {
		if tag, ok := want[token.Text]; ok && token.Tag != tag {
			t.Errorf("%s is tagged %d, want %d", token.Text, token.Tag, tag)
		}
	}
}

func TestPageRankSolvesItsEquations(t *testing.T) {
	// A star with two leaves: hub = 0.05 + 0.85*2*leaf and leaf = 0.05 + 0.85*hub/2.
	rank := PageRank([]Edge{{0, 1, 1}, {1, 0, 1}, {0, 2, 1}, {2, 0, 1}}, []float64{1, 1, 1})
	if hub := 0.135 / (1 - 0.85*0.85); math.Abs(rank[0]-hub) > 1e-3 || math.Abs(rank[1]-(1-hub)/2) > 1e-3 {
		t.Errorf("got %v, want a hub of %.4f", rank, hub)
	}
	if rank := PageRank(nil, []float64{3, 1}); math.Abs(rank[0]-0.75) > 1e-9 {
		t.Errorf("with no edges the ranks should be the restarts, not %v", rank)
	}
}

func TestLongTextIsCut(t *testing.T) {
	words := strings.Repeat("word ", MaxTokens)
	if abstract(words).Cut {
		t.Error("a text at the limit was cut")
	}
	d := New(&paper.Paper{Title: words, Abstract: words})
	if !d.Cut || len(d.Tokens) != MaxTokens || d.TitleLen == MaxTokens {
		t.Errorf("cut %v with %d tokens, %d in the title", d.Cut, len(d.Tokens), d.TitleLen)
	}
}
