package text

import (
	"maps"
	"strings"
	"unicode"
	"unicode/utf8"
)

// These tables cover what Unicode's own decompositions do not, or get wrong for science.

const (
	superscripts = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁱⁿᵃᵇᶜᵈᵉᶠᵍʰʲᵏˡᵐᵒᵖʳˢᵗᵘᵛʷˣʸᶻᵀᴺ"
	subscripts   = "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₒₓₕₖₗₘₙₚₛₜᵢⱼᵣᵤᵥ"
)

// signs are written in place of their character, touching its neighbours.
var signs = func() map[rune]string {
	table := withCapitals(spellings(`æ ae œ oe ø o đ d ð d þ th ł l ħ h ŧ t ŋ ng ə e ƒ f ǝ e ɔ o ɑ a ɡ g
		а a б b в v г g д d е e ё e ж zh з z и i й y к k л l м m н n о o п p р r с s т t у u ф f х kh ц ts ч ch ш sh
		щ shch ъ ' ы y ь ' э e ю yu я ya є ye і i ї yi ґ g ђ dj ј j љ lj њ nj ћ c џ dz ѕ dz`))
	maps.Copy(table, spellings(`ß ss ẞ SS ı i ȷ j ĸ k ℏ hbar
		‘ ' ’ ' ‚ ' ‛ ' ‹ ' › ' ´ ' ʼ ' ʻ ' ʹ ' ʾ ' ʿ ' ˈ ' ′ ' ‵ ' “ " ” " „ " ‟ " « " » " ʺ " ˝ " 「 " 」 " 『 " 』 " 《 " 》 "
		。 . 、 , ، , ؛ ; ؟ ? ¡ ! ¿ ? 【 [ 】 ] 〔 [ 〕 ] ⟨ < ⟩ > 〈 < 〉 > ⟦ [[ ⟧ ]] ⌈ ceil( ⌉ ) ⌊ floor( ⌋ )
		• * ◦ * ‣ * ▪ * ■ * ● * ○ * ◆ * ★ * ☆ * ✱ * ∗ * ⋆ * · * ⋅ * ∙ * ・ * † + ‡ ++ ⋯ ... ˜ ~ ˆ ^ ˄ ^ ¦ | ∣ | ‖ || ∥ ||
		− - ⁃ - ─ - ˗ - ± +/- ∓ -/+ ÷ / ⁄ / ∕ / ∖ \ ∶ : ≔ := ≜ := ≐ = ≡ == ≠ != ∼ ~ 〜 ~ ⁓ ~ ≈ ~ ≃ ~ ≅ ~=
		≤ <= ≦ <= ⩽ <= ≥ >= ≧ >= ⩾ >= ≪ << ≫ >> ⪅ <~ ⪆ >~ ≲ <~ ≳ >~ ˂ < ˃ >
		→ -> ⟶ -> ➔ -> ➝ -> ➞ -> ↦ -> ← <- ⟵ <- ↔ <-> ⟷ <-> ⇒ => ⟹ => ⇐ <= ⇔ <=> ⟺ <=> ⇌ <=> ⇄ <=>
		© (C) ® (R) ™ (TM) ℠ (SM) ㎡ m^2 ㎥ m^3 ㎠ cm^2 ㎤ cm^3 ㎟ mm^2 ㎣ mm^3 ㎢ km^2 ㎨ m/s^2`))
	return table
}()

// words are written apart from letters and digits. An underscore stands for a space.
var words = spellings(`° deg × x ✕ x ⨯ x ‰ per_mille ‱ per_ten_thousand § section ¶ paragraph № No.
	€ EUR £ GBP ¥ yen ¢ cents ₹ INR ₩ KRW ₽ RUB ♀ female ♂ male ☉ sun ⊙ (.) ⊕ (+) ⊗ (x) ⊖ (-) ↑ up ↓ down
	∞ infinity √ sqrt ∛ cbrt ∑ sum ∏ product ∫ integral ∮ contour_integral ∂ partial ∇ nabla ℵ aleph ∘ o
	∈ in ∋ contains ⊂ subset ⊆ subseteq ⊊ subsetneq ⊃ supset ⊇ supseteq ∪ union ⋃ union ∩ intersect ⋂ intersect ∅ emptyset
	∀ for_all ∃ exists ¬ not ∧ and ∨ or ⊥ perp ⊤ top ⊢ proves ⊨ models ∝ proportional_to ∠ angle ∴ therefore
	≺ precedes ≻ succeeds ⋈ join ♯ sharp ♭ flat`)

// accents name the combining marks that mean something on a lone letter.
var accents = map[rune]string{'\u0304': "-bar", '\u0305': "-bar", '\u0302': "-hat", '\u0303': "-tilde", '\u0307': "-dot"}

// spellings reads pairs of a character and its spelling.
func spellings(pairs string) map[rune]string {
	table := map[rune]string{}
	fields := strings.Fields(pairs)
	for i := 0; i < len(fields); i += 2 {
		r, _ := utf8.DecodeRuneInString(fields[i])
		table[r] = strings.ReplaceAll(fields[i+1], "_", " ")
	}
	return table
}

func withCapitals(lower map[rune]string) map[rune]string {
	table := maps.Clone(lower)
	for r, s := range lower {
		table[unicode.ToUpper(r)] = strings.ToUpper(s[:1]) + s[1:]
	}
	return table
}
