package text

import (
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// checkShortCuts compares the quick ways through Repair and Fold with the long ones.
func checkShortCuts(t *testing.T, s string) {
	t.Helper()
	if got, want := repairOnce(s, charactersIntact, nil), repairOnce(s, func(string) bool { return false }, nil); got != want {
		t.Fatalf("%+q is repaired to %+q, want %+q", s, got, want)
	}
	byBytes := folder{src: s, origins: []int{}}
	if got, want := (&folder{src: s}).run(), byBytes.run(); got != want {
		t.Fatalf("%+q is folded to %+q, want %+q", s, got, want)
	}
}

func TestInertCharactersNeedNoRepair(t *testing.T) {
	for r := rune(utf8.RuneSelf); r < 0x20000; r++ {
		if !isInert(r) {
			continue
		}
		c := string(r)
		s := "ab" + c + "cd é" + c + " ᄀ" + c + "가" + c + "カ" + c
		if r < 0x4000 || r > 0xf000 && r < 0x10000 {
			s += strings.Repeat(c, 32)
		}
		if !norm.NFC.IsNormalString(s) || mendCharacters(s) != s {
			t.Errorf("%U is not inert", r)
		}
	}
}

func TestForeignTextIsRepairedWithoutAllocating(t *testing.T) {
	for _, s := range []string{"L’étude a été créée à Besançon – 5 µg", "本文研究了网络（ＴＣＰ）。", "Исследование сетей", "Zażółć gęślą jaźń", "한국어 カード"} {
		if !charactersIntact(s) {
			t.Errorf("%q takes the long way", s)
		}
		if n := testing.AllocsPerRun(10, func() { Repair(s) }); n > 0 {
			t.Errorf("%v allocations for %q", n, s)
		}
	}
}
