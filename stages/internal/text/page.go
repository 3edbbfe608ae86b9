package text

import (
	"slices"
	"strings"
)

// isWebPage reports whether most of s is a site talking to its visitor.
func isWebPage(s string) bool {
	for i, other := 0, 0; i < len(s); {
		end := sentenceEnd(s, i)
		if !isSiteSentence(s[i:end]) {
			if other += end - i; other*5 > len(s)*2 {
				return false
			}
		}
		i = end
	}
	return true
}

// isSiteSentence reports whether a sentence addresses the reader about cookies, the browser or access.
// A paper about these things speaks of users, not to them.
func isSiteSentence(sentence string) bool {
	lower := strings.ToLower(sentence)
	lower = strings.ReplaceAll(lower, "your site", "your") // advice to its owner
	words := lowerCaseWords(lower)
	addressed := countIn(words, readerWords) > 0 || containsAny(lower, siteVoices) || prefixIn(lower, siteCommands) > 0
	return addressed && containsAny(lower, siteTerms) && countIn(words, researchWords) == 0
}

var (
	readerWords = setOf("you your please")
	siteVoices  = phrases(`this site|this website|this web site|our site|our website|our partners|we use cookies|our use of cookies|our cookie|our privacy|
		javascript is disabled|javascript is required|javascript is currently|javascript must|requires javascript|cookies must be|cookies are disabled|cookies are not enabled|
		requires a subscription|only available to subscribers|available to subscribers only|subscription is required|access denied|page not found|session has`)
	siteCommands = phrases(`sign in|sign up|log in|login|click|subscribe|accept|reject all|manage|enable|purchase|buy this|rent this|register|create a|get access|
		already a|already have|forgot|by continuing|by using|by clicking|to continue|learn more|find out more|check access|checking`)
	siteTerms = phrases(`cookie|javascript|browser|sign in|signed in|sign up|sign-in|log in|logged in|login|log-in|subscri|password|captcha|robot|
		your institution|institutional|have access|get access|full access|access to this|access this|access denied|full text|full-text|full article|purchase|
		an account|your account|free account|privacy policy|privacy notice|terms of use|terms and conditions|consent|preferences|settings|ad blocker|
		not found|try again|refresh|reload|librarian|session has|this site|this website|our site|our website`)
	researchWords = setOf("study studied studies propose paper participants analyse analyze results investigate experiment survey measured tutorial")
)

// isScript reports whether s is JavaScript or CSS with next to no prose.
func isScript(s string, words []string) bool {
	tokens := 0
	for _, token := range codeTokens {
		tokens += min(2, strings.Count(s, token))
	}
	return tokens >= 2 && countOf(s, "{}();=")*30 >= len(s) && countIn(words, proseMarkers)*20 < len(words) &&
		!strings.Contains(s, "^{") && !strings.Contains(s, "_{") // LaTeX
}

var (
	codeTokens = phrases(`function(|function (|window.|document.|});|$("|$('|.push(|getElement|px;|;}|; }|!important|: true|:true|: false|===|
		");|');|();|= {|= [|= "|= '`)
	// proseMarkers are rare in code and in lists of headings.
	proseMarkers = setOf("is are was were we has have been that which can these its their")
)

// isMenu reports whether s is mostly the names of a site's links.
func isMenu(s string, words []string) bool {
	if strings.HasPrefix(s, "ADVERTISEMENT RETURN TO") { // how pages of the American Chemical Society begin
		return true
	}
	links := countIn(words, menuWords)
	return links >= 6 && links*2 >= len(words)-countIn(words, functionWords) && countIn(words, proseMarkers)*30 < len(words)
}

var menuWords = setOf(`home about us contact search advanced browse login log logout sign register subscribe subscription menu navigation toggle skip main content
	journals journal issue issues current archive archives articles article authors author submit submission submissions guidelines editorial board help faq
	share cite citation citations export download pdf print email facebook twitter linkedin reddit permissions reprints alerts metrics tools previous next
	privacy policy terms cookies accessibility sitemap account cart my view full text access get announcements news books rss feed back top related add favorites`)

// isContents reports whether s lists a book's parts and says nothing of them.
func isContents(s string, words []string) bool {
	if countIn(words, proseMarkers)*40 >= len(words) {
		return false
	}
	var parts []string
	for _, word := range words {
		if bookParts[word] && !slices.Contains(parts, word) {
			parts = append(parts, word)
		}
	}
	entries, capitals := strings.Count(s, ".- ")+strings.Count(s, " -- "), 0
	fields := strings.Fields(s)
	for i, field := range fields {
		number := strings.TrimRight(field, ".:")
		if number != "" && len(number) <= 4 && all(number, func(c byte) bool { return isDigit(c) || c == '.' }) && i+1 < len(fields) && isUpper(fields[i+1][0]) {
			entries++
		}
		if isUpper(field[0]) && !all(field, isUpper) {
			capitals++
		}
	}
	listed := entries >= 4 && entries*15 >= len(fields) || capitals*5 >= len(fields)*2
	return listed && (len(parts) >= 3 || len(fields) >= 8 && prefixIn(s, contentsStarts) > 0 || len(parts) >= 2 && (entries >= 4 || slices.Contains(words, "list")))
}

var (
	bookParts = setOf(`preface foreword contents acknowledgements acknowledgments acknowledgement introduction chapter appendix appendices
		bibliography references index glossary epilogue prologue afterword contributors nomenclature tables`)
	contentsStarts = phrases("preface|contents|table of contents|foreword|front matter|frontmatter|chapter 1|part i")
)
