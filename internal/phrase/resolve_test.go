package phrase

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"paperpipe/paper"
)

// offer makes candidates of phrases parted by '|', with falling scores.
func offer(phrases string) []Candidate {
	var candidates []Candidate
	for i, text := range strings.Split(phrases, "|") {
		candidates = append(candidates, Candidate{Text: text, Score: 1 / float64(i+1)})
	}
	return candidates
}

func located(title, abstract string, k paper.Keyphrase) string {
	field := map[string]string{"title": title, "abstract": abstract}[k.Field]
	return string([]rune(field)[k.Start:k.End])
}

// describe writes "(phrase)" for an absent phrase, and "phrase<occurrence" for
// one that is not spelt as its occurrence.
func describe(title, abstract string, phrases []paper.Keyphrase) string {
	var parts []string
	for _, k := range phrases {
		switch found := located(title, abstract, k); {
		case !k.Present:
			parts = append(parts, "("+k.Phrase+")")
		case found != k.Phrase:
			parts = append(parts, k.Phrase+"<"+found)
		default:
			parts = append(parts, k.Phrase)
		}
	}
	return strings.Join(parts, "|")
}

var examples = []struct{ name, title, abstract, offered, want string }{
	{"LaTeX within words", `Schr\"odinger Operators`, `On Erd\H{o}s graphs, Caf{\'e} walls and $\alpha$-decay.`,
		`Schr\"odinger Operators|Erd\H{o}s graphs|Caf{\'e}|$\alpha$-decay|Schrödinger operator|K\"ahler metric`,
		`Schrödinger operators<Schr\"odinger Operators|Erdős graphs<Erd\H{o}s graphs|Café<Caf{\'e}|α-decay<$\alpha$-decay|(Kähler metric)`},
	{"an accent is no quote", "", `We use Koll\'ar's theorem.`, `Koll\'ar`, `Kollár<Koll\'ar`},
	{"an ordinary word before a name", "Stringy Jacobi fields in new places", "Proper J-holomorphic discs are stringy, as Jacobi knew. New York is not.",
		"stringy jacobi fields|proper j-holomorphic discs|new york",
		"stringy Jacobi fields<Stringy Jacobi fields|proper J-holomorphic discs<Proper J-holomorphic discs|New York"},
	{"digit marks", "", "We test IEEE 802 links, 64-bit adders and MPEG-4.",
		"ieee [digit]|<digit> bit adders|mpeg - [ digit ]", "IEEE 802|64-bit adders|MPEG-4"},
	{"whole numbers", "", "An IEEE 802.11n card, a 2.4 GHz band, Web 2.0 sites, H.264 and 3D maps.",
		"ieee [digit]|[digit] ghz band|web [digit] . [digit] sites|h. [digit]|[digit] d maps|ieee 802.11 n",
		"IEEE 802.11n|2.4 GHz band|Web 2.0 sites|H.264|3D maps"},
	{"a number in parts before the anchor", "", "The 1.2.3 release and a 10,000 node grid.",
		"[digit] . [digit] . [digit] release|[digit] , [digit] node grid", "1.2.3 release|10,000 node grid"},
	{"numbers lent to absent phrases", "", "We test IEEE 802 links on 3D maps, on type 1 and on type 2 cells.",
		"ieee [digit] standard|[digit] d vision|iso [digit]|type [digit] diabetes|[digit]", "(IEEE 802 standard)|(3D vision)"},
	{"unknown words", "", "We use the model of a Hawkes process.",
		"<unk> process|[UNK] model|<unk>", "Hawkes process"},
	{"control marks and pieces", "", "On tokenization of proteins.",
		"<s>token ##ization</s>|<peos>| |,|bio ##inform ##atics<pad>", "tokenization|(bioinformatics)"},
	{"hyphens", "", "A real-time kernel for client/server use and Green's functions.",
		"real time kernel|real - time kernels|client server|green ' s function", "real-time kernel|client/server|Green's functions"},
	{"absent phrases are closed up", "", "Nothing here.",
		"e - mail|moore ' s law|web 2 . 0|sorting , searching .|c + + templates|tcp / ip|u.s.",
		"(e-mail)|(moore's law)|(web 2.0)|(sorting, searching)|(C++ templates)|(TCP/IP)|(u.s.)"},
	{"case of absent phrases", "", "The QUBO form, from Kyoto, suits a Support Vector Machine. ART is the art of it.",
		"qubo solvers|kyoto protocol|vector space|art history|markov chains|gpus",
		"(QUBO solvers)|(Kyoto protocol)|(vector space)|(art history)|(Markov chains)|(GPUs)"},
	{"mid-sentence first", "Neural Networks for Graph Search", "Graph search is hard. We train a neural network for graph search.",
		"Neural Networks|Graph Search", "neural network|graph search"},
	{"title case", "Sparse Kalman Filters for GPU Clusters in Zorbia", "We work in Zorbia.",
		"sparse kalman filters|gpu clusters|clusters in zorbia",
		"sparse Kalman filters<Sparse Kalman Filters|GPU clusters<GPU Clusters|clusters in Zorbia<Clusters in Zorbia"},
	{"sentence starts", "", "Wind farms grow. New York leads. Pregel scales. Caching helps.",
		"wind farms|new york|pregel|caching", "wind farms<Wind farms|New York|Pregel|caching<Caching"},
	{"accents at a sentence's start", "", "Bézier curves bend. Naïve methods fail.", "bézier curves|naïve methods", "Bézier curves|naïve methods<Naïve methods"},
	{"a title in capitals", "FAST ROUTING IN QUBO NETWORKS", "We like QUBO.",
		"FAST ROUTING|qubo networks", "fast routing<FAST ROUTING|QUBO networks<QUBO NETWORKS"},
	{"an acronym that is also a word", "", "Those who fund the WHO.", "WHO", "WHO"},
	{"boundaries", "Learning to rank", "Aggregation needs tools. New bounds, proofs follow.\n\nResults\n\nhold",
		"rank aggregation|tools . new|bounds proofs|results hold", "(rank aggregation)|(tools. new)|(bounds proofs)|(results hold)"},
	{"stops within a sentence", "", "In E. coli, the U.S. economy, Node.js, ASP.NET and the .NET runtime, as in the U.K. today.",
		"e . coli|u.s. economy|node . js|asp.net|. net runtime|u.k.", "E. coli|U.S. economy|Node.js|ASP.NET|.NET runtime|U.K."},
	{"whole words only", "", "Particle beams in H2O.", "art|h|h2o", "(art)|(h)|H2O"},
	{"languages", "", "We port C++ and C# to A* search.", "c ++|c|c #|a* search", "C++|(c)|C#|A* search"},
	{"charges", "", "Ca2+ channels in CD4+ cells, by k-means++ and k-means in C++11, with Na and CD11b+.",
		"ca2 channels|cd4|k means|k - means + +|c++|na+|cd11b", "Ca2+ channels|CD4+ cells|k-means|k-means++|C++|(Na+)|CD11b+"},
	{"a relative of the word", "", "The universe needs a General Linear Model.",
		"university|generalized linear model", "university<universe|Generalized Linear Model<General Linear Model"},
	{"quotes", "", `An 'open' market, "Green's function" and the 'Moore's law' era.`,
		"open market|green 's function|moore 's law|fitts ' law", "'open' market|Green's function|Moore's law|(fitts' law)"},
	{"acronyms", "", "We use support vector machines (SVMs) and HMM (hidden Markov model) tools. An SVM wins.",
		"svm|support vector machine|hidden markov models|hmm|support vector machines ( svms )", "SVM|hidden Markov model"},
	{"accents", "Über Flüsse", "The naïve Schrödinger bridge and Navier–Stokes flow.",
		"naive|schrdinger bridge|navierstokes flow", "naïve|Schrödinger bridge|Navier–Stokes flow"},
	{"no spaces", "图神经网络", "本文研究BERT模型。网络很深。", "神经网络|bert模型|模型网络", "神经网络|BERT模型|(模型网络)"},
	{"LaTeX", "", "Both $k$-means and $\\alpha$-decay in\n  spin glasses of $H^{2}$ type.",
		"k means|alpha decay|in spin glasses|h 2 type", "k-means<$k$-means|α-decay<$\\alpha$-decay|in spin glasses<in\n  spin glasses|$H^{2}$ type"},
	{"tokenised text", "ieee [digit] links .", "we use [digit] bit adders , e - mail and green 's functions .",
		"ieee <digit>|64-bit adders|e-mail|green 's function|iso [ digit ]|mpeg 4|x - ray|xml",
		"ieee [digit]|[digit] bit adders|e - mail|green 's functions|(iso [digit])|(mpeg [digit])|(x - ray)|(xml)"},
	{"tokenised text without numbers", "links .", "we use adders .", "iso [digit]", "(iso [digit])"},
	{"a name's own punctuation", "", "We fed benzo[a]pyrene, poly(vinyl alcohol), Cr(VI) and (-)-epicatechin to E. coli.",
		"benzo a pyrene|poly ( vinyl alcohol )|cr vi|epicatechin|e coli", "benzo[a]pyrene|poly(vinyl alcohol)|Cr(VI)|(-)-epicatechin|E. coli"},
	{"a part of a name", "", "Hepatitis A, 1,3-butadiene, benzo[a]pyrene and CD8+ T cells in S. aureus, and then iron(III) and iron.",
		"hepatitis|butadiene|pyrene|t cells|aureus|iron", "hepatitis A<Hepatitis A|1,3-butadiene|benzo[a]pyrene|CD8+ T cells|S. aureus|iron"},
	{"signs", "", "HER2+ tumours and HER2− tumours differ.", "her2- tumours|her2+ tumours", "HER2− tumours|HER2+ tumours"},
	{"a species", "The Genome of Carpinus Fangiana", "Quercus robur grows. C. fangiana and Q. robur differ. Betula pendula is rare. Plasma analysis helps.",
		"carpinus fangiana|c. fangiana|quercus robur|betula pendula|plasma analysis",
		"Carpinus fangiana<Carpinus Fangiana|Quercus robur|Betula pendula|plasma analysis<Plasma analysis"},
	{"names in a title", "Recycling PET Bottles, Vitamin A Loss and Cr(VI) Uptake in E. Coli", "A pet is no bottle.",
		"PET Bottles|Vitamin A Loss|Cr(VI) Uptake|E. Coli", "PET bottles<PET Bottles|vitamin A loss<Vitamin A Loss|Cr(VI) uptake<Cr(VI) Uptake|E. coli<E. Coli"},
	{"no text", "", "", "graphs|graph", "(graphs)"},
}

