package rawjson

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

// tree decodes a Value as encoding/json would with UseNumber.
func tree(v Value) any {
	switch v.Kind() {
	case Bool:
		return v == "true"
	case Number:
		return json.Number(v.Text())
	case String:
		return v.Text()
	case List:
		list := []any{}
		v.Elements(func(element Value) { list = append(list, tree(element)) })
		return list
	case Map:
		members := map[string]any{}
		v.Members(func(key string, member Value) { members[key] = tree(member) })
		return members
	default:
		return nil
	}
}

// FuzzObject holds the scanner to encoding/json, apart from what it is meant to accept beyond it.
func FuzzObject(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-0.5e+3,true,null,{"b":"\u00e9\ud83d\ude00\ud800\n\\\""}], "":{}}`, `{"a":NaN,"b":-Infinity}`,
		`{"a":"\x"}`, `{"a":01}`, `{"a":1,}`, `{"a":[1,]}`, `{"a":"cut`, `{"a":"\u12"}`, `{} {}`, `[1]`, "{\"a\":\"\t\xff\"}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if got := Quote(s); got.Text() != s || Object(`{"k":`+string(got)+`}`, nil) != nil {
			t.Fatalf("Quote(%q) does not read back", s)
		}
		err := Object(s, nil)
		trimmed := strings.Trim(s, " \t\r\n")
		if !json.Valid([]byte(s)) || !strings.HasPrefix(trimmed, "{") {
			lenient := strings.Contains(s, "NaN") || strings.Contains(s, "Infinity") || strings.ContainsFunc(s, func(r rune) bool { return r < ' ' })
			if err == nil && !lenient {
				t.Fatalf("accepted %q", s)
			}
			return
		}
		if errors.Is(err, ErrTooDeep) {
			return
		}
		var want any
		decoder := json.NewDecoder(strings.NewReader(s))
		decoder.UseNumber()
		if err := errors.Join(err, decoder.Decode(&want)); err != nil {
			t.Fatalf("%q: %v", s, err)
		}
		if got := tree(Value(trimmed)); utf8.ValidString(s) && !reflect.DeepEqual(got, want) {
			t.Fatalf("%q: got %v, want %v", s, got, want)
		}
	})
}

func TestEveryPrefixOfARecordIsCutOff(t *testing.T) {
	const record = `{"a": [1.5e3, -2, true, null, NaN], "b": {"c": "d\"\u00e9"}}`
	for n := 1; n < len(record); n++ {
		if err := Object(record[:n], nil); !errors.Is(err, ErrCutOff) {
			t.Errorf("%s: %v", record[:n], err)
		}
	}
}

func TestNestingLimit(t *testing.T) {
	nested := func(depth int) string {
		return `{"a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
	}
	if err := Object(nested(MaxDepth), nil); err != nil {
		t.Error(err)
	}
	if err := Object(nested(MaxDepth+1), nil); !errors.Is(err, ErrTooDeep) {
		t.Error(err)
	}
}
