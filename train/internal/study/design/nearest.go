package design

import (
	"fmt"
	"strings"
)

const maxListed = 20

// unknown words the refusal of a name: with the nearest of the known ones, or else with all of them.
func unknown(what, name string, known []string) string {
	switch near := nearest(name, known); {
	case near != "":
		return fmt.Sprintf("unknown %s %.80q; did you mean %q?", what, name, near)
	case len(known) == 0:
		return fmt.Sprintf("unknown %s %.80q; the study has none", what, name)
	case len(known) > maxListed && strings.HasPrefix(what, "recipe"):
		return fmt.Sprintf("unknown %s %.80q; `pipeline recipes` lists them", what, name)
	case len(known) > maxListed && what == "setting":
		return fmt.Sprintf("unknown %s %.80q; `pipeline recipes NAME` lists them", what, name)
	case len(known) > maxListed:
		return fmt.Sprintf("unknown %s %.80q; it must be one of %s, and %d more", what, name, strings.Join(known[:maxListed], ", "), len(known)-maxListed)
	}
	return fmt.Sprintf("unknown %s %.80q; it must be one of %s", what, name, strings.Join(known, ", "))
}

// nearest returns the known name that the fewest edits make of name, or "" if a third of it would change.
func nearest(name string, known []string) (best string) {
	fold := func(s string) []rune { return []rune(strings.ToLower(strings.ReplaceAll(s, "_", "-"))) }
	wanted := fold(name)
	least := max(1, len(wanted)/3) + 1
	for _, candidate := range known {
		if len(wanted) > 200 {
			break
		}
		if d := edits(wanted, fold(candidate)); d < least {
			best, least = candidate, d
		}
	}
	return best
}

// edits counts insertions, deletions, replacements and swaps of neighbours.
func edits(a, b []rune) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			if d[i][j] = i + j; i == 0 || j == 0 {
				continue
			}
			replace := d[i-1][j-1]
			if a[i-1] != b[j-1] {
				replace++
			}
			d[i][j] = min(replace, d[i-1][j]+1, d[i][j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-2][j-2]+1)
			}
		}
	}
	return d[len(a)][len(b)]
}
