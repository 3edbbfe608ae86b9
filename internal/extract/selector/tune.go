package selector

import (
	"context"
	"math"
	"slices"

	"paperpipe/internal/extract/boost"
	"paperpipe/internal/extract/document"
	"paperpipe/internal/extract/ranker"
	"paperpipe/internal/score"
	"paperpipe/paper"
)

const (
	folds = 5
	ridge = 5
)

// Summary reports on the validation papers. Each was scored with weights fitted to others.
type Summary struct {
	ValidationPapers int     `json:"validation_papers"`
	Ranker           Quality `json:"ranker_alone"`
	Bank             Quality `json:"with_bank"`
	// Model is nil without a neural model.
	Model *Quality `json:"with_bank_and_model,omitempty"`
}

// Quality has F1 from 0 to 1, by the paper's protocol. F1@M is at the default cut-off.
type Quality struct {
	PresentAt5 float64 `json:"present_f1_at_5"`
	PresentAtM float64 `json:"present_f1_at_m"`
	AbsentAt5  float64 `json:"absent_f1_at_5"`
	AbsentAtM  float64 `json:"absent_f1_at_m"`
	// CalibrationError is the mean gap between score and share of hits, over ten bands of score.
	CalibrationError float64 `json:"calibration_error"`
}

// Part is the quality of one source together with those before it.
type Part struct {
	Name string
	Quality
}

// Parts shows what each source adds.
func (s Summary) Parts() []Part {
	parts := []Part{{"the ranker alone", s.Ranker}, {"the ranker and the bank", s.Bank}}
	if s.Model != nil {
		parts = append(parts, Part{"the ranker, the bank and the model", *s.Model})
	}
	return parts
}

// Final is the quality of all the sources together.
func (s Summary) Final() Quality { return s.Parts()[len(s.Parts())-1].Quality }

// Tune sets s.Tuning from papers that none of the sources has learned from. outputs is nil, or has one for each paper.
func (s *Selector) Tune(ctx context.Context, papers []*paper.Paper, outputs []Neural) (Summary, error) {
	plain, advised, alone := make([]*sheet, len(papers)), make([]*sheet, len(outputs)), make([]outcome, len(papers))
	for i, p := range papers {
		if ctx.Err() != nil {
			return Summary{}, context.Cause(ctx)
		}
		r := s.read(p)
		plain[i], alone[i] = r.gather(Neural{}), outcome{paper: p, present: r.rankerAlone()}
		if outputs != nil {
			advised[i] = r.gather(outputs[i])
		}
		r.ranked, r.advice.Present, r.advice.WordVotes = nil, nil, nil // thousands of readings are held at once
	}
	summary := Summary{ValidationPapers: len(papers), Ranker: assess(alone, Tuning{Present: Rule{MinScore: s.Ranker.MinScore()}})}
	if s.Tuning, summary.Bank = crossValidate(plain); outputs != nil {
		summary.Model = new(Quality)
		s.Tuning, *summary.Model = crossValidate(advised)
	}
	return summary, context.Cause(ctx)
}

// RankerF1 returns a ranker's present F1@5 on some papers.
func RankerF1(m *ranker.Model, papers []*paper.Paper) float64 {
	outcomes := make([]outcome, len(papers))
	for i, p := range papers {
		d := document.New(p)
		outcomes[i] = outcome{paper: p, present: (&reading{doc: d, ranked: m.Rank(d)}).rankerAlone()}
	}
	return measure(outcomes, Tuning{})["present"]["@5"].F1
}

func (r *reading) rankerAlone() (choices []choice) {
	for _, p := range r.doc.Distinct(r.ranked, TopPresent) {
		choices = append(choices, choice{p.Key, r.doc.Text(r.doc.Best(&p)), p.Score})
	}
	return choices
}

// outcome is what a user would be offered for a validation paper.
type outcome struct {
	paper           *paper.Paper
	present, absent []choice
}

