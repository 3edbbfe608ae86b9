package layout

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"paperpipe/internal/storage/rawjson"
)

// ExtraPrefix starts the name, in a field map, of a value that is only carried through.
const ExtraPrefix = "extra."

type extra struct{ name, path string }

var extraName = regexp.MustCompile(`^[\pL\pN_]+$`)

// Keep turns the argument of --keep, NAME or NAME=PATH, into an entry of a field map.
func Keep(argument string) (name, path string, err error) {
	name, path, named := strings.Cut(argument, "=")
	if !named {
		name, path = strings.ReplaceAll(name, ".", "_"), name
	}
	if name = Key(name); !extraName.MatchString(name) || Key(path) == "" {
		return "", "", fmt.Errorf("--keep %q: give a key, or NAME=PATH with a name of letters, digits and _", argument)
	}
	return ExtraPrefix + name, path, nil
}

// extras returns the record's extra values as a JSON object, or "" if it has none.
func (m FieldMap) extras(r Record) string {
	var object bytes.Buffer
	for _, e := range m.extra {
		v := r.at(e.path)
		if v == "" || v.Kind() == rawjson.Null {
			continue
		}
		object.WriteString("," + string(rawjson.Quote(e.name)) + ":")
		// The readers accept more than JSON does, such as Python's NaN.
		if v.Kind() == rawjson.String || json.Compact(&object, []byte(v)) != nil {
			text := string(v)
			if v.Kind() == rawjson.String {
				text = v.Text()
			}
			quoted, _ := json.Marshal(text)
			object.Write(quoted)
		}
	}
	if object.Len() == 0 {
		return ""
	}
	return "{" + strings.ToValidUTF8(object.String()[1:], "\uFFFD") + "}"
}
