package text

import "strings"

// appendURLs finds URLs that start with a scheme or with www, and those that
// have neither but do have a path: github.com/a/b, not Amazon.com or ASP.NET/C#.
func appendURLs(spans []span, s string) []span {
	end := 0
	for i := range positions(s, '/') {
		if i < end {
			continue
		}
		found, ok := urlWithScheme(s, i)
		if !ok {
			found, ok = urlWithPath(s, i)
		}
		if ok {
			spans, end = append(spans, withCommand(s, found)), found.end
		}
	}
	end = 0
	for i := range positions(s, '.') {
		label := i
		if isDigit(at(s, i-1)) { // www2
			label--
		}
		if i < end || at(s, label-1)|0x20 != 'w' || !hasSuffixFold(s[:label], "www") {
			continue
		}
		if found, ok := urlWithWWW(s, label-len("www"), i); ok {
			spans, end = append(spans, withCommand(s, found)), found.end
		}
	}
	return spans
}

// urlWithScheme reads the URL whose "://" has its first slash at i.
func urlWithScheme(s string, i int) (span, bool) {
	colon := i - 1
	if at(s, colon) == ' ' { // a PDF's line broke here
		colon--
	}
	if at(s, colon) != ':' || at(s, i+1) != '/' {
		return span{}, false
	}
	start := skipBack(s, colon, isAlnum)
	web := false
	for _, scheme := range [...]string{"http", "https", "sftp", "ftp", "ftps"} {
		if !web && hasSuffixFold(s[start:colon], scheme) { // it may be stuck to the word before
			start, web = colon-len(scheme), true
		}
	}
	host := skip(s, i, func(c byte) bool { return c == '/' })
	if web && at(s, host) == ' ' && strings.Contains(hostAt(s, host+1), ".") {
		host++
	}
	if start == colon || !web && colon != i-1 || !isAlnum(at(s, host)) && at(s, host) != '[' {
		return span{}, false
	}
	end := host + len(hostAt(s, host))
	if !oneOf(at(s, end), ",;('") {
		end = pathEnd(s, end)
	}
	return span{start, end}, true
}

// urlWithPath reads the URL whose host ends at the slash at i.
func urlWithPath(s string, i int) (span, bool) {
	start := skipBack(s, i, isHostByte)
	start = skip(s[:i], start, func(c byte) bool { return !isAlnum(c) })
	host := s[start:i]
	dot := strings.LastIndexByte(host, '.')
	if dot < 1 || host != strings.ToLower(host) || !isAlnum(at(s, i+1)) && at(s, i+1) != '~' {
		return span{}, false
	}
	if !commonDomains[host[dot+1:]] && !shorteners[host] && !isCountryHost(host) {
		return span{}, false
	}
	return span{start, pathEnd(s, i)}, true
}

// isCountryHost accepts cs.ox.ac.uk, but not the unit in mol.kg/s or n.a.ns/d.
func isCountryHost(host string) bool {
	labels := strings.Split(host, ".")
	last := labels[len(labels)-1]
	return countryDomains[last] && (len(labels) >= 3 || len(labels[0]) >= 4) && isLetter(host[0])
}

// urlWithWWW reads the URL whose "www." is at start and has its dot at i.
func urlWithWWW(s string, start, i int) (span, bool) {
	host := trimToDomain(hostAt(s, i+1))
	if host == "" {
		return span{}, false
	}
	end := i + 1 + len(host)
	if oneOf(at(s, end), "/?#") || at(s, end) == ':' && isDigit(at(s, end+1)) {
		end = pathEnd(s, end)
	}
	for _, scheme := range [...]string{"http:", "http:/", "https:", "https:/"} { // short of a slash or two
		if hasSuffixFold(s[:start], scheme) {
			return span{start - len(scheme), end}, true
		}
	}
	return span{start, end}, true
}

// pathEnd returns where the URL that runs through i ends: before a bracket
// that it did not open, and before the punctuation of the sentence.
func pathEnd(s string, i int) int {
	end, depth := i, 0
	for ; i < len(s); i++ {
		switch c := s[i]; {
		case c == '(' || c == '[' || c == '{' && isLetter(at(s, i+1)) || c == '<' && isDigit(at(s, i+1)): // the last in old DOIs
			depth++
		case depth > 0 && oneOf(c, ")]}>"):
			depth--
			end = i + 1
		case c == '\\' && oneOf(at(s, i+1), "_~#%&"): // escaped for LaTeX
		case oneOf(c, " )]<>{}\"`\\"):
			return end
		case !oneOf(c, ".,;:!?'*$"):
			end = i + 1
		}
	}
	return end
}

// withCommand widens a URL to the LaTeX command that holds nothing else.
func withCommand(s string, url span) span {
	for _, command := range [...]string{`\url{`, `\href{`} {
		if strings.HasSuffix(s[:url.start], command) && at(s, url.end) == '}' {
			return span{url.start - len(command), url.end + 1}
		}
	}
	return url
}
