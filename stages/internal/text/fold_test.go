package text

import (
	"testing"
	"unicode"
)

func TestFold(t *testing.T) {
	check(t, Fold, [][2]string{
		{"5 µg, 5 μg, 5 𝜇g, 5 ㎍, 3µM, 2 μmol/L", "5 ug, 5 ug, 5 ug, 5 ug, 3uM, 2 umol/L"},
		{"μ-opioid, μ = 0, 5 µ g, 5 \ufffdg", "mu-opioid, mu = 0, 5 mu g, 5 ?g"},
		{"10³, 10⁻¹², m², ¹⁴C, Ca²⁺, 2ⁿ⁺¹, 10³4, 3㎡", "10^3, 10^-12, m^2, ^14C, Ca^2+, 2^{n+1}, 10^{3}4, 3m^2"},
		{"10¯³, 10˄3, 10˘3, 5 μgml⁻¹, 2μx", "10^-3, 10^3, 10 3, 5 ugml^-1, 2mu x"},
		{"CO₂, xᵢ, 101₂", "CO2, x_i, 101_2"},
		{"1½, ¾, 10①", "1 1/2, 3/4, 10 1"},
		{"TNF-α, NF-κB, Δt, 2πr, αβ, Ω(n), Ο(n), ϵ", "TNF-alpha, NF-kappaB, Delta t, 2pi r, alpha beta, Omega(n), O(n), epsilon"},
		{"λόγος, Москва", "logos, Moskva"},
		{"a ≤ b ≠ c ± 2, −5, x∉S, A→B, √n", "a <= b != c +/- 2, -5, x not in S, A->B, sqrt n"},
		{"3×10⁸, n×m, 3·10⁵, 3·5%, mg·kg⁻¹", "3 x 10^8, n x m, 3*10^5, 3.5%, mg*kg^-1"},
		{"37°C, 37 ℃, 360º, 5‰, €5", "37 deg C, 37 deg C, 360 deg, 5 per mille, EUR 5"},
		{"1.5 Å. Å. Berg, Ångström", "1.5 angstrom. A. Berg, Angstrom"},
		{"naïve Straße Łódź Øre Ba˘doiu x̄", "naive Strasse Lodz Ore Badoiu x-bar"},
		{"“a” ‘b’ 1–2 c—d e — f…", `"a" 'b' 1-2 c - d e - f...`},
		{"中文 a中b 😀 ٣ ⫫", "a b 3 ?"},
		{"Ａ１ Java™", "A1 Java(TM)"},
		{`$\mu$ ~^`},
	})
}

func TestFoldOfEveryCharacter(t *testing.T) {
	for r := rune(0x80); r <= 0x1ffff; r++ {
		got := Fold("1" + string(r) + "2")
		if !printable(got) || !singleSpaced(got) {
			t.Errorf("%U gives %q", r, got)
		}
		if all(got, isDigit) && !unicode.In(r, unicode.Nd, unicode.M, unicode.Cf, unicode.Lm) {
			t.Errorf("%U makes one number of two: %q", r, got)
		}
	}
}
