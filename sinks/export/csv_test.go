package export

import (
	"strings"
	"testing"
	"unicode/utf16"
)

func TestNoCellIsAFormula(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+SUM(A1)": "'+SUM(A1)", "-2": "'-2", "@A1": "'@A1", "  =1": "'  =1", "＝1": "'＝1", "\tx": "'\tx",
		"a;=1": "a;'=1", "a\n\"=1": "a\n'\"=1", "x-ray; C++ = fun": "x-ray; C++ = fun", "": "",
	} {
		if got := inert(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
	if n := len(utf16.Encode([]rune(inert(strings.Repeat("𝛼", 20_000))))); n != cellUnits {
		t.Errorf("a long cell has %d units", n)
	}
}
