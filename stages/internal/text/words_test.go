package text

import "testing"

func TestRepairSplitWords(t *testing.T) {
	check(t, Repair, [][2]string{
		{"blood pres- sure in hyper- tension", "blood pressure in hypertension"},
		{"the treat- ment of chil- dren with phos- phorylated tau", "the treatment of children with phosphorylated tau"},
		{"a well- known, dose- dependent, drug- induced rash", "a well-known, dose-dependent, drug-induced rash"},
		{"the cell- cycle and cell-cycle genes", "the cell-cycle and cell-cycle genes"},
		{"inflam\u00ad mation and immuno\u00ad histochemistry, a word\u00ad between", "inflammation and immunohistochemistry, a word between"},
		{"pre- and post-operative, two- to threefold, low- versus high-dose, pre- intra- and post-war, Ein- und Ausgang"},
		{"Cl- ions, Br- ion, ER- tumours, CD4- cells, lacZ- mutants, 5- fluorouracil, x- y, three causes- cost, time, two areas- urbanized and rural"},
	})
}

func TestRepairLostSpaces(t *testing.T) {
	check(t, Repair, [][2]string{
		{"ObjectiveTo test it.DesignCohort study.Materials and methodsTen mice. Results12 died.", "Objective To test it. Design Cohort study. Materials and methods Ten mice. Results 12 died."},
		{"PURPOSETo test. METHODSixty rats. RESULTSA gain. Conclusion:It works.", "PURPOSE To test. METHOD Sixty rats. RESULTS A gain. Conclusion: It works."},
		{"It rose (p<0.05).The rest fell.Patients agreed.MRI was clear.", "It rose (p<0.05). The rest fell. Patients agreed. MRI was clear."},
		{"It failed.We tried longer.nothing helped.", "It failed. We tried longer. nothing helped."},
		{"DesignBuilder models houses. ContextNet is fast. We compare DesignBuilder with ContextNet."},
		{"BackgroundRemover is a tool. METHODS AND RESULTS: none. AIMS65 scores risk."},
		{"Node.js, ASP.NET, Amazon.Com, robots.txt, torch.Tensor objects, java.util.List and movie.title fields"},
		{"pH, mRNA, IgA, AT&T, p.Val600Glu, c.35G>A, Tb.Th, U.S.A and Ph.D. in 3.5 mol.L, E.coli, $a.The b$"},
		{"write to anna.Berg@x.org or see http://x.org/a.The now"},
	})
}

func TestRepairDamagedEntities(t *testing.T) {
	check(t, Repair, [][2]string{
		{"Q&ampA &amp more, p &lt 0.05, n&gt10, 5&nbspmg, 3&#956g, caf&eacute", "Q&A & more, p < 0.05, n>10, 5 mg, 3μg, café"},
		{"26.9 & PLUSMN; 2.6 & mu;M in T & uuml;rkiye, 2010& x2013;2016", "26.9 ± 2.6 μM in Türkiye, 2010–2016"},
		{"phase&amplitude, plug&play, x?a=1&amp=2&reg=3, salt & times; oil, alpha & beta; John Wiley & Sons; Siemens & GE; both"},
	})
}

func TestRepairKeepsTextAroundMarkup(t *testing.T) {
	check(t, Repair, [][2]string{
		{"decay of<math><mi>B</mi></math>mesons, the<math><mi>n</mi></math>th", "decay of B mesons, the nth"},
		{"CO<math><msub><mrow/><mn>2</mn></msub></math> at 5 <math><mi>μ</mi></math>mol", "CO2 at 5 μmol"},
		{"11<bold></bold>16 pmol", "11 16 pmol"},
		{"Attackers put code between <script> and </script> tags."},
		{"A page may open <script> before it checks the input, and never reach </script>. We test this."},
		{"We block payloads such as <script>alert(1)</script> in forms."},
		{`It works.<script>var a = f(1);</script> Indeed.<script src="x.js"></script>`, "It works. Indeed."},
	})
}

func TestFoldKeepsBars(t *testing.T) {
	check(t, Fold, [][2]string{
		{"(1¯10) and {101¯2}, [11\u03040]", "(1-bar 10) and {101-bar 2}, [11-bar 0]"},
		{"tt¯ and b b ¯ pairs", "tt-bar and b b-bar pairs"},
		{"10¯3 M, 5 cm¯1, 2 ¯g", "10^-3 M, 5 cm^-1, 2 ?g"},
	})
}
