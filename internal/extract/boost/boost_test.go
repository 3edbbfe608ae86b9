package boost

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// chance needs two features together, so no sum of single features can fit it.
func chance(row []float32) float64 {
	if row[0] > 0.5 != (row[1] > 0.3) {
		return 0.7
	}
	return 0.05
}

func draw(n int, seed uint64, chance func([]float32) float64) Set {
	random := rand.New(rand.NewPCG(seed, 0))
	s := Set{Rows: Rows{Width: 4}, Start: make([]float32, n), Weight: slices.Repeat([]float32{1}, n)}
	for i := range n {
		s.Values = append(s.Values, random.Float32(), random.Float32(), float32(random.IntN(3)), 7)
		s.Label = append(s.Label, random.Float64() < chance(s.Row(i)))
	}
	return s
}

func fit(t *testing.T, train, valid Set, workers int) Forest {
	t.Helper()
	forest, err := Train(t.Context(), train, valid, Options{Trees: 200, Seed: 1, Workers: workers})
	if err != nil {
		t.Fatal(err)
	}
	return forest
}

func TestRecoversProbabilities(t *testing.T) {
	forest, test := fit(t, draw(10_000, 1, chance), draw(2000, 2, chance), 1), draw(1000, 3, chance)
	var gap float64
	for i, odds := range forest.Predict(test.Rows) {
		gap += math.Abs(Sigmoid(float64(odds))-chance(test.Row(i))) / 1000
	}
	if gap > 0.05 {
		t.Errorf("probabilities are off by %.3f on average", gap)
	}
}

func TestStopsOnNoise(t *testing.T) {
	coin := func([]float32) float64 { return 0.5 }
	if n := len(fit(t, draw(2000, 1, coin), draw(2000, 2, coin), 1)); n > 20 {
		t.Errorf("kept %d trees of pure noise", n)
	}
}

func TestWorkersDoNotChangeTheForest(t *testing.T) {
	train, valid := draw(1000, 1, chance), draw(300, 2, chance)
	if one := fit(t, train, valid, 1); len(one) == 0 || !slices.Equal(one, fit(t, train, valid, 3)) {
		t.Error("the forests are empty or differ")
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Train(ctx, draw(100, 1, chance), draw(100, 2, chance), Options{Trees: 10}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
