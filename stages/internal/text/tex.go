package text

import "strings"

// A texDocument is the spelling of a LaTeX document that a publisher wrapped around one formula.
type texDocument struct{ command, begin, end string }

// The second spelling is what exporters to BibTeX make of the first.
var texDocuments = []texDocument{
	{`\textbackslash`, `\textbackslashbegin\document\`, `\textbackslashend\document\`},
	{`\`, `\begin{document}`, `\end{document}`},
}

const maxPreamble = 1500

// cutTeXPreambles leaves only the formula of "\documentclass... \begin{document}$x$\end{document}".
func cutTeXPreambles(s string, log *Log) string {
	e := editor{src: s}
	for i := range positions(s, '\\') {
		for _, d := range texDocuments {
			if i < e.done {
				break
			}
			if formula, length := d.unwrap(s[i:min(len(s), i+2*maxPreamble)]); length > 0 {
				log.Cut(kindTeXPreamble, s[i:i+length])
				e.replace(i, i+length, formula)
			}
		}
	}
	if e.out == nil {
		return s
	}
	return squeeze(e.result())
}

// unwrap returns the body and the length of the document that starts s, or a length of 0.
func (d texDocument) unwrap(s string) (body string, length int) {
	name, ok := strings.CutPrefix(s, d.command)
	if !ok || !strings.HasPrefix(name, "documentclass") && !strings.HasPrefix(name, "usepackage") {
		return "", 0
	}
	preamble, rest, ok := strings.Cut(s, d.begin)
	if !ok || len(preamble) > maxPreamble || proseWords(preamble) > 0 {
		return "", 0
	}
	// Exporters wrap lines in the middle of the closing command.
	for i := range positions(rest, '\\') {
		if n := prefixIgnoringSpaces(rest[i:], d.end); n > 0 {
			return strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(rest[:i]), `\landscape`)), len(s) - len(rest) + i + n
		}
	}
	return "", len(s) - len(rest)
}

// prefixIgnoringSpaces returns the length of the start of s that spells prefix, or 0.
func prefixIgnoringSpaces(s, prefix string) int {
	i := 0
	for j := range len(prefix) {
		if at(s, i) == ' ' {
			i++
		}
		if at(s, i) != prefix[j] {
			return 0
		}
		i++
	}
	return i
}
