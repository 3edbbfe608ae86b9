package text

import "strings"

// appendEmails finds addresses: plain ones, groups such as {a,b}@x.org, and
// those that spell their signs out, as in a [at] x [dot] org.
func appendEmails(spans []span, s string) []span {
	for i := range positions(s, '@') {
		if found, ok := emailAround(s, span{i, i + 1}); ok {
			spans = append(spans, found)
		}
	}
	for _, bracket := range [...]byte{'[', '(', '{'} {
		for i := range positions(s, bracket) {
			if n := spelledOut(s[i:], "at"); n > 0 {
				if found, ok := emailAround(s, span{i, i + n}); ok {
					spans = append(spans, found)
				}
			}
		}
	}
	return spans
}

// spelledOut returns the length of word in brackets if s starts with that, or else 0.
func spelledOut(s, word string) int {
	if oneOf(at(s, len(word)+1), "])}") && oneOf(s[0], "[({") && hasPrefixFold(s[1:], word) {
		return len(word) + 2
	}
	return 0
}

// emailAround reads the address whose at sign is sign.
func emailAround(s string, sign span) (span, bool) {
	before, after := skipBack(s, sign.start, isSpace), skip(s, sign.end, isSpace)
	domain, end := domainAt(s, after)
	if domain == "" {
		return span{}, false
	}
	start := groupStart(s, before)
	if start == before {
		// With a space beside the sign it may be prose: "HCI @ Amazon.com".
		spaced := s[sign.start] == '@' && (before < sign.start || after > sign.end)
		top := domain[strings.LastIndexByte(domain, '.')+1:]
		if spaced && (domain != strings.ToLower(domain) || !commonDomains[top] && !countryDomains[top]) {
			return span{}, false
		}
		start = mailboxStart(s, before)
	}
	if start == before {
		return span{}, false
	}
	if hasSuffixFold(s[:start], "mailto:") {
		start -= len("mailto:")
	}
	return withCommand(s, span{start, end}), true
}

// domainAt reads the domain at i, and says where it ends.
func domainAt(s string, i int) (domain string, end int) {
	host := hostAt(s, i)
	end = i + len(host)
	for host != "" && len(host) < maxHost {
		dot := skip(s, end, isSpace)
		n := spelledOut(s[dot:], "dot")
		next := skip(s, dot+n, isSpace)
		label := hostAt(s, next)
		if n == 0 || label == "" {
			break
		}
		host, end = host+"."+label, next+len(label)
	}
	domain = trimToDomain(host)
	return domain, end - (len(host) - len(domain))
}

func isMailboxByte(c byte) bool { return isAlnum(c) || oneOf(c, `._%+-'\`) }

// mailboxStart returns where the name that ends at end starts.
func mailboxStart(s string, end int) int {
	start := skipBack(s, end, isMailboxByte)
	for oneOf(at(s, start-1), ",|") && isAlnum(at(s, start-2)) && start < end { // a group without brackets
		start = skipBack(s, start-1, isMailboxByte)
	}
	for range 4 { // first [dot] last
		dot := skipBack(s, start, isSpace) - len("[dot]")
		if dot < 0 || spelledOut(s[dot:], "dot") == 0 {
			break
		}
		start = skipBack(s, skipBack(s, dot, isSpace), isMailboxByte)
	}
	return skip(s[:end], start, func(c byte) bool { return !isAlnum(c) && c != '_' })
}

// maxGroup bounds the look back for the bracket that opens a group of names.
const maxGroup = 1024

// groupStart returns where the names in brackets that end at end start, or end if there are none.
func groupStart(s string, end int) int {
	kind := strings.IndexByte("}])>", at(s, end-1))
	if kind < 0 {
		return end
	}
	floor := max(0, end-maxGroup)
	start := floor + skipBack(s[floor:], end-1-floor, func(c byte) bool { return isMailboxByte(c) || oneOf(c, " ,;|/") }) - 1
	if at(s, start) != "{[(<"[kind] {
		return end
	}
	if at(s, start-1) == '\\' {
		start--
	}
	return start
}
