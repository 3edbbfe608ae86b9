package boost

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestQuickGivesTheSameSums(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	value := func() float32 { // often equal to a threshold
		if random.IntN(2) == 0 {
			return float32(random.NormFloat64())
		}
		return []float32{-2, float32(math.Copysign(0, -1)), 0, 1, 1e-40, math.MaxFloat32}[random.IntN(6)]
	}
	for range 60 {
		rows, forest := Rows{Width: []int{1, 7, 256}[random.IntN(3)]}, make(Forest, random.IntN(150))
		for range rows.Width * random.IntN(140) {
			rows.Values = append(rows.Values, value())
		}
		for i := range forest {
			for n := range Leaves {
				forest[i].Feature[n], forest[i].Threshold[n], forest[i].Leaf[n] = uint8(random.IntN(rows.Width)), value(), random.Float32()
			}
		}
		if !slices.Equal(forest.Quick(rows.Width).Predict(rows), forest.Predict(rows)) {
			t.Fatalf("%d trees differ on %d rows of %d", len(forest), rows.Len(), rows.Width)
		}
	}
}

func TestLinearRecoversItsWeights(t *testing.T) {
	s := draw(20_000, 1, func(row []float32) float64 { return Sigmoid(float64(3*row[0] - row[2] - 2)) })
	for i := range s.Start {
		s.Start[i] = 9 // far off, where plain Newton steps diverge
	}
	l := FitLinear(s, 0.1)
	for i, gap := range []float32{l[0] - 3, l[1], l[2] + 1, 7*l[3] + l[4] + 9 + 2} {
		if math.Abs(float64(gap)) > 0.2 {
			t.Errorf("term %d of %v is off by %v", i, l, gap)
		}
	}
	if l := FitLinear(Set{Rows: Rows{Width: 2}}, 1); !slices.Equal(l, Linear{0, 0, 0}) {
		t.Errorf("no rows give %v", l)
	}
}
