package window

import (
	"math/rand/v2"
	"testing"
)

func TestWindowsAnswerForEachWordOnce(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		room, starts := 1+rng.IntN(40), []int{0}
		for range 1 + rng.IntN(150) {
			starts = append(starts, starts[len(starts)-1]+rng.IntN(1+rng.IntN(1+rng.IntN(room+1))))
		}
		next, read := 0, 0
		for _, w := range plan(starts, room) {
			tokens := starts[w.end] - starts[w.start]
			if w.first != next || w.start > w.first || w.first > w.last || w.last > w.end || tokens > room {
				t.Fatalf("room %d, starts %v: window %+v after word %d", room, starts, w, next)
			}
			next, read = w.last, read+tokens
		}
		if words := len(starts) - 1; next != words || read > 2*starts[words] {
			t.Fatalf("room %d, starts %v: %d words covered by reading %d tokens", room, starts, next, read)
		}
	}
}
