package sources

import (
	"bufio"
	"cmp"
	"errors"
	"strings"

	"paperpipe/internal/storage/rawjson"
	"paperpipe/sources/internal/layout"
)

// wrappers are the paths at which APIs' replies hold their lists of records.
var wrappers = []string{"data", "results", "papers", "items", "records", "documents", "articles", "works", "collection", "message.items"}

// spansLines says whether head starts JSON that cannot be read line by line: a list
// of records, indented objects, or objects that wrap a list at the path that it returns.
func (s *scanner) spansLines(head string) (wrapper string, ok bool) {
	for head = strings.TrimSpace(head); head != "" && isRemark(head[0]); head = strings.TrimSpace(head) {
		_, head, _ = strings.Cut(head, "\n")
	}
	if head == "" || head[0] != '[' && head[0] != '{' {
		return "", false
	}
	if wrapper := s.wrapper(strings.TrimSpace(strings.TrimPrefix(head, "["))); wrapper != "" {
		return wrapper, true
	}
	end, err := rawjson.Prefix(head)
	after := ""
	if err == nil {
		after = strings.TrimSpace(head[end:])
	}
	if head[0] == '[' {
		inside := strings.TrimSpace(head[1:])
		opens := inside == "" || inside[0] == '{' || inside[0] == ']'
		// Objects with no comma between them are lines, of which the first is odd.
		areLines := strings.HasPrefix(after, "{") || strings.Contains(head, "}\n{") || strings.Contains(head, "}\r\n{")
		return "", !areLines && (opens || err == nil && (after == "" || after[0] == '['))
	}
	if err == nil {
		head = head[:end]
	}
	_, rest, multiline := strings.Cut(head, "\n")
	// A first line that is cut short must not make one record of a whole file of lines.
	indented := multiline && !strings.HasPrefix(rest, "{") && (err == nil || errors.Is(err, rawjson.ErrCutOff))
	return "", indented || err == nil && multiline
}

// wrapper returns the path of the list of records in the object that head starts, or "".
func (s *scanner) wrapper(head string) string {
	if !strings.HasPrefix(head, "{") {
		return ""
	}
	end, err := rawjson.Prefix(head)
	if err == nil {
		head = head[:end]
	}
	record, _ := layout.Record(nil).Parse(head)
	isRecord := layout.Recognised(record, s.fields)
	if s.RecordList != "" && (listAt(head, s.RecordList) != noList || !isRecord && errors.Is(err, rawjson.ErrCutOff) && usualList(head) == "") {
		return s.RecordList // which may lie beyond the head
	}
	if isRecord {
		return ""
	}
	return usualList(head)
}

// usualList prefers a list that has records to an empty one.
func usualList(head string) (empty string) {
	for _, path := range wrappers {
		switch listAt(head, path) {
		case recordList:
			return path
		case emptyList:
			empty = cmp.Or(empty, path)
		}
	}
	return empty
}

// What stands at a path.
const (
	noList = iota
	emptyList
	recordList
)

func listAt(head, path string) int {
	v := newValues(bufio.NewReader(strings.NewReader(head)), path)
	switch f, err := v.next(); {
	case !v.listed:
	case strings.HasPrefix(f.text, "{"), err != nil && v.inList:
		return recordList
	case f.text == "":
		return emptyList
	}
	return noList
}

// isRemark says whether c starts a comment or a Markdown fence, which may stand round the JSON.
func isRemark(c byte) bool { return c == '#' || c == '/' || c == '`' }
