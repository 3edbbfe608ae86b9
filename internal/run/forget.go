package run

import "paperpipe/internal/run/metrics"

// ForgetSegments leaves no text of some segments, by their index among all, in the
// folder once the run is finished. A later run scans their inputs again from there.
func (r *Run) ForgetSegments(scanned []Scanned, forget map[int]bool) {
	var cleaning metrics.Cleaning
	index := 0
	for i, in := range scanned {
		for n, s := range in.Segments {
			if forget[index] {
				(&scanner{run: r, input: r.Sources[i], segments: in.Segments[:n]}).nextTask().Forget(s.Papers, s.Keys, s.Rejects, s.Updates)
				cleaning.Merge(s.Cleaning.WithoutExamples())
			} else {
				cleaning.Merge(s.Cleaning)
			}
			index++
		}
	}
	r.Metrics.Cleaning = cleaning
}
