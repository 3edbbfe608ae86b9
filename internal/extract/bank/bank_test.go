package bank

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
	"testing"

	"paperpipe/internal/extract/boost"
	"paperpipe/internal/extract/document"
	"paperpipe/internal/extract/extracttest"
	"paperpipe/paper"
)

func build(t testing.TB, papers []paper.Paper) *Bank {
	t.Helper()
	var list []*paper.Paper
	for i := range papers {
		list = append(list, &papers[i])
	}
	b, err := Build(t.Context(), list, Options{Workers: 2})
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func encode(t testing.TB, b *Bank) []byte {
	t.Helper()
	file, err := b.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestAStoredBankNamesTheSubject(t *testing.T) {
	b, err := Decode(encode(t, build(t, extracttest.Topical(300, 1))))
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range extracttest.Topical(50, 2) {
		best := slices.MaxFunc(b.Advise(document.New(&p)).Absent, func(x, y Suggestion) int { return cmp.Compare(x.LogOdds, y.LogOdds) })
		if want := strings.Replace(p.Gold[1], "Gothic", "gothic", 1); best.Text != want || boost.Sigmoid(float64(best.LogOdds)) < 0.5 {
			t.Errorf("%+v, want %s", best, want)
		}
	}
}

// If a paper's own labels reached its features, the judges would learn to read them.
func TestAHiddenPaperDoesNotVouchForItself(t *testing.T) {
	papers := extracttest.Topical(60, 1)
	papers[0].Gold = append(papers[0].Gold, "unheard subject", "shared subject")
	papers[0].Abstract += " The subject is unheard."
	papers[1].Gold = append(papers[1].Gold, "shared subject", papers[0].Gold[1])
	b := build(t, papers)
	number := func(text string) int32 { return int32(slices.Index(b.texts, text)) }
	for hidden, others := range map[int32]float32{nobody: 2, 0: 1} {
		s := newSearch(b)
		s.run(document.New(&papers[0]), hidden)
		sees := []bool{
			slices.Contains(s.absent, number("unheard subject")), slices.Contains(s.present, number(papers[0].Gold[0])),
			slices.Contains(s.nearest, 0), s.wordVotes[document.Words("unheard")[0].Stem] > 0,
		}
		if listed, _, _ := s.counts(number("shared subject")); listed != others || slices.Contains(sees, hidden != nobody) {
			t.Errorf("hiding %d: listed by %v, and sees %v", hidden, listed, sees)
		}
	}
}

func TestSpelling(t *testing.T) {
	b := build(t, []paper.Paper{
		{Abstract: "We fit a Markov model to hidden data.", Gold: []string{"Hidden Markov Models (HMM)", "MACHINE LEARNING", "VLSI", "$O(n)$", "2010", "a, b"}},
		{Abstract: "peers .", Tokenised: true, Gold: []string{"peer to peer", "one two three four five six seven"}},
		{Abstract: "Peers.", Gold: []string{"peer-to-peer", "Peer-to-Peer", " iPhone\napps. "}},
	})
	if want := []string{"hidden Markov models", "machine learning", "VLSI", "peer-to-peer", "iPhone apps"}; !slices.Equal(b.texts, want) {
		t.Errorf("got %q, want %q", b.texts, want)
	}
}

func TestDamageIsRefused(t *testing.T) {
	file := encode(t, build(t, extracttest.Topical(10, 1)))
	flipped, newer := bytes.Clone(file), bytes.Clone(file)
	flipped[len(file)/2]++
	newer[len(magic)]++
	for _, bad := range [][]byte{nil, file[:len(magic)+1], file[:len(file)-1], flipped} {
		if _, err := Decode(bad); !errors.Is(err, ErrDamaged) {
			t.Errorf("%d bytes: %v", len(bad), err)
		}
	}
	if _, err := Decode(newer); err == nil || !strings.Contains(err.Error(), "upgrade pipeline") {
		t.Errorf("a newer bank: %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	papers := extracttest.Topical(4, 1)
	for _, seed := range [][]paper.Paper{papers[1:], {{Title: "Nothing to keep", Gold: []string{"?"}}}} {
		file := encode(f, build(f, seed))
		f.Add(file[len(magic)+1 : len(file)-4])
	}
	f.Fuzz(func(_ *testing.T, arrays []byte) {
		if b, err := decodeArrays(arrays); err == nil {
			b.Advise(document.New(&papers[0]))
		}
	})
}
