package main

import "testing"

func TestTheHeapKeepsToOneSizeUnlessMoreIsLive(t *testing.T) {
	for live, want := range map[int64]int64{0: 200, 100: 200, 400: 700, 900: 1000} {
		if got := (room{usual: 200, most: 1000}).limit(live); got != want {
			t.Errorf("with %d bytes live the limit is %d, want %d", live, got, want)
		}
	}
}
