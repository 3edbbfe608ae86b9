package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// noticeEnd returns the end of the run of sentences from i that are names, references or licence terms.
func noticeEnd(s string, i int) int {
	window := s[:min(len(s), i+maxNotice)]
	for i < len(window) {
		end := sentenceEnd(window, i)
		sentence := s[i:end]
		if !isLicence(sentence) && (proseWords(sentence) >= 3 || startsWithLabel(s, i) || len(sentence) > 300 ||
			end < len(s) && proseWords(sentence) > 0 && !namesPublisher(sentence)) {
			break
		}
		i = end
	}
	return i
}

// proseWords counts the words of s that a list of names and dates would not have.
func proseWords(s string) (n int) {
	for token := range strings.SplitSeq(s, " ") {
		word := strings.Trim(token, `()[]"',.;:`)
		first, _ := utf8.DecodeRuneInString(word)
		switch {
		case unicode.Is(unicode.Lo, first): // a script without case or spaces
			n += utf8.RuneCountInString(word) / 6
		case finiteVerbs[strings.ToLower(word)] && word != "IS" && word != "Is":
			n += 2
		case len(word) > 1 && unicode.IsLower(first) && !noticeWords[word] && !strings.ContainsAny(word, "./:@0123456789{}\\"):
			n++
		}
	}
	return n
}

func hasVerb(s string) bool {
	for word := range strings.FieldsSeq(s) {
		if finiteVerbs[word] {
			return true
		}
	}
	return false
}

func isLicence(sentence string) bool { return containsAny(strings.ToLower(sentence), licenceTerms) }

func namesPublisher(s string) bool {
	return containsAny(s, publisherNames) || containsAny(s, publisherWords) || isLicence(s)
}

var (
	finiteVerbs = setOf("is are was were we has have been")
	noticeWords = setOf(`by on behalf of the for and in an at to et al its de del la le les des du di da do y e für und der van von
		published publishing exclusively online part trading as under exclusive licence license licensee rights right reserved all
		author authors author(s vertical bar company division imprint doi hosting production employer(s their or other except where
		otherwise noted stated with association cooperation collaboration journal compilation limited copyright owner/author(s held
		todos los derechos reservados os direitos tous droits réservés reserves par por nombre behalf`)
	licenceStarts = phrases(`this is an open|this article is|this article has been contributed|this work is|this work was authored|this paper is|this chapter is|
		this open access|this is a u|this material may|open access this|all rights reserved|all rights are reserved|distributed under|licensed under|published under|
		content from this work|permission to make|for permissions|psycinfo database record|personal use|the copyright of this|
		peer-review under|peer review under|selection and peer|selection and/or peer|re-use permitted|article copyright`)
	imprintStarts = phrases(`published by|published 19|published 20|published in 19|published in 20|published on behalf|published exclusively|
		production and hosting|licensee|elsevier|springer|wiley|john wiley`)
	licenceTerms = phrases(`rights reserved|right reserved|rights are reserved|is an open access|abstract is permitted|creative commons|creativecommons|open access article|open-access article|under responsibility|
		under the responsibility of|public domain in the|government work|protected by copyright|copyright protection|for permissions|
		for commercial re-use|no commercial re-use|re-use permitted|under exclusive licen|cc by|cc-by|reproduction of this|reproduction in any|
		may not be published|personal use is|personal use of this|personal or classroom use|properly cited|psycinfo database record|
		rights and permissions|distribution of this work|terms and conditions of the|express written permission|written permission of|
		otherwise expressly granted|for individual use|abstract may be abridged|accuracy of the copy|original published version`)
	publisherNames = phrases(`Elsevier|ELSEVIER|Wiley|WILEY|Springer|Lippincott|Kluwer|Taylor & Francis|Informa UK|Karger|Emerald|MDPI|Blackwell|
		Sage Pub|SAGE|IOP Pub|AIP Pub|Oxford University Press|Cambridge University Press|BMJ|Thieme|De Gruyter|SPIE`)
	publisherWords = phrases(`Ltd|Inc.|, Inc|LLC|GmbH|B.V|Verlag|Publish|Publicat|Society|Association|Press|The Author|Author(s)|IEEE|ACM`)
)
