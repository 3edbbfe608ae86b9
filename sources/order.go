package sources

import (
	"cmp"
	"strings"
)

// compareNames orders files as they are likely to have arrived: folder by folder,
// with numbers by their value, so that night-9 comes before night-10.
func compareNames(a, b string) int {
	for x, y := a, b; x != "" && y != ""; {
		var stepX, stepY string
		stepX, x, _ = strings.Cut(x, "/")
		stepY, y, _ = strings.Cut(y, "/")
		if stepX != stepY {
			return cmp.Or(changeRank(stepX)-changeRank(stepY), compareNaturally(stepX, stepY), strings.Compare(stepX, stepY))
		}
	}
	return strings.Compare(a, b)
}

// changeRank puts a provider's updates after the release beside them, and its deletions last.
func changeRank(step string) int {
	stem, _, _ := strings.Cut(step, ".")
	switch stem {
	case "diff", "diffs", "update", "updates", "update_files", "updatefiles":
		return 1
	case "delete", "deletes", "delete_files", "deletions", "deleted_ids", "merged_ids":
		return 2
	}
	return 0
}

func compareNaturally(a, b string) int {
	const digits = "0123456789"
	for a != "" && b != "" {
		restA, restB := strings.TrimLeft(a, digits), strings.TrimLeft(b, digits)
		order := cmp.Compare(a[0], b[0])
		if len(restA) < len(a) && len(restB) < len(b) {
			x, y := strings.TrimLeft(a[:len(a)-len(restA)], "0"), strings.TrimLeft(b[:len(b)-len(restB)], "0")
			order = cmp.Or(len(x)-len(y), strings.Compare(x, y))
		} else {
			restA, restB = a[1:], b[1:]
		}
		if order != 0 {
			return order
		}
		a, b = restA, restB
	}
	return len(a) - len(b)
}
