package decompress

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOpenText(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, "Café\n")
	_ = w.Close()
	for _, c := range []struct{ data, want, fault string }{
		{"\ufeffCafé\r\nx", "Café\nx\n", ""},
		{"\xfe\xff\x00\xe9\x00\n", "é\n", ""},
		{packed.String(), "Café\n", ""},
		{packed.String()[:packed.Len()-3], "Café\n", "cut off"},
		{"one\nCaf\xe9\nthree\n", "one\n", "line 2 is not UTF-8"},
		{"i\x00d\x00", "", "line 1 is not UTF-8"},
	} {
		path := filepath.Join(t.TempDir(), "list")
		if err := os.WriteFile(path, []byte(c.data), 0o666); err != nil {
			t.Fatal(err)
		}
		f, err := OpenText(path)
		if err != nil {
			t.Fatal(err)
		}
		got, err := io.ReadAll(f)
		if string(got) != c.want || (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
			t.Errorf("%q gave %q, %v", c.data, got, err)
		}
		f.Close()
	}
}

func TestXMLDeclarationOutranksTheOption(t *testing.T) {
	cyrillic, _ := ParseEncoding("windows-1251")
	for data, want := range map[string]string{
		`<?xml version="1.0" encoding="ISO-8859-1"?>` + "\xe9": "é",
		`<?xml version="1.0" encoding='UTF-8'?>é`:              "é",
		`<?xml version="1.0"?>` + "\xe9":                       "й",
	} {
		got, err := io.ReadAll(cyrillic.Text(bufio.NewReader(strings.NewReader(data))))
		if err != nil || !strings.HasSuffix(string(got), "?>"+want) {
			t.Errorf("%q gave %q, %v", data, got, err)
		}
	}
}
