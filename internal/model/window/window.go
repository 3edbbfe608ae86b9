package window

import "sort"

// window is the words from start up to end. It answers for those from first up to last.
type window struct{ start, end, first, last int }

// plan covers words with windows of at most room tokens, each of which repeats
// about the last quarter of the one before. Word i has the tokens from
// starts[i] up to starts[i+1], at most room of them. Two windows part their
// common words in the middle, so that each word has all the context it can.
func plan(starts []int, room int) (windows []window) {
	words := len(starts) - 1
	from := func(token int) int { return sort.SearchInts(starts, token) } // the first word that starts there or later
	for start, first := 0, 0; first < words; {
		end := from(starts[start]+room+1) - 1
		w := window{start, end, first, end}
		if end < words {
			// The next window must also reach past this one.
			start = min(end, max(from(starts[end]-room/4), from(starts[end+1]-room)))
			w.last = max(start, from((starts[start]+starts[end]+1)/2))
		}
		windows, first = append(windows, w), w.last
	}
	return windows
}
