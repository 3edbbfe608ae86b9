package memo

import (
	"strconv"
	"strings"
	"sync"
	"testing"
)

func TestWordsThatShareASlotStayApart(t *testing.T) {
	w := New(func(word string) string { return "<" + word + ">" })
	var wg sync.WaitGroup
	for worker := range 3 {
		wg.Go(func() {
			for i := range 2 * slots {
				word := strings.Repeat("x", (i+worker)%(longest+2)) + strconv.Itoa(i)[1:]
				if got := *w.Of(word); got != "<"+word+">" {
					t.Errorf("%q gives %q", word, got)
					return
				}
			}
		})
	}
	wg.Wait()
}

func TestAWordIsWorkedOutOnce(t *testing.T) {
	calls := 0
	w := New(func(string) int { calls++; return calls })
	if a, b, again := *w.Of("graph"), *w.Of(""), *w.Of("graph"); a != 1 || b != 2 || again != 1 {
		t.Errorf("got %d, %d, %d", a, b, again)
	}
}