func crossValidate(sheets []*sheet) (Tuning, Quality) {
	outcomes := make([]outcome, len(sheets))
	for fold := range folds {
		t := fit(sheets, fold)
		for i := fold; i < len(sheets); i += folds {
			outcomes[i].paper = sheets[i].paper
			outcomes[i].present, outcomes[i].absent = sheets[i].choose(t)
		}
	}
	t := fit(sheets, -1)
	var cuts [16]Tuning
	var present, absent [len(cuts)]float64
	for i := range cuts { // the strictest first
		cuts[i] = Tuning{Rule{MinScore: float64(40-2*i) / 100}, Rule{MinScore: float64(18-i) / 100}}
		scores := measure(outcomes, cuts[i])
		present[i], absent[i] = scores["present"]["@M"].F1, scores["absent"]["@M"].F1
	}
	// F1 hardly moves over a wide range of cut-offs, and a reader is better off with fewer long shots.
	nearBest := func(f1 []float64, share float64) int {
		return slices.IndexFunc(f1, func(f float64) bool { return f >= share*slices.Max(f1) })
	}
	t.Present.MinScore, t.Absent.MinScore = cuts[nearBest(present[:], 0.995)].Present.MinScore, cuts[nearBest(absent[:], 0.95)].Absent.MinScore
	return t, assess(outcomes, t)
}

// fit weighs the features on the sheets outside one fold.
func fit(sheets []*sheet, fold int) Tuning {
	present, absent := boost.Set{Rows: boost.Rows{Width: features}}, boost.Set{Rows: boost.Rows{Width: features}}
	for i, s := range sheets {
		if i%folds == fold {
			continue
		}
		gold := goldKeys(s.paper)
		for set, g := range map[*boost.Set]*group{&present: &s.present, &absent: &s.absent} {
			for j, c := range g.candidates {
				set.Add(g.rows.Row(j), gold[c.key], 1, g.start[j])
			}
		}
	}
	return Tuning{Rule{Weights: boost.FitLinear(present, ridge)}, Rule{Weights: boost.FitLinear(absent, ridge)}}
}

func goldKeys(p *paper.Paper) map[document.Key]bool {
	keys := make(map[document.Key]bool, len(p.Gold))
	for _, gold := range p.Gold {
		keys[document.KeyOfWords(document.Words(gold))] = true
	}
	return keys
}

// measure scores what t's cut-off keeps.
func measure(outcomes []outcome, t Tuning) score.Scores {
	var totals score.Totals
	for _, o := range outcomes {
		var kept []string
		for i, c := range o.present[:min(len(o.present), TopPresent)] {
			if c.score >= t.Present.MinScore || i < ranker.KeepAtLeast {
				kept = append(kept, c.text)
			}
		}
		for _, c := range o.absent[:min(len(o.absent), TopAbsent)] {
			if c.score >= t.Absent.MinScore {
				kept = append(kept, c.text)
			}
		}
		totals.Add(score.Score(score.Paper, o.paper, kept))
	}
	return totals.Scores()
}

func assess(outcomes []outcome, t Tuning) Quality {
	var gaps [10]float64
	var gap, offered float64
	for _, o := range outcomes {
		gold := goldKeys(o.paper)
		for _, choices := range [...][]choice{o.present[:min(len(o.present), TopPresent)], o.absent[:min(len(o.absent), TopAbsent)]} {
			for _, c := range choices {
				gaps[min(int(c.score*10), 9)] += c.score - float64(flag(gold[c.key]))
				offered++
			}
		}
	}
	for _, g := range gaps {
		gap += math.Abs(g)
	}
	all, cut := measure(outcomes, Tuning{}), measure(outcomes, t)
	return Quality{all["present"]["@5"].F1, cut["present"]["@M"].F1, all["absent"]["@5"].F1, cut["absent"]["@M"].F1, gap / max(offered, 1)}
}
