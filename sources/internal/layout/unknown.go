package layout

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"paperpipe/internal/storage/rawjson"
)

// TitleOnly says whether a record simply lacks an abstract, as against perhaps holding
// one under a key that we do not know. A field map that names only the title settles that.
func TitleOnly(r Record, fields FieldMap) bool {
	if path := fields.paths[titleField]; path != "" && fields.paths[abstractField] == "" && r.at(path) != "" {
		return true
	}
	return r.hasAny(names[titleField]...) && !slices.ContainsFunc(r, func(m Member) bool {
		if len(usual[m.Key]) > 0 || strings.HasPrefix(m.Key, "author") {
			return false
		}
		var longest text
		longest.find(m.Key, m.Value, 0)
		return longest.spaces >= 4 || m.Value == Unread
	})
}

// Unknown is the error for records of no known layout. It suggests --field if they may hold text.
func Unknown(sample []Record) error {
	const most = 30
	var keys []string
	var longest text
	possible := false
	for _, r := range sample {
		possible = possible || r.hasAny(names[titleField]...)
		for _, m := range r {
			if key := fmt.Sprintf("%.40q", m.Key); len(keys) < most && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
			if possible = possible || m.Value == Unread; !slices.Contains(names[titleField], m.Key) {
				longest.find(m.Key, m.Value, 0)
			}
		}
	}
	advice := "none of them holds text, so these are not papers"
	if longest.path != "" || possible {
		advice = fmt.Sprintf("say where the text is with --field abstract=%s and --field title=KEY (only the latter if there are no abstracts)", longest.example())
	}
	return fmt.Errorf("unknown layout: no abstract among the keys %s; %s", strings.Join(keys, ", "), advice)
}

// Unread stands for text in a column that was not loaded. It reads as null.
const Unread rawjson.Value = "NaN"

// text is the place of the string with the most words.
type text struct {
	path   string
	spaces int
}

func (t *text) find(path string, v rawjson.Value, depth int) {
	const maxDepth = 4
	if spaces := strings.Count(string(v), " "); v.Kind() == rawjson.String && spaces > t.spaces {
		*t = text{path, spaces}
	} else if depth < maxDepth {
		v.Members(func(key string, member rawjson.Value) { t.find(path+"."+Key(key), member, depth+1) })
		if v.Kind() == rawjson.List {
			t.find(path+".0", child(v, "0"), depth+1)
		}
	}
}

// example returns the path if its text is long enough for an abstract.
func (t *text) example() string {
	if t.spaces < 20 || len(t.path) > 80 || strconv.Quote(t.path) != `"`+t.path+`"` {
		return "KEY"
	}
	return t.path
}
