package dedup

import "slices"

// inSeries reports whether a paper is a numbered part, or speaks of an event
// such as a workshop. The next in such a series often reuses the abstract.
func inSeries(title, abstract string) bool {
	return hasNumberedPart(title) || mentionsEvent(title) || mentionsEvent(abstract)
}

func hasNumberedPart(title string) bool {
	var previous uint64
	for w := range words(title) {
		if _, number := numberIn(w, previous); number && partWords[previous] {
			return true
		}
		previous = w.hash
	}
	return false
}

func mentionsEvent(s string) bool {
	var previous uint64
	for w := range words(s) {
		if slices.Contains(eventWords, w.hash) || previous == this && vagueEventWords[w.hash] {
			return true
		}
		previous = w.hash
	}
	return false
}
