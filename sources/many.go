package sources

import (
	"regexp"
	"slices"
	"strings"
)

// recordLabel starts a line that an export has in each record, and one paper has once at most.
var recordLabel = regexp.MustCompile(`^(?:(?i:[#* ]*(title|abstract|pmid|doi|eid|accession number)\** ?:|[#* ]*(abstract)\**$)|(TI|AB|T1|N2) +- |(%T|%X) )`)

// holdsMany says whether a text that might pass for one document has the marks of several records.
func holdsMany(text string) bool {
	var lines []string
	seen, inReferences := map[string]bool{}, false
	for line := range strings.Lines(text) {
		if line = strings.Trim(line, " \r\n"); line == "" {
			continue
		}
		lines = append(lines, line)
		inReferences = inReferences || len(line) < 20 && strings.Contains(strings.ToLower(line), "references")
		if m := recordLabel.FindStringSubmatch(line); m != nil {
			label := strings.ToLower(m[1] + m[2] + m[3] + m[4])
			if seen[label] && (!inReferences || label != "doi" && label != "pmid") {
				return true
			}
			seen[label] = true
		}
	}
	return isTable(lines) || arePairs(lines) || areAbstracts(lines)
}

// isTable finds rows with no header above them.
func isTable(lines []string) bool {
	return len(lines) > 1 && !slices.ContainsFunc(lines, func(line string) bool { return !strings.Contains(strings.TrimSpace(line), "\t") })
}

// arePairs finds titles and abstracts on alternate lines. The headings of a structured abstract are shorter.
func arePairs(lines []string) bool {
	if len(lines) < 4 || len(lines)%2 != 0 {
		return false
	}
	for pair := range slices.Chunk(lines, 2) {
		title, abstract := pair[0], pair[1]
		if len(title) > maxTitle || len(strings.Fields(title)) < 4 || len(abstract) < max(100, 2*len(title)) || strings.HasSuffix(title, ".") && len(lines) < 8 {
			return false
		}
	}
	return true
}

// areAbstracts finds an abstract on each line. A paper of that many paragraphs would have a title.
func areAbstracts(lines []string) bool {
	long := 0
	for _, line := range lines {
		if len(line) > maxTitle {
			long++
		}
	}
	return len(lines) >= 5 && len(lines[0]) > maxTitle && 10*long >= 8*len(lines)
}
