package ranker

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"paperpipe/internal/extract/document"
	"paperpipe/internal/extract/extracttest"
)

func TestFile(t *testing.T) {
	file := encoded(t, extracttest.Invented(150, 1), Options{})
	m, err := Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	if again, err := m.Encode(); err != nil || !bytes.Equal(again, file) {
		t.Errorf("a decoded ranker encodes differently (%v)", err)
	}
	if body, _ := unseal(file); bytes.Contains(body, []byte("laborator")) || m.PapersWith(document.KeyOf("laboratori")) != 150 {
		t.Error("the file should count a word without holding it")
	}

	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		at := len(magic) + 1 + random.IntN(len(file)-len(magic)-1)
		changed := bytes.Clone(file)
		changed[at] ^= 0xFF
		for _, bad := range [][]byte{file[:at], changed} {
			if _, err := Decode(bad); !errors.Is(err, ErrDamaged) {
				t.Errorf("damage at byte %d: %v", at, err)
			}
		}
	}
	file[len(magic)]++
	if _, err := Decode(file); err == nil || !strings.Contains(err.Error(), "upgrade pipeline") {
		t.Errorf("a newer format: %v", err)
	}
}

// FuzzDecode tries its bytes as a file, and also as a patch to a real file's
// body, since a mutated file would seldom get past the checksum.
func FuzzDecode(f *testing.F) {
	file := encoded(f, extracttest.Invented(150, 1), Options{})
	body, err := unseal(file)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(file[:200], 0)
	f.Add([]byte(magic+"\x01"), 4)
	f.Add([]byte{0xFF, 0xFF, 0xFF, 0x7F}, 12)
	f.Add([]byte{0xFF, 0xFF, 0xFF, 0x7F}, 400)
	f.Add([]byte{0xFF, 0xFF, 0xFF, 0xFF, 0x0E}, -300)
	p := extracttest.Invented(1, 2)[0]
	f.Fuzz(func(t *testing.T, patch []byte, at int) {
		if _, err := Decode(patch); err == nil && !bytes.HasPrefix(patch, []byte(magic)) {
			t.Fatal("accepted a file of another kind")
		}
		patched := bytes.Clone(body)
		copy(patched[(at%len(body)+len(body))%len(body):], patch)
		m, err := decodeBody(current, patched)
		if err != nil {
			return
		}
		for _, phrase := range m.Rank(document.New(&p)) {
			if !(phrase.Score >= 0 && phrase.Score <= 1) {
				t.Fatalf("score %v", phrase.Score)
			}
		}
	})
}
