package boost

import "math"

// Linear is a logistic regression: a weight for each feature, and then a constant.
type Linear []float32

// AddTo adds each row's log-odds to its sum.
func (l Linear) AddTo(sums []float32, rows Rows) {
	for i := range sums {
		sum := l[rows.Width]
		for f, v := range rows.Row(i) {
			sum += l[f] * v
		}
		sums[i] += sum
	}
}

// FitLinear finds, by Newton's method, the correction to s.Start that has the
// least log loss. ridge pulls each weight to zero, so with few rows Start stands.
func FitLinear(s Set, ridge float64) Linear {
	const rounds, tolerance = 30, 1e-4
	n := s.Width + 1
	l := make(Linear, n)
	cost := func(l Linear) (float64, []float32) {
		odds := append([]float32(nil), s.Start...)
		l.AddTo(odds, s.Rows)
		cost := s.loss(odds)
		for _, w := range l {
			cost += ridge / 2 * float64(w) * float64(w)
		}
		return cost, odds
	}
	least, odds := cost(l)
	for range rounds {
		step, before := solve(s.derivatives(l, odds, ridge)), least
		// A whole step overshoots where the start is far off.
		for share := 1.0; share > 1e-9 && least == before; share /= 2 {
			next := make(Linear, n)
			for f := range next {
				next[f] = l[f] + float32(share*step[f])
			}
			if c, o := cost(next); c < least {
				l, least, odds = next, c, o
			}
		}
		if before-least <= tolerance*least {
			break
		}
	}
	return l
}

// derivatives returns the lower triangle of the cost's curvature, and its downward slope.
func (s Set) derivatives(l Linear, odds []float32, ridge float64) (curvature [][]float64, slope []float64) {
	curvature, slope = make([][]float64, len(l)), make([]float64, len(l))
	for f := range l {
		curvature[f] = make([]float64, f+1)
		curvature[f][f], slope[f] = ridge, -ridge*float64(l[f])
	}
	x := make([]float64, len(l))
	x[s.Width] = 1
	for i := range odds {
		for f, v := range s.Row(i) {
			x[f] = float64(v)
		}
		p, weight := Sigmoid(float64(odds[i])), float64(s.Weight[i])
		residual := -p
		if s.Label[i] {
			residual++
		}
		for f, v := range x {
			if v == 0 {
				continue
			}
			slope[f] += weight * residual * v
			row, scale := curvature[f], weight*p*(1-p)*v
			for g, u := range x[:len(row)] {
				row[g] += scale * u
			}
		}
	}
	return curvature, slope
}

// solve returns x with ax = b, for the lower triangle of a positive definite a (Cholesky's method). It spoils both.
func solve(a [][]float64, b []float64) []float64 {
	for i := range a {
		for j := range a[i] {
			for k := range j {
				a[i][j] -= a[i][k] * a[j][k]
			}
			if j < i {
				a[i][j] /= a[j][j]
				b[i] -= a[i][j] * b[j]
			}
		}
		a[i][i] = math.Sqrt(a[i][i])
		b[i] /= a[i][i]
	}
	for i := len(b) - 1; i >= 0; i-- {
		for j := i + 1; j < len(b); j++ {
			b[i] -= a[j][i] * b[j]
		}
		b[i] /= a[i][i]
	}
	return b
}

// Add appends a row to s.
func (s *Set) Add(row []float32, label bool, weight, start float32) {
	s.Width, s.Values = len(row), append(s.Values, row...)
	s.Label, s.Weight, s.Start = append(s.Label, label), append(s.Weight, weight), append(s.Start, start)
}

// Logit turns a probability into log-odds, which stay finite at 0 and 1.
func Logit(p float64) float64 {
	p = min(max(p, 1e-9), 1-1e-9)
	return math.Log(p / (1 - p))
}
