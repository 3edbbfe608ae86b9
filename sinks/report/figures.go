package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/dustin/go-humanize"
)

func percent(part, whole float64) string {
	switch share := 100 * part / whole; {
	case part == 0 || whole == 0:
		return "0%"
	case share < 0.05:
		return "<0.1%"
	case share < 100 && share >= 99.95:
		return ">99.9%"
	default:
		return fmt.Sprintf("%.1f%%", share)
	}
}

// countAndShare is the figure beside a bar.
func countAndShare(n, whole int64) string {
	return humanize.Comma(n) + " · " + percent(float64(n), float64(whole))
}

// estimate writes a count that a sample gives with no more digits than it deserves.
func estimate(n float64, exact bool) string {
	if exact {
		return humanize.Comma(int64(math.Round(n)))
	}
	unit := math.Pow(10, max(0, math.Floor(math.Log10(n))-1))
	return "≈ " + humanize.Comma(int64(math.Round(n/unit)*unit))
}

// compact shortens a figure too long for a tile.
func compact(n int64) string {
	switch {
	case n >= 1e10:
		return fmt.Sprintf("%.1f billion", float64(n)/1e9)
	case n >= 1e8:
		return fmt.Sprintf("%.1f million", float64(n)/1e6)
	}
	return humanize.Comma(n)
}

func duration(seconds float64) string {
	switch whole := int64(math.Round(seconds)); {
	case seconds < 10:
		return fmt.Sprintf("%.2f s", seconds)
	case whole < 120:
		return fmt.Sprintf("%.1f s", seconds)
	case whole < 3600:
		return fmt.Sprintf("%d min %d s", whole/60, whole%60)
	default:
		return fmt.Sprintf("%d h %d min", whole/3600, whole%3600/60)
	}
}

// ranked returns the keys with the greatest values, greatest first, and equals in their own order.
func ranked[N int64 | float64](values map[string]N, most int) []string {
	keys := slices.SortedFunc(maps.Keys(values), func(a, b string) int {
		if values[a] != values[b] {
			return cmp.Compare(values[b], values[a])
		}
		return cmp.Compare(a, b)
	})
	return keys[:min(most, len(keys))]
}

// shorten cuts a text to some code points.
func shorten(text string, most int) string {
	for i := range text {
		if most--; most < 0 {
			return text[:i] + "…"
		}
	}
	return text
}
