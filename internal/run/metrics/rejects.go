package metrics

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// checkOrder has the reasons in the order that a record meets them. Any other comes after.
var checkOrder = []string{
	"malformed", "too_large", "no_abstract", "not_an_abstract", "language", "too_short", "too_long", "noise", "no_keyphrases",
	"blocked", "deleted", "merged", "superseded", "damaged_input", "duplicate_id", "contaminated", "duplicate", "near_duplicate",
}

// Reasons lists the reasons that rejected anything, in the order of the checks.
func (n Records) Reasons() []string {
	place := func(reason string) uint { return uint(slices.Index(checkOrder, reason)) } // -1 is the greatest
	reasons := slices.SortedFunc(maps.Keys(n.Rejected), func(a, b string) int {
		return cmp.Or(cmp.Compare(place(a), place(b)), cmp.Compare(a, b))
	})
	return slices.DeleteFunc(reasons, func(reason string) bool { return n.Rejected[reason] == 0 })
}

// Why spells the rejects for a message, such as "no_abstract 256, too_short 444".
func (n Records) Why() string {
	var counts []string
	for _, reason := range n.Reasons() {
		counts = append(counts, fmt.Sprint(reason, " ", n.Rejected[reason]))
	}
	return cmp.Or(strings.Join(counts, ", "), "none")
}
