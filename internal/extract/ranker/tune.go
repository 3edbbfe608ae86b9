package ranker

import (
	"math"
	"slices"

	"paperpipe/internal/extract/boost"
	"paperpipe/internal/extract/document"
)

// Summary reports on a training run. Scores run from 0 to 1, and are those of
// the present keyphrases of the validation papers, which no tree was fitted to.
type Summary struct {
	Papers           int     `json:"papers"`
	ValidationPapers int     `json:"validation_papers"`
	Phrases          int     `json:"phrases_known"`
	Trees            int     `json:"trees"`
	F1At5            float64 `json:"validation_f1_at_5"`
	F1AtM            float64 `json:"validation_f1_at_m"` // at the default cut-off
	// CalibrationError is the mean gap between score and share of hits, over ten bands of score.
	CalibrationError float64 `json:"validation_calibration_error"`
	TopK             int     `json:"top_k"`
	MinScore         float64 `json:"min_score"`
}

// heldOut is a validation paper.
type heldOut struct {
	*example
	doc    *document.Document
	labels labels
	list   shortlist
}

// outcome is what a user would be offered for a validation paper.
type outcome struct {
	weight  float64
	present int // gold phrases in the text
	guesses []guess
}

type guess struct {
	score float64
	hit   bool
}

// tune calibrates the scores and chooses the default cut-off.
func (m *Model) tune(papers []heldOut) Summary {
	m.tuning = tuning{slope: 1}
	outcomes := make([]outcome, len(papers))
	for i, h := range papers {
		outcomes[i] = outcome{weight: float64(h.weight), present: h.present()}
		for _, p := range h.doc.Distinct(m.judge(h.doc, h.list), TopK) {
			outcomes[i].guesses = append(outcomes[i].guesses, guess{p.Score, h.labels[p.Key]})
		}
	}
	m.slope, m.shift = calibrate(outcomes)
	s := Summary{
		Papers: m.Papers(), ValidationPapers: len(papers), Phrases: len(m.table.entries), Trees: len(m.forest), TopK: TopK,
		F1At5: f1(outcomes, func([]guess) int { return 5 }), CalibrationError: calibrationError(outcomes),
	}
	s.MinScore, s.F1AtM = chooseCutOff(outcomes)
	m.minScore = s.MinScore
	return s
}

// chooseCutOff returns the lowest minimum score whose F1 is near the best. The optimum
// is flat, and a reader loses more by a missing subject than by one phrase too many.
func chooseCutOff(outcomes []outcome) (minScore, f float64) {
	const near = 0.996
	scores := make([]float64, 50)
	for i := range scores {
		scores[i] = f1(outcomes, func(g []guess) int { return kept(g, float64(i+1)/100) })
	}
	best := slices.Max(scores)
	i := slices.IndexFunc(scores, func(f float64) bool { return f >= near*best })
	return float64(i+1) / 100, scores[i]
}

func (h heldOut) present() int {
	found := make(map[document.Key]bool)
	for from := range h.doc.Tokens {
		var key document.Key
		for _, t := range h.doc.Tokens[from:] {
			key = key.Then(t.Stem)
			isGold, isPart := h.labels[key]
			if !isPart {
				break
			}
			if isGold {
				found[key] = true
			}
		}
	}
	return len(found)
}

func kept(guesses []guess, minScore float64) int {
	n := 0
	for n < len(guesses) && (n < KeepAtLeast || guesses[n].score >= minScore) {
		n++
	}
	return n
}

// f1 is that of the mean precision and mean recall of each paper's first cut(guesses).
func f1(outcomes []outcome, cut func([]guess) int) float64 {
	var precision, recall, weight float64
	for _, o := range outcomes {
		k := cut(o.guesses)
		for _, g := range o.guesses[:min(k, len(o.guesses))] {
			if g.hit {
				precision += o.weight / float64(k)
				recall += o.weight / float64(o.present)
			}
		}
		weight += o.weight
	}
	if precision == 0 {
		return 0
	}
	return 2 * precision * recall / (precision + recall) / weight
}

// calibrate fits a line to the log-odds of the guesses (Platt's method, by
// Newton steps held near the identity), and rescores them by it.
func calibrate(outcomes []outcome) (slope, shift float64) {
	const prior = 10
	slope = 1
	for range 20 {
		gSlope, gShift, hSlope, hBoth, hShift := prior*(1-slope), -prior*shift, float64(prior), 0.0, float64(prior)
		for _, o := range outcomes {
			for _, g := range o.guesses {
				x := boost.Logit(g.score)
				p := boost.Sigmoid(slope*x + shift)
				residual, curvature := o.weight*(float64(flag(g.hit))-p), o.weight*p*(1-p)
				gSlope, gShift = gSlope+residual*x, gShift+residual
				hSlope, hBoth, hShift = hSlope+curvature*x*x, hBoth+curvature*x, hShift+curvature
			}
		}
		const damping = 0.5
		scale := damping / (hSlope*hShift - hBoth*hBoth)
		slope = max(0.1, slope+scale*(hShift*gSlope-hBoth*gShift))
		shift += scale * (hSlope*gShift - hBoth*gSlope)
	}
	for _, o := range outcomes {
		for i := range o.guesses {
			o.guesses[i].score = boost.Sigmoid(slope*boost.Logit(o.guesses[i].score) + shift)
		}
	}
	return slope, shift
}

func calibrationError(outcomes []outcome) float64 {
	var gaps [10]float64
	var gap, weight float64
	for _, o := range outcomes {
		for _, g := range o.guesses {
			gaps[min(int(g.score*10), 9)] += o.weight * (g.score - float64(flag(g.hit)))
			weight += o.weight
		}
	}
	for _, g := range gaps {
		gap += math.Abs(g)
	}
	return gap / weight
}