func TestResolve(t *testing.T) {
	for _, e := range examples {
		if got := describe(e.title, e.abstract, Resolve(e.title, e.abstract, offer(e.offered))); got != e.want {
			t.Errorf("%s:\n got %s\nwant %s", e.name, got, e.want)
		}
	}
}

func TestOffsetsCountCodePoints(t *testing.T) {
	got := Resolve("𝛼 and β decay", "É😀 gamma rays", offer("β decay||gamma ray|physics"))
	want := []paper.Keyphrase{
		{Phrase: "β decay", Stem: "betadecay", Score: 1, Present: true, Field: "title", Start: 6, End: 13},
		{Phrase: "gamma rays", Stem: "gammaray", Score: 1.0 / 3, Present: true, Field: "abstract", Start: 3, End: 13},
		{Phrase: "physics", Stem: "physic", Score: 0.25},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestAcronymsTakeTheStemOfTheirLongForm(t *testing.T) {
	for _, c := range []struct{ text, offered, long string }{
		{"On the Internet of Things (IoT).", "iot", "Internet of Things"},
		{"We add temporal anti-aliasing (AA).", "AA", "anti-aliasing"},
		{"A peer-to-peer (P2P) net.", "p2p", "peer to peer"},
		{"An electroencephalogram (EEG; see below).", "eeg signals", "electroencephalogram signal"},
		{"With k-nearest neighbours (k-NN).", "k nn", "k nearest neighbour"},
		{"we use hidden markov models ( hmms ) here .", "hmm", "hidden Markov model"},
		{"Adaptive resonance theory (ART) is state of the art.", "state of the art", "state of the art"},
		{"It suits such systems (STS).", "sts", "STS"},
		{"As shown in the trial (NASA).", "nasa", "NASA"},
		{"we give results ( see ) here .", "see", "see"},
	} {
		if got := Resolve("", c.text, offer(c.offered))[0].Stem; got != Key(c.long) {
			t.Errorf("%q in %q has the stem %q, want %q", c.offered, c.text, got, Key(c.long))
		}
	}
}

func ExampleResolve() {
	candidates := []Candidate{{Text: "ieee [digit]"}, {Text: "wireless lans"}, {Text: "wireless lan"}, {Text: "qos"}}
	for _, k := range Resolve("Fair Wireless LANs", "We tune IEEE 802 links.", candidates) {
		fmt.Printf("%q %q %v %q %d %d\n", k.Phrase, k.Stem, k.Present, k.Field, k.Start, k.End)
	}
	// Output:
	// "IEEE 802" "ieee802" true "abstract" 8 16
	// "wireless LANs" "wirelesslan" true "title" 5 18
	// "QoS" "qos" false "" 0 0
}
