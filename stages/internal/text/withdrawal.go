package text

import "strings"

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
