package phrase

import (
	"slices"
	"strings"
	"testing"
)

func TestKeyGroupsSpellings(t *testing.T) {
	owner := map[string]string{}
	for _, group := range []string{
		"neural network|Neural Networks|neural-network|NEURAL  NETWORKS|neural‐networks",
		"C|c", "C++|c ++|c + +", "C#|c #", "F#", "CD4", "CD4+", "k-means", "k-means++|k - means + +", "A* search", "a search", ".NET", "net|nets",
		"naïve Bayes|naive bayes|nai\u0308ve Bayes", "Gauß|gauss", "ﬁlter|filter", "3D|3-D|3 d",
		"non-linear|nonlinear|non linear", "multi-core CPUs|multicore CPU", "e-mail|email|E-mails",
		"matrix|matrices", "analysis|analyses", "hypothesis|hypotheses", "virus|viruses", "bias|biases",
		"Green's function|Green’s functions|green 's function|Green function", "U.S. policy|US policies",
		"support vector machine|support vector machines (SVMs)", "GPS|gps", "GP", "IEEE 802.11", "IEEE 802.16",
		"神经网络|神经 网络", "ガス", "カス", "мой", "мои",
		"universe", "university|universities", "magnet|magnets", "magnetization|magnetisation", "organ|Organs", "organism|organisms",
		"organization|organisations", "general", "generation", "train", "training", "new", "news", "species", "policy", "police",
		"data set|dataset|data-sets", "health care|healthcare", "waste water|wastewaters", "SARS-CoV-2|SARS-CoV2",
		"AIDS|aids", "aid|Aid", "hearing aid|hearing aids", "ARDS", "ARD|ARDs", "stem cell|STEM CELLS", "miRNA|miRNAs", "CPU|CPUs",
		"tumour|tumors", "behavioural modelling|behavioral modeling", "paediatric anaemia|pediatric anemia", "fibres|fiber",
		"analyser|analyzers", "oesophagus|esophagus", "sulphate|sulfates", "randomised|randomized", "ageing|aging", "four", "for",
		"cyanobacteria|cyanobacterium", "larva|larvae", "mosquito|mosquitoes", "headache|headaches", "approach|approaches",
		"disease|diseases", "dose|doses", "zoonosis|zoonoses", "retrovirus|retroviruses", "midwife|midwives", "calorie|calories",
		"HER2", "HER2+", "HER2−|HER2-", "HER2− tumour|HER2- tumors", "HER2 tumour|HER2-tumour", "ApoE−/− mice|ApoE-/- mouse", "ApoE mice",
		"CD4+CD25+ T cells|CD4+ CD25+ T-cell", "CD4+CD25- T cells", "TNF-α|TNFα|TNF alpha", "TNF-β", "Cr(VI)|Cr (VI)", "Cr(III)",
		"hepatitis A", "hepatitis", "type II diabetes|type 2 diabetes", "type 1 diabetes", "1,3-butadiene", "13 butadiene",
	} {
		spellings := strings.Split(group, "|")
		key := Key(spellings[0])
		if other, taken := owner[key]; taken {
			t.Errorf("%q and %q share the key %q", other, group, key)
		}
		owner[key] = group
		for _, s := range spellings[1:] {
			if Key(s) != key {
				t.Errorf("Key(%q) = %q, but Key(%q) = %q", s, Key(s), spellings[0], key)
			}
		}
	}
}

func TestRestemGivesTheKeysOfResolve(t *testing.T) {
	for _, e := range examples {
		want := Resolve(e.title, e.abstract, offer(e.offered))
		got := slices.Clone(want)
		for i := range got {
			got[i].Stem = "an old key"
		}
		if Restem(e.title, e.abstract, got); !slices.Equal(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", e.name, got, want)
		}
	}
}
