package score

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"paperpipe/paper"
)

// right returns n documents, of which those from one place to another are wholly right and the rest wrong.
func right(n, from, to int) [][]Pair {
	run := make([]Pair, n)
	for i := from; i < to; i++ {
		run[i] = Pair{1, 1}
	}
	return [][]Pair{run}
}

func TestBootstrapTakesTheF1OfMeans(t *testing.T) {
	lopsided := []Pair{{1, 0.2}, {0.2, 1}} // each has an F1 of a third
	if b := NewBootstrap([][]Pair{lopsided}, 1); math.Abs(b.F1-0.6) > 1e-12 {
		t.Errorf("F1 is %v", b.F1)
	}
	if b := NewBootstrap([][]Pair{lopsided, {{1, 0}, {1, 0}}}, 1); math.Abs(b.F1-0.3) > 1e-12 {
		t.Errorf("the mean of two runs is %v", b.F1)
	}
}

func TestBootstrapAgreesWithTheBinomial(t *testing.T) {
	// 120 of 400 right: 0.3, give or take 1.96 times the root of 0.3 * 0.7 / 400.
	a := NewBootstrap(right(400, 0, 120), 1)
	if low, high := a.Interval(); math.Abs(low-0.255) > 0.006 || math.Abs(high-0.345) > 0.006 {
		t.Errorf("the interval is %v to %v", low, high)
	}
	// a alone has 60 right and b alone 40. The difference of 20 has a deviation of the root of 99,
	// so z is 19.5 / 9.95 with the correction for whole numbers, and p is 0.050.
	d := a.Minus(NewBootstrap(right(400, 60, 160), 1))
	if math.Abs(d.F1-0.05) > 1e-12 || math.Abs(d.P()-0.050) > 0.015 {
		t.Errorf("a difference of %v has p = %v", d.F1, d.P())
	}
	// The same difference, all of it one way, is plain to a paired test.
	if p := a.Minus(NewBootstrap(right(400, 0, 100), 1)).P(); p != 1.0/(Resamples+1) {
		t.Errorf("p = %v", p)
	}
	same := a.Minus(NewBootstrap(right(400, 0, 120), 1))
	if low, high := same.Interval(); same.P() != 1 || low != 0 || high != 0 {
		t.Errorf("equal systems have p = %v, from %v to %v", same.P(), low, high)
	}
}

func TestBootstrapErrsAsOftenAsItSays(t *testing.T) {
	rng, alarms := rand.New(rand.NewPCG(1, 2)), 0
	const trials = 200
	for trial := range uint64(trials) {
		a, b := make([]Pair, 60), make([]Pair, 60)
		for i := range a {
			ease := rng.Float64()
			a[i], b[i] = Pair{ease * rng.Float64(), ease * rng.Float64()}, Pair{ease * rng.Float64(), ease * rng.Float64()}
		}
		if NewBootstrap([][]Pair{a}, trial).Minus(NewBootstrap([][]Pair{b}, trial)).P() < 0.05 {
			alarms++
		}
	}
	if alarms < 3 || alarms > 20 {
		t.Errorf("%d of %d pairs of equally good systems were told apart", alarms, trials)
	}
}

func TestPairsAndHitsAreThoseOfTheScores(t *testing.T) {
	gold := &paper.Paper{Title: "Graph cuts", Abstract: "We cut sensor networks.", Gold: []string{"graph cut", "radio", "sensor network"}, Labelled: true}
	predictions := []string{"Sensor Networks", "we", "radios", "sea", "ice"}
	if hits := Hits(Paper, gold, predictions); !slices.Equal(hits, []bool{true, false, true, false, false}) {
		t.Errorf("hits: %v", hits)
	}
	var totals Totals
	d := Score(Paper, gold, predictions)
	totals.Add(d)
	row := d.Row()
	for group, cutOffs := range totals.Scores() {
		for at, m := range cutOffs {
			if got := row.Pair(group, at); got != (Pair{m.Precision, m.Recall}) {
				t.Errorf("%s%s: %v, not %v", group, at, got, m)
			}
		}
	}
}
