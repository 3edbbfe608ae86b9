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
	if !needsClassifying(s) {
		return ""
	}
	s = s[:min(len(s), 4000)]
	words := lowerCaseWords(s)
	switch {
	case isPlaceholder(s, words):
		return Placeholder
	case isWithdrawal(s, words):
		return Withdrawal
	case isScript(s, words):
		return Script
	case isWebPage(s):
		return WebPage
	case isMenu(s, words):
		return Menu
	case isContents(s, words):
		return Contents
	}
	return ""
}

// needsClassifying is false for nearly every abstract, after one look at its start.
func needsClassifying(s string) bool {
	if len(s) < 40 {
		return true
	}
	head := s[:min(len(s), 200)]
	words, lower := 0, 0
	for i := 0; i < len(head); i++ {
		if words++; isLower(head[i]) || head[i] >= 0x80 {
			lower++
		}
		if head[i] == '[' || head[i] == '(' {
			i++
		}
		if i+8 <= len(s) && cueFilter[cueHash(s[i:])] && prefixIn(s[i:], cues) > 0 {
			return true
		}
		for i < len(head) && head[i] != ' ' {
			i++
		}
	}
	return lower*2 <= words || strings.IndexByte(head, '{') >= 0 || strings.Contains(head, ");")
}

// cues start the words of which any text that Classify names has one early on, unless it is a list or code.
var cues = phrases(`abstract|summary|resum|résum|not av|unavail|withdr|retract|removed|regrets|cookie|javascript|your|you a|you c|you d|you h|you m|you n|you w|
	please|sign in|log in|login|subscri|preface|contents|foreword|chapter 1|1. intro|acknowledg|preview|this site|this web|above art`)

// cueFilter is indexed by a hash of four bytes in any case.
var cueFilter = func() (filter [1 << 12]bool) {
	for _, cue := range cues {
		filter[cueHash(cue+"    ")] = true
	}
	return filter
}()

func cueHash(s string) uint32 { return (uint32(load(s)) | 0x20202020) * 0x9e3779b1 >> 20 }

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

// isWithdrawal looks for a text that opens by saying that the paper itself is withdrawn.
// A notice that is followed by the old abstract does not stand in its place.
func isWithdrawal(s string, words []string) bool {
	opening := max(sentenceEnd(s, 0), sentenceEnd(s, min(len(s), 40)))
	if prefixIn(s, noticeTitles) > 0 {
		opening = max(opening, min(len(s), 700))
		if len(words) <= 3 || len(words) <= 30 && prefixIn(s, bareNotices) > 0 {
			return true
		}
	}
	first := lowerCaseWords(s[:opening])
	for i, word := range first {
		if withdrawalVerbs[word] && withdrawsPaper(first[:i], word, first[i+1:]) {
			return len(words) < 80 || countIn(words, withdrawalVerbs)+countIn(words, editorialWords) >= 3+len(words)/80
		}
	}
	return false
}

// withdrawsPaper reports whether the verb's subject or object is the paper.
func withdrawsPaper(before []string, verb string, after []string) bool {
	subject := len(before)
	for subject > 0 && auxiliaries[before[subject-1]] {
		subject--
	}
	if subject == 0 {
		return false
	}
	noun := before[subject-1]
	if verb == "removed" { // so is filter paper
		return subject >= 2 && before[subject-2] == "this" && paperWords[noun]
	}
	passive := verb == "withdrawn" || verb == "retracted"
	if passive && paperWords[noun] && (subject == 1 || subject < len(before) && countIn(before[max(0, subject-3):subject], thisWords) > 0 || noun == "article" && subject <= 4 && before[0] == "ahead") {
		return true
	}
	// "The above article, published online on ..., has been retracted by agreement", "This article [1] ... at the request of"
	if lead := strings.Join(before, " "); passive && subject < len(before) && (containsAny(lead, noticeSubjects) ||
		len(before) > 1 && thisWords[before[0]] && paperWords[before[1]] && countIn(before[2:min(len(before), 3)], titleWords) > 0) {
		return true
	}
	return (editorialWords[noun] || noun == "we" || noun == "i" || noun == "this") && len(after) >= 2 && thisWords[after[0]] && countIn(after[1:min(len(after), 3)], paperWords) > 0
}

var (
	noticeTitles    = phrases("retraction|withdrawal|withdrawn|retracted|notice of retraction|statement of retraction")
	bareNotices     = phrases("withdrawn by|withdrawn due|withdrawn because|withdrawn at|withdrawn for|withdrawn owing|withdrawn pending|retracted by|retracted at|retracted due|retraction to|retraction note|retraction notice")
	noticeSubjects  = phrases("the above article|the following article|publisher regrets that this")
	withdrawalVerbs = setOf("withdrawn withdraw withdraws withdrawing withdrew retracted retract retracts retracting removed")
	auxiliaries     = setOf("has have had been is was are am being be will now hereby temporarily formally officially voluntarily therefore wish wishes would like to decided requested chosen must")
	paperWords      = setOf("paper article manuscript submission preprint abstract chapter publication version work note draft review posting entry")
	thisWords       = setOf("this the our my their above present")
	titleWords      = setOf("entitled titled published by which doi")
	editorialWords  = setOf("author authors editor editors chief publisher publishers journal board administrators arxiv retraction withdrawal apologizes apologises apologize concerns request policy error")
)
