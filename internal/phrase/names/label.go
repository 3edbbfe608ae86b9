package names

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Continues reports whether the word from text[start] to text[end] belongs to one name with what
// stands a space before it: "hepatitis A", "type 2", "CD4+ T cells", "acetic acid", "in vitro".
// afterName says whether the word before was found to continue a name.
func Continues(text string, start, end int, afterName bool) bool {
	if start < 2 || text[start-1] != ' ' {
		return false
	}
	word := text[start:end]
	if last := text[start-2]; last == '+' || last == '-' || last == ')' || last >= utf8.RuneSelf {
		if followsName(text, start-1) {
			if word = strings.ToLower(word); last == ')' && (strings.HasSuffix(word, "ide") || strings.HasSuffix(word, "ate")) {
				return true
			}
			return last != ')' && carrierLength(text[start:]) > 0
		}
	}
	switch {
	case afterName && inCarrier(text, start):
		return true
	case start == 2 || text[start-3] == ' ':
		return strings.IndexByte("TBXY", text[start-2]) >= 0 && cellWords[strings.ToLower(word)] || isTyped(text[:start], word)
	case text[start-2]|0x20 == 'n' && text[start-3]|0x20 == 'i' && (start == 3 || text[start-4] == ' '):
		return latinPlaces[strings.ToLower(word)]
	case text[start-2] == 'I' && isTyped(text[:start], word):
		return true
	case word[0]|0x20 == 'a' && (strings.EqualFold(word, "acid") || strings.EqualFold(word, "acids")):
		return strings.HasSuffix(strings.ToLower(lastWord(text[:start-1])), "ic")
	case len(word) > 4 || len(word) > 1 && 'a' <= word[1] && word[1] <= 'z':
		return false
	}
	return isLabel(text, start, end)
}

var (
	cellWords   = set(`cell cells lymphocyte lymphocytes chromosome chromosomes mice mouse`)
	carriers    = set(`cancer cancers carcinoma tumour tumours tumor tumors macrophages monocytes neurons fibroblasts`)
	typed       = set(`diabetes collagen interferon interferons error errors supernova supernovae`)
	latinPlaces = set(`vitro vivo situ silico utero`) // after "in"
)

// carrierLength measures the first few words of s if they name what carries a marker: "regulatory T cells", "breast cancer".
func carrierLength(s string) int {
	for words, at := 0, 0; words < 3; words++ {
		end := at + wordLength(s[at:])
		word := strings.ToLower(s[at:end])
		if cellWords[word] || carriers[word] {
			return end
		}
		if FunctionWord(word) || strings.HasSuffix(word, "s") || end == len(s) || s[end] != ' ' && s[end] != '-' {
			break
		}
		at = end + 1
	}
	return 0
}

// inCarrier is true of a carrier's second and third words, such as "cancer" in "HER2+ breast cancer".
func inCarrier(text string, start int) bool {
	for words, at := 0, start-2; words < 2 && at > max(0, start-2*longestWord); at-- {
		if text[at] != ' ' {
			continue
		}
		if last := text[at-1]; last == '+' || last == '-' || last >= utf8.RuneSelf {
			return followsName(text, at) && at+1+carrierLength(text[at+1:]) > start
		}
		words++
	}
	return false
}

// isTyped is true of the last word of "type 2 diabetes".
func isTyped(before, word string) bool {
	before = strings.TrimRight(before, "12IV ")
	return len(before) >= 4 && strings.EqualFold(before[len(before)-4:], "type") && typed[strings.ToLower(word)]
}

// followsName reports whether the name that Word finds ends at text[at].
func followsName(text string, at int) bool {
	low := max(0, at-longestName)
	for _, separators := range [...]string{" ", " /("} {
		if from := low + strings.LastIndexAny(text[low:at], separators) + 1; from < at && from+Word(text, from) == at {
			return true
		}
	}
	return false
}

// isLabel is Continues for a letter or a numeral.
func isLabel(text string, start, end int) bool {
	label, rest := text[start:end], text[end:]
	before := lastWord(text[:start-1])
	head := strings.ToLower(before)
	first, size := utf8.DecodeRuneInString(label)
	switch {
	case len(head) < 3 || FunctionWord(head):
		return false
	case romanNumerals[label]:
		return true
	case unicode.IsDigit(first):
		if len(label) > 2 || len(rest) > 1 && (rest[0] == '%' || strings.IndexByte(".,-", rest[0]) >= 0 && isDigit(rest[1])) {
			return false
		}
		// A quantity is seldom repeated, as "caspase 3" is.
		nearby := text[max(0, start-1000):min(len(text), end+1000)]
		return strings.HasSuffix(head, "type") || isSubstance(head) && strings.Count(nearby, before[1:]+" "+label) > 1
	case len(label) > size+2 || strings.ContainsFunc(label[size:], unicode.IsLetter):
		return false
	case alwaysLabelled[head]:
		return true
	case !unicode.IsUpper(first) && !unicode.Is(unicode.Greek, first):
		return false
	}
	next := strings.TrimPrefix(rest, " ")
	opensName := strings.HasPrefix(rest, "-") || cellWords[strings.ToLower(next[:wordLength(next)])] || Word(text, start) > 0
	return !opensName && (oftenLabelled[head] || strings.HasSuffix(head, "type") || isSubstance(head))
}

var (
	romanNumerals  = set(`II III IV VI VII VIII IX XI XII XIII`)
	alwaysLabelled = set(`vitamin hepatitis influenza cytochrome chlorophyll coenzyme hemophilia haemophilia`)
	oftenLabelled  = set(`class group serogroup phase stage grade factor complex photosystem interferon collagen antigen receptor`)
)

// isSubstance goes by the endings of enzymes, proteins, toxins and drugs.
func isSubstance(word string) bool {
	for _, ordinary := range [...]string{"ain", "ease", "base", "chase", "phrase", "origin", "begin", "margin", "basin", "herein"} {
		if strings.HasSuffix(word, ordinary) {
			return false
		}
	}
	for _, ending := range [...]string{"in", "ase", "phenol", "porine", "oside", "olide"} {
		if strings.HasSuffix(word, ending) {
			return len(word) > 4
		}
	}
	return false
}
