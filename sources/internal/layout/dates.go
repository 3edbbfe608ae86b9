package layout

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"paperpipe/internal/storage/rawjson"
)

// dateOrder says how a file means 01/02/2024.
type dateOrder int

const (
	unknownOrder dateOrder = iota
	dayFirst
	monthFirst
)

var (
	slashed = regexp.MustCompile(`^"?(\d\d?)[/-](\d\d?)[/-](\d{4})\b`)

	// dateForms starts with the forms that the large dumps use.
	dateForms = func() []string {
		forms := []string{time.DateOnly, time.RFC3339, "2006-01-02T15:04:05", "Mon, 2 Jan 2006 15:04:05 MST", time.RFC1123Z}
		days := []string{"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2.1.2006", "January 2, 2006", "Jan 2, 2006", "2 January 2006", "2 Jan 2006", "2-Jan-2006"}
		for _, clock := range []string{"", " 15:04:05", " 15:04", "T15:04:05", "T15:04", " 15:04:05Z07:00", " 15:04:05Z07", "T15:04:05Z0700", " 3:04:05 PM", " 3:04 PM"} {
			for _, day := range days {
				forms = append(forms, day+clock)
			}
		}
		return forms
	}()
)

// orderOf says what a date shows of its file's order, and whether it needs that order to be read.
func orderOf(text string) (order dateOrder, ambiguous bool) {
	if !strings.ContainsAny(text[:min(len(text), 4)], "/-") {
		return unknownOrder, false
	}
	m := slashed.FindStringSubmatch(text)
	if m == nil {
		return unknownOrder, false
	}
	a, _ := strconv.Atoi(m[1])
	b, _ := strconv.Atoi(m[2])
	switch {
	case a > 12:
		return dayFirst, false
	case b > 12:
		return monthFirst, false
	}
	return unknownOrder, a != b
}

// moment parses a date, and says whether it came with a time of day.
func moment(v rawjson.Value, order dateOrder) (t time.Time, timed, ok bool) {
	text := strings.TrimSpace(v.Text())
	if n, ok := v.Int(); ok && len(text) != len("20060102") {
		return counted(int64(n))
	}
	if len(text) < len("2006/1/2") || len(text) > 40 {
		return t, false, false
	}
	if own, ambiguous := orderOf(text); ambiguous && order == unknownOrder {
		return t, false, false
	} else if own == dayFirst || ambiguous && order == dayFirst {
		text = slashed.ReplaceAllString(text, "$3-$2-$1")
	} else if strings.ContainsAny(text[:3], "/-") {
		text = slashed.ReplaceAllString(text, "$3-$1-$2")
	}
	for _, form := range dateForms {
		if t, err := time.Parse(form, text); err == nil {
			return t, strings.Contains(form, ":"), true
		}
	}
	return t, false, false
}

// counted reads a date that is a number, whose size gives its unit away.
func counted(n int64) (t time.Time, timed, ok bool) {
	switch {
	case 1e4 <= n && n < 1e5: // a spreadsheet's days
		return time.Date(1899, 12, 30+int(n), 0, 0, 0, 0, time.UTC), false, true
	case 1e8 <= n && n < 1e10:
		return time.Unix(n, 0).UTC(), true, true
	case 1e11 <= n && n < 1e13: // as pandas writes JSON
		return time.UnixMilli(n).UTC(), true, true
	}
	return t, false, false
}

func date(v rawjson.Value, order dateOrder) string {
	t, _, ok := moment(v, order)
	if !ok {
		return ""
	}
	return t.Format(time.DateOnly)
}

func timestamp(v rawjson.Value, order dateOrder) string {
	t, timed, ok := moment(v, order)
	switch {
	case !ok:
		return ""
	case timed:
		return t.UTC().Format(time.RFC3339)
	}
	return t.Format(time.DateOnly)
}

// thousands drops the marks that a spreadsheet may put into a year.
var thousands = strings.NewReplacer(",", "", ".", "", " ", "", "\u00a0", "", "\u202f", "", "'", "")

// year finds the first group of exactly four digits that could be a year.
func year(text string) int {
	for group := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < '0' || r > '9' }) {
		if n, _ := strconv.Atoi(group); len(group) == 4 && n >= 1000 && n < 3000 {
			return n
		}
	}
	return 0
}
