package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// greek writes a Greek letter that stands as a symbol.
func (f *folder) greek(r rune, name, rest string) {
	if r == 'μ' && (isUnit(rest) || isLetter(at(rest, 0)) && f.last() == ' ' && f.afterNumber()) {
		f.write("u")
		return
	}
	if len(name) > 1 && isLower(f.last()) {
		f.gap = always
	}
	f.write(name)
	if len(name) > 1 {
		f.gap = isLower // NF-kappaB, but "Delta t"
	}
}

// isUnit reports whether s starts with a unit that takes the prefix micro.
func isUnit(s string) bool { return units[s[:skip(s, 0, isLetter)]] }

var units = setOf(`g m l L M s A V W F H J K N S T C Pa Gy Sv Ci Bq Hz IU U eV Eq eq mol mole moles molar sec rad atm bar
	gm kat Ah Wh Jy as Ohm ohm`)

// greekWord returns the length of the word of the Greek language that starts
// s, or 0. What tells it from a product of symbols is an accent, or its length.
func greekWord(s string) int {
	end, letters, accented := 0, 0, false
	for _, r := range s {
		if !unicode.Is(unicode.Greek, r) || !unicode.IsLetter(r) {
			break
		}
		end, letters = end+utf8.RuneLen(r), letters+1
		accented = accented || r >= 0x1f00 && r < 0x2000 || strings.ContainsRune("άέήίόύώςΆΈΉΊΌΎΏ", r)
	}
	if letters >= 6 || letters >= 2 && accented {
		return end
	}
	return 0
}

func (f *folder) transliterate(word string) {
	for _, r := range norm.NFKD.String(word) {
		f.write(greekSounds[r])
	}
}

// Capitals that look like Latin ones are nearly always meant as those: Ο(n).
var greekNames = spellings(`α alpha β beta γ gamma δ delta ε epsilon ζ zeta η eta θ theta ι iota κ kappa λ lambda μ mu
	ν nu ξ xi ο o π pi ρ rho σ sigma ς sigma τ tau υ upsilon φ phi χ chi ψ psi ω omega ɛ epsilon ∊ epsilon ɸ phi
	Α A Β B Γ Gamma Δ Delta Ε E Ζ Z Η H Θ Theta Ι I Κ K Λ Lambda Μ M Ν N Ξ Xi Ο O Π Pi Ρ P Σ Sigma Τ T Υ Upsilon
	Φ Phi Χ X Ψ Psi Ω Omega ∆ Delta △ Delta`)

var greekSounds = withCapitals(spellings(`α a β v γ g δ d ε e ζ z η i θ th ι i κ k λ l μ m ν n ξ x ο o π p ρ r σ s ς s
	τ t υ y φ f χ ch ψ ps ω o`))
