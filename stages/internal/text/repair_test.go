package text

import (
	"strings"
	"testing"
)

// check runs clean on each pair of an input and its result. A pair with no result must not change.
func check(t *testing.T, clean func(string) string, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		in, want := c[0], c[1]
		if want == "" {
			want = in
		}
		if got := clean(in); got != want {
			t.Errorf("%q\n got %q\nwant %q", in, got, want)
		}
	}
}

func TestRepairEncoding(t *testing.T) {
	check(t, Repair, [][2]string{
		{"cafÃ© and Koreansâ€™ 5 Âµg", "café and Koreans’ 5 µg"},
		{"twice: cafÃƒÂ©", "twice: café"},
		{"Latin-1: 5â\u0080\u0099 end", "Latin-1: 5’ end"},
		{"mixed: naïve TNF-Î± ï¬\u0081lter", "mixed: naïve TNF-α filter"},
		{"â€œquotedâ€ text", "“quoted” text"},
		{"â\ufffd¥135 mg", "≥135 mg"},
		{"voilÃ  tout", "voilà tout"},
		{"Ð¼Ð¸Ñ€ Ð² Ð´Ð¾Ð¼Ðµ", "мир в доме"},
		{"ä¸\u00adæ–‡", "中文"},
		{"WaÅ‚Ä™sa and Å¡kola", "Wałęsa and škola"},
		{"5 \xb5g of caf\xe9", "5 \ufffdg of caf\ufffd"},
		{"it\u0092s", "it’s"},
		{"5 \uf06dg \uf0b1 2", "5 μg ± 2"},
		{"an area of 12 Å² and 30 Å³"},
		{"“CAFÉ” and „Fuß“ and “IRMÃ” and “MAÇÃ”"},
		{"«\u00a0été\u00a0» 3\u00a0×\u00a04", "« été » 3 × 4"},
		{"IRMÃ DE SÃO PAULO, bâtiment, Île"},
		{"El Ni\ufffdo"},
	})
}

func TestRepairCharacters(t *testing.T) {
	check(t, Repair, [][2]string{
		{"eﬃcient ﬂow", "efficient flow"},
		{"\ufeff a\u200bb\x00c \t d\u00a0e ", "abc d e"},
		{"10\x013", "10 3"},
		{"fin\u00addings, fin\u00ad\ndings, multi¬modal, p ∧ ¬q", "findings, findings, multimodal, p ∧ ¬q"},
		{"e\u0301", "é"},
		{"10³ µg ½ x²"},
		{"A &amp; B &lt; C &#956;g &#x3b1; &amp;amp; &agr;&Ggr;", "A & B < C μg α & αΓ"},
		{"AT&T; R&D a=1&copy=2 &notit; &#;"},
		{"PURPOSE ::: To test. ::: ::: Done", "PURPOSE To test. Done"},
		{"pkg:::name and std::map"},
	})
}

func TestRepairWraps(t *testing.T) {
	check(t, Repair, [][2]string{
		{"  one\r\n two\n\nthree\u2028four\n", "one two three four"},
		{"long-\nterm, COVID-\n19", "long-term, COVID-19"},
		{"segmenta-\ntion, con-\ntrol", "segmentation, control"},
		{"a net-\nwork is a network", "a network is a network"},
		{"pre-\nand post-war", "pre- and post-war"},
		{"a -\nb", "a - b"},
	})
}

func TestRepairMarkup(t *testing.T) {
	check(t, Repair, [][2]string{
		{"Top-<i>k</i> in <I>E. coli</I>", "Top-k in E. coli"},
		{`<jats:sec><jats:title>Aim</jats:title><jats:p id="a">One.</jats:p></jats:sec>`, "Aim One."},
		{"<p>One.<p>Two<br>three<br/>four", "One. Two three four"},
		{"cut off at <i>Escherichia", "cut off at Escherichia"},
		{"&lt;b&gt;bold&lt;/b&gt;", "bold"},
		{`<a href="http://x.org/?a>b">link</a><!-- note --><![CDATA[ kept]]>`, "link kept"},
		{"<b><i>crossed</b></i> tags", "crossed tags"},
		{"a<style>p {}</style> b", "a b"},
		{"10<sup>3</sup>, 10<sup>-3</sup>, x<sup><i>n</i>-1</sup>, <sup>14</sup>C", "10^3, 10^-3, x^{n-1}, ^14C"},
		{"CO<sub>2</sub>, x<sub>i</sub>, 101<sub>2</sub>, log<sub>2</sub>8", "CO2, x_i, 101_2, log_{2}8"},
		{"2<sup>nd</sup> LEGO<sup>®</sup> m<sup>2 </sup>area 2<sup>3</sup>4", "2nd LEGO® m^2 area 2^{3}4"},
		{"<mml:math>\n <mml:msup> <mml:mn>10</mml:mn> <mml:mn>3</mml:mn> </mml:msup>\n</mml:math> K", "10^3 K"},
		{"<math><mfrac><mn>1</mn><mrow><mi>n</mi><mo>+</mo><mn>2</mn></mrow></mfrac></math>", "(1/(n+2))"},
		{"<math><msubsup><mi>x</mi><mi>i</mi><mn>2</mn></msubsup><msqrt><mi>y</mi></msqrt></math>", "x_i^2√(y)"},
		{`<math><semantics><mi>π</mi><annotation encoding="tex">\pi</annotation></semantics></math>`, "π"},
		{`<alternatives><tex-math>\usepackage{x}\begin{document}$a$\end{document}</tex-math><mml:math>a</mml:math></alternatives>`, "$a$"},
		{strings.Repeat("<i>", 100) + "deep" + strings.Repeat("</i>", 100), "deep"},
		{"a < b > c, a<b and c>d, a<b>c, p<0.05, x<y=2>z"},
		{"List<T>, List<A>, Map<K, V>, <drug, disease>, vector<std::string>"},
		{"<s> a </s> <mask> <think>b</think> <digit>"},
		{"the <video> tag, the <table> element, a mean <p> of 3 and <u>=0"},
		{`$\alpha \beta \nu \xi$ \emph{x} 50\% $a<b$, $\langle p \rangle$ \\ $x_{<i}$`},
	})
}
