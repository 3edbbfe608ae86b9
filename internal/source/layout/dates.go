package layout

import (
	"strconv"
	"strings"
	"time"

	"paperpipe/internal/source/rawjson"
)

// dateForms leaves out 01/02/2006, whose day and month cannot be told apart.
var dateForms = []string{
	time.DateOnly, time.RFC3339, "2006-01-02T15:04:05", time.DateTime, "2006-01-02 15:04:05Z07:00",
	"2006-01-02 15:04:05Z07", "2006-01-02T15:04:05Z0700", "2006-01-02 15:04", "2006-01-02T15:04",
	"2006/1/2", "2006-1-2", "2006.1.2", "20060102", "2.1.2006", "Mon, 2 Jan 2006 15:04:05 MST",
	"January 2, 2006", "Jan 2, 2006", "2 January 2006", "2 Jan 2006", "2-Jan-2006",
}

// moment parses a date, and says whether it came with a time of day.
func moment(v rawjson.Value) (t time.Time, timed, ok bool) {
	text := strings.TrimSpace(v.Text())
	if len(text) < len("2006/1/2") || len(text) > 40 {
		return t, false, false
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		switch len(text) {
		case 9, 10:
			return time.Unix(n, 0).UTC(), true, true
		case 12, 13: // as pandas writes dates to JSON
			return time.UnixMilli(n).UTC(), true, true
		}
	}
	for _, form := range dateForms {
		if t, err := time.Parse(form, text); err == nil {
			return t, strings.Contains(form, "15"), true
		}
	}
	return t, false, false
}

func date(v rawjson.Value) string {
	t, _, ok := moment(v)
	if !ok {
		return ""
	}
	return t.Format(time.DateOnly)
}

func timestamp(v rawjson.Value) string {
	t, timed, ok := moment(v)
	switch {
	case !ok:
		return ""
	case timed:
		return t.UTC().Format(time.RFC3339)
	}
	return t.Format(time.DateOnly)
}

// year finds the first group of exactly four digits that could be a year.
func year(text string) int {
	for group := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < '0' || r > '9' }) {
		if n, _ := strconv.Atoi(group); len(group) == 4 && n >= 1000 && n < 3000 {
			return n
		}
	}
	return 0
}
