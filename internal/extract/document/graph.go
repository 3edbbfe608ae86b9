package document

import "math"

// Edge is a weighted link from one node of a graph to another.
type Edge struct {
	From, To int
	Weight   float64
}

// PageRank returns each node's share of a random walk that follows edges 85
// times in 100, and otherwise restarts at a node drawn in proportion to restart.
func PageRank(edges []Edge, restart []float64) []float64 {
	const damping, tolerance, maxRounds = 0.85, 1e-4, 100
	out := make([]float64, len(restart))
	for _, e := range edges {
		out[e.From] += e.Weight
	}
	var total float64
	for _, r := range restart {
		total += r
	}
	rank, next := make([]float64, len(restart)), make([]float64, len(restart))
	for i, r := range restart {
		rank[i] = r / total
	}
	flow := make([]float64, len(restart))
	for range maxRounds {
		restarting := 1.0
		for i, weight := range out {
			if weight > 0 {
				flow[i] = damping * rank[i] / weight
				restarting -= damping * rank[i]
			}
		}
		for i, r := range restart {
			next[i] = restarting * r / total
		}
		for _, e := range edges {
			next[e.To] += flow[e.From] * e.Weight
		}
		var change float64
		for i := range rank {
			change += math.Abs(next[i] - rank[i])
		}
		if rank, next = next, rank; change < tolerance {
			break
		}
	}
	return rank
}

// WordGraph describes a graph whose nodes are stems.
type WordGraph struct {
	Node       func(*Token) bool // which tokens take part
	Window     int               // tokens fewer than this far apart are linked
	Weighted   bool              // whether a repeated link counts again
	ByPosition bool              // whether the walk restarts more often at early words
}

// Centrality returns, for each token, the PageRank of its stem in g, or 0.
func (d *Document) Centrality(g WordGraph) []float64 {
	nodes := make(map[Key]int, len(d.Tokens)/2)
	nodeOf := make([]int, len(d.Tokens))
	linked := make(map[Edge]bool)
	edges := make([]Edge, 0, len(d.Tokens)*g.Window/2)
	var restart []float64
	for i := range d.Tokens {
		if nodeOf[i] = -1; !g.Node(&d.Tokens[i]) {
			continue
		}
		node, seen := nodes[d.Tokens[i].Stem]
		if !seen {
			node, nodes[d.Tokens[i].Stem] = len(restart), len(restart)
			restart = append(restart, 0)
		}
		if g.ByPosition {
			restart[node] += 1 / float64(i+1)
		} else {
			restart[node] = 1
		}
		nodeOf[i] = node
		for _, other := range nodeOf[max(0, i-g.Window+1):i] {
			there, back := Edge{node, other, 1}, Edge{other, node, 1}
			if other < 0 || other == node || linked[there] {
				continue
			}
			if !g.Weighted {
				linked[there], linked[back] = true, true
			}
			edges = append(edges, there, back)
		}
	}
	rank := PageRank(edges, restart)
	centrality := make([]float64, len(d.Tokens))
	for i, node := range nodeOf {
		if node >= 0 {
			centrality[i] = rank[node]
		}
	}
	return centrality
}
