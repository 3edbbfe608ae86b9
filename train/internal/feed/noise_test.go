package feed

import (
	"math"
	"slices"
	"testing"
)

const mask, random = -1, -2

func testNoiser(n Noise) *noiser { return newNoiser(n, &Marks{Mask: mask, ordinary: []int32{random}}) }

func counting(n int) (text []int32) {
	for i := range int32(n) {
		text = append(text, i)
	}
	return text
}

func near(t *testing.T, what string, got, want, margin float64) {
	t.Helper()
	if math.Abs(got-want) > margin {
		t.Errorf("%s is %.4f, want %.4f within %g", what, got, want, margin)
	}
}

// The spans are read back from the noised text alone, by the numbers that are missing.
func TestInfillingHasItsStatedRates(t *testing.T) {
	const length, rows = 510, 4000
	n, text := testNoiser(PaperNoise(Infill)), counting(length)
	lengths, hiddenAt := map[int32]float64{}, make([]float64, length)
	var spans, randoms, hidden float64
	for row := range uint64(rows) {
		n.source.Seed(1, row)
		noised, next := append(n.infill(nil, text), length), int32(0)
		for i, id := range noised {
			if id >= 0 {
				if id != next {
					t.Fatalf("token %d went missing without a mask", next)
				}
				next++
				continue
			}
			if noised[i+1] < 0 {
				t.Fatal("two spans touch")
			}
			lengths[noised[i+1]-next]++
			for ; next < noised[i+1]; next++ {
				hiddenAt[next]++
				hidden++
			}
			if spans++; id == random {
				randoms++
			}
		}
	}
	near(t, "the share hidden", hidden/rows/length, 0.3, 0.001)
	near(t, "the share of random tokens", randoms/spans, 0.1, 0.003)
	near(t, "the mean span", hidden/spans, 3.5, 0.05)
	for k := range 10 {
		near(t, "the share of spans of a length", lengths[int32(k)]/spans, math.Exp(-3.5)*math.Pow(3.5, float64(k))/math.Gamma(float64(k+1)), 0.005)
	}
	for _, at := range []int{20, 255, 490} {
		near(t, "the chance that a token is hidden", hiddenAt[at]/rows, 0.3, 0.025)
	}
}

func TestInfillingHoldsAtAnySizeAndRate(t *testing.T) {
	for seed := range uint64(3000) {
		noise := Noise{MaskRatio: float64(seed%10) / 10, SpanMean: float64(1 + seed%7)}
		n, text := testNoiser(noise), counting(int(seed%23))
		n.source.Seed(2, seed)
		kept := slices.DeleteFunc(n.infill(nil, text), func(id int32) bool { return id == mask })
		if hidden := float64(len(text) - len(kept)); math.Abs(hidden-noise.MaskRatio*float64(len(text))) >= 1 || !slices.IsSorted(kept) {
			t.Fatalf("%+v left %v of %d tokens", noise, kept, len(text))
		}
	}
}

func TestShadowHasItsStatedRates(t *testing.T) {
	const length = 100_000
	counts := map[int32]float64{}
	for i, id := range testNoiser(PaperNoise(Masked)).shadow(nil, counting(length)) {
		if id == int32(i) {
			id = 0
		}
		counts[id]++
	}
	near(t, "the share masked", counts[mask]/length, 0.8, 0.005)
	near(t, "the share replaced", counts[random]/length, 0.1, 0.005)
	near(t, "the share left", counts[0]/length, 0.1, 0.005)
}
