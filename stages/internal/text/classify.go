package text

import (
	"slices"
	"strings"
	"unicode"
)

// What Classify may find in place of an abstract.
const (
	Placeholder = "a placeholder"
	WebPage     = "a web page's cookie or sign-in text"
	Menu        = "a web page's menu"
	Script      = "a script"
	Contents    = "a table of contents"
	Withdrawal  = "a withdrawal or retraction notice"
)

// Classify names what a repaired text is if it is not an abstract, or returns "".
func Classify(s string) string {
	found := findCues(s)
	if found == (cues{}) {
		return ""
	}
	s = s[:min(len(s), 4000)]
	words := lowerCaseWords(s)
	switch {
	case found.placeholder && isPlaceholder(s, words):
		return Placeholder
	case found.withdrawal && isWithdrawal(s, words):
		return Withdrawal
	case found.code && isScript(s, words):
		return Script
	case found.site && isWebPage(s):
		return WebPage
	case (found.list || found.site) && isMenu(s, words):
		return Menu
	case found.list && isContents(s, words):
		return Contents
	}
	return ""
}

func lowerCaseWords(s string) []string {
	return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) })
}

func countIn(words []string, set map[string]bool) (n int) {
	for _, word := range words {
		if set[word] {
			n++
		}
	}
	return n
}

// isPlaceholder looks for a text that says there is no abstract, and little else.
func isPlaceholder(s string, words []string) bool {
	if len(words) == 0 {
		return !strings.ContainsAny(s, "0123456789")
	}
	if len(words) <= 4 && slices.Contains(emptyValues, strings.Join(words, " ")) {
		return true
	}
	first := words[:min(len(words), 16)]
	denied := false
	for i, word := range first {
		denied = denied || abstractWords[word] && countIn(first[max(0, i-5):min(len(first), i+7)], absenceWords) > 0
	}
	known := countIn(words, placeholderWords) + countIn(words, abstractWords) + countIn(words, absenceWords) + countIn(words, functionWords)
	return len(words) <= 80 && (denied && known*4 >= len(words)*3 || known == len(words) && countIn(words, absenceWords) > 0 && slices.Contains(words, "available"))
}

var (
	emptyValues = phrases(`n a|na|nan|none|null|nil|unknown|undefined|empty|missing|blank|tba|tbd|not applicable|not available|unavailable|not provided|
		abstract|summary|no text|no description|no data|no content|see full text|see article|international audience|peer reviewed|coming soon|to be added`)
	abstractWords = setOf("abstract abstracts summary synopsis description resumen resumo résumé resume zusammenfassung abstrak")
	absenceWords  = setOf(`no not without unavailable missing lacks lacking none omitted withheld pending forthcoming follow doesn don isn cannot
		sin sem non pas kein keine tidak`)
	placeholderWords = setOf(`available provided supplied given included found present exists exist required submitted received applicable has have does
		do did contain contains include carry come comes currently yet been being was be can could will display displayed shown show t sorry unfortunately
		article articles paper item record content document entry chapter book publication work letter editorial commentary review contribution type
		preview page first excerpt extract opening lines text full pdf version online link links access please use see click view read refer download get
		find out how information above below instead here so only english language author authors publisher journal source time moment
		disponible disponível verfügbar vorhanden de hay tersedia ada`)
	functionWords = setOf("a an the this that these is are of for to in on at by from with and or as it its there we you but")
)
