package feeds

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"paperpipe/internal/storage/rawjson"
	"paperpipe/paper"
	"paperpipe/sources/internal/layout"
)

const (
	whitespace = " \t\r\n"
	bom        = "\ufeff"
)

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isSpace(c byte) bool  { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// squeeze trims s and leaves one space of each run of white space. The result does not keep s in memory.
func squeeze(s string) string {
	var b strings.Builder
	s = strings.Trim(s, whitespace)
	b.Grow(len(s))
	start := 0
	for i := 0; i < len(s); i++ {
		if s[i] > ' ' || !isSpace(s[i]) || s[i] == ' ' && !isSpace(s[i+1]) {
			continue
		}
		b.WriteString(s[start:i])
		b.WriteByte(' ')
		for isSpace(s[i+1]) {
			i++
		}
		start = i + 1
	}
	b.WriteString(s[start:])
	return b.String()
}

func appendText(texts []string, text string) []string {
	if text = strings.TrimSpace(text); text == "" {
		return texts
	}
	return append(texts, text)
}

// list cuts a text into its items.
func list(text, separator string) (items []string) {
	for item := range strings.SplitSeq(text, separator) {
		items = appendText(items, item)
	}
	return items
}

// sameName compares the name of a tag or an element with one that the user typed.
func sameName(name, typed string) bool {
	return name != "" && len(name) == len(typed) && layout.Key(name) == layout.Key(typed)
}

// jsonValue is a string for one text and a list for several.
func jsonValue(texts []string) rawjson.Value {
	if len(texts) == 1 {
		return rawjson.Quote(texts[0])
	}
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = string(rawjson.Quote(text))
	}
	return rawjson.Value("[" + strings.Join(quoted, ",") + "]")
}

// setKeywords makes the authors' keywords the paper's gold. Some publishers send them all as one.
func setKeywords(p *paper.Paper, keywords []string) {
	if len(keywords) == 1 {
		keywords = list(keywords[0], ";")
	}
	seen := map[string]bool{}
	for _, k := range keywords {
		if k != "" && !seen[k] {
			p.Gold, seen[k] = append(p.Gold, k), true
		}
	}
	p.Labelled, p.AuthorKeywords = len(p.Gold) > 0, len(p.Gold) > 0
}

// checkTags are headings that MeSH and Emtree give to nearly every paper, and authors to hardly any.
var checkTags = setOf("humans human animals nonhuman male female adult aged article")

// hasIndexTerms says whether a list of keywords of unknown origin shows the marks of an indexer.
func hasIndexTerms(keywords []string) bool {
	return slices.ContainsFunc(keywords, func(k string) bool {
		return checkTags[strings.ToLower(k)] || strings.HasPrefix(k, "*") || strings.Contains(k, "/*")
	})
}

// parseDate reads the dates of bibliographies, which name the month or start with the year: "2020 Feb 29",
// "2021/02/01/", "MAR 20 2004", "20200229" or "1998 Dec-1999 Jan". The date is empty unless the text has a day.
func parseDate(text string) (year int, date string) {
	if len(text) == len("20060102") && isNumber(text) {
		text = text[:4] + " " + text[4:6] + " " + text[6:]
	}
	var month int
	var numbers []int
	yearFirst := false
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r > 'z' || !isLetter(byte(r)) && !isDigit(byte(r)) }) {
		n, err := strconv.Atoi(word)
		switch {
		case err != nil:
			if month == 0 && len(word) >= 3 {
				month = months[strings.ToLower(word[:3])]
			}
		case len(word) == 4 && year == 0 && n >= 1000 && n < 3000:
			year, yearFirst = n, len(numbers) == 0
		case len(word) <= 2:
			numbers = append(numbers, n)
		}
	}
	if month == 0 && yearFirst && len(numbers) > 0 {
		month, numbers = numbers[0], numbers[1:]
	}
	if year == 0 || len(numbers) == 0 {
		return year, ""
	}
	t := time.Date(year, time.Month(month), numbers[0], 0, 0, 0, 0, time.UTC)
	if int(t.Month()) != month {
		return year, ""
	}
	return year, t.Format(time.DateOnly)
}

var months = map[string]int{"jan": 1, "feb": 2, "mar": 3, "apr": 4, "may": 5, "jun": 6, "jul": 7, "aug": 8, "sep": 9, "oct": 10, "nov": 11, "dec": 12}

// setPublished takes the year from the first text that has one, and the date from the first with a day in that year.
func setPublished(p *paper.Paper, texts ...string) {
	for _, text := range texts {
		year, date := parseDate(text)
		if p.Year == 0 {
			p.Year = year
		}
		if p.Date == "" && year == p.Year {
			p.Date = date
		}
	}
}

// revised reads the date, or date and time, at which a record last changed.
func revised(text string) string {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t.UTC().Format(time.RFC3339)
	}
	_, date := parseDate(text)
	return date
}
