// Package boost trains and evaluates gradient-boosted trees for a yes-or-no label.
package boost

import "math"

// Depth is the number of splits on every path through a tree.
const Depth = 6

// Leaves is the number of leaves of a tree.
const Leaves = 1 << Depth

// Tree is a full binary tree in heap order: node 1 is the root, and node n
// leads to 2n, or to 2n+1 when its feature is above its threshold. One shape
// for all trees lets them be walked without a branch to mispredict.
type Tree struct {
	Feature   [Leaves]uint8
	Threshold [Leaves]float32
	Leaf      [Leaves]float32
}

// Forest sums its trees to the log-odds of yes.
type Forest []Tree

// Rows is a table of features, row after row.
type Rows struct {
	Width  int
	Values []float32
}

// Len returns the number of rows.
func (r Rows) Len() int { return len(r.Values) / r.Width }

// Row returns row i.
func (r Rows) Row(i int) []float32 { return r.Values[i*r.Width : (i+1)*r.Width] }

// Predict returns the log-odds of each row.
func (f Forest) Predict(rows Rows) []float32 {
	sums := make([]float32, rows.Len())
	for t := range f {
		f[t].addTo(sums, rows)
	}
	return sums
}

// addTo moves a block of rows down a level at a time. Their steps do not wait
// on one another, so the processor overlaps them.
func (t *Tree) addTo(sums []float32, rows Rows) {
	var block [64]uint8
	for from := 0; from < len(sums); from += len(block) {
		nodes := block[:min(len(block), len(sums)-from)]
		values := rows.Values[from*rows.Width:]
		for i := range nodes {
			nodes[i] = 1
		}
		for range Depth {
			for i, n := range nodes {
				var right uint8
				if values[i*rows.Width+int(t.Feature[n%Leaves])] > t.Threshold[n%Leaves] {
					right = 1
				}
				nodes[i] = 2*n + right
			}
		}
		for i, n := range nodes {
			sums[from+i] += t.Leaf[n%Leaves]
		}
	}
}

// Valid reports whether a forest that was read from a file can be used on rows of that width.
func (f Forest) Valid(width int) bool {
	for t := range f {
		for i := range Leaves {
			if int(f[t].Feature[i]) >= width || !(math.Abs(float64(f[t].Leaf[i])) < 1e6) || math.IsNaN(float64(f[t].Threshold[i])) {
				return false
			}
		}
	}
	return true
}

// Sigmoid turns log-odds into a probability.
func Sigmoid(logOdds float64) float64 { return 1 / (1 + math.Exp(-logOdds)) }
