package names

import (
	"strings"
	"testing"
)

// marked puts braces round each name that Word finds, and joins with an underscore what Continues does.
func marked(text string) string {
	var out strings.Builder
	for at := 0; at < len(text); {
		size := max(1, wordLength(text[at:]))
		name := Word(text, at)
		if name > 0 {
			size = name
		}
		if text[at] != ' ' && Continues(text, at, at+size, true) {
			out.WriteString("_")
		}
		if name > 0 {
			out.WriteString("{" + text[at:at+size] + "}")
		} else {
			out.WriteString(text[at : at+size])
		}
		at += size
	}
	return strings.ReplaceAll(out.String(), " _", "_")
}

func TestNames(t *testing.T) {
	for _, want := range []string{
		"{benzo[b]fluoranthene}, {dibenz(a,h)anthracene} and {poly(lactic-co-glycolic acid)} beads",
		"{bis(2-ethylhexyl)}_phthalate, {Ca(OH)2}, {Fe(III)}-reducing, {As (V)}, {copper(II)}_sulfate, {Ca(2+)} and {SU(3)}",
		"{N,N-dimethylformamide}, {2,2'-bipyridine}, {1,2,4-triazole}, {5′-nucleotidase} and {2,4-dichlorophenoxyacetic}_acid",
		"{3-(4-methylphenyl)-2-butanone}, {(R)-limonene}, {(-)-epicatechin} and {[18F]FDG} scans",
		"a machine(SVM) model(s), results[12], Smith(2001), f(x), (see above), 1,000-fold, 5-year, and a study(n=20) of ours",
		"{CD34+}_cells, {CD4+CD25-}_T_cells, {ER-}, {PR-} and {HER2−}_breast_tumours, {ApoE-/-}_mice, {Na+}/{K+}-ATPase, {NO3-} loss",
		"T- and B-cells, short- and long-term, IL-2- and IL-4-dependent, metal−organic, a+b, 65+ years, C++ code",
		"{P. falciparum}, {L. monocytogenes} and {S. Typhimurium}, but Zea mays L. seedlings, J. Smith et al. and U.S. farms",
		"hepatitis_B virus, vitamin_B12, Vitamin_A Intake, cathepsin_K, angiotensin_II, type_2_diabetes, cytochrome_c, in_vitro",
		"human B_cells, the protein C-terminus, a brain A scan, Building A Model, insulin 10 mg, within 2 days, amino acids",
		"caspase_3 rose, and caspase_3 fell",
	} {
		text := strings.NewReplacer("{", "", "}", "", "_", " ").Replace(want)
		if got := marked(text); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
}

func FuzzWord(f *testing.F) {
	f.Add("2,2'-(a[b]c)-(R)- E. coli CD4+/- \xff( in vitro A")
	f.Fuzz(func(t *testing.T, text string) {
		for at := range len(text) {
			if size := Word(text, at); size < 0 || at+size > len(text) {
				t.Fatalf("%d bytes at %d", size, at)
			}
		}
		marked(text)
	})
}
