package ranker

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"

	"paperpipe/internal/extract/boost"
	"paperpipe/internal/extract/document"
	"paperpipe/paper"
)

// Options adjusts training. The model depends on the papers and Seed alone.
type Options struct {
	Seed    uint64
	Workers int          // 1 if not positive
	Log     *slog.Logger // may be nil
}

const (
	mostTrees    = 200
	warmUpPapers = 500
	batchPapers  = 64
)

// Train fits a ranker to the papers that have gold phrases.
func Train(ctx context.Context, papers []paper.Paper, o Options) (*Model, Summary, error) {
	if o.Log == nil {
		o.Log = slog.New(slog.DiscardHandler)
	}
	t := trainer{Options: o, learner: newLearner(), random: rand.New(rand.NewPCG(o.Seed, 1))}
	t.Workers = max(1, o.Workers)
	t.examples = chooseExamples(papers, o.Seed)
	if len(t.examples) < MinPapers {
		return nil, Summary{}, fmt.Errorf("a ranker needs at least %d different papers with gold keyphrases, and the input has %d (of %d read); "+
			"add labelled papers, or use the builtin model", MinPapers, len(t.examples), len(papers))
	}
	for _, step := range []func(context.Context) error{t.count, t.fitLinear, t.fitTrees} {
		if err := step(ctx); err != nil {
			return nil, Summary{}, err
		}
	}
	m := &Model{table: t.table, linear: t.learner.linear, forest: t.forest, quick: t.forest.Quick(current.treeFeatures())}
	summary := m.tune(t.heldOut)
	return m, summary, nil
}

type trainer struct {
	Options
	examples []example
	random   *rand.Rand

	table   *table
	learner *learner
	forest  boost.Forest

	train, valid boost.Set
	heldOut      []heldOut
}

// inBatches prepares examples in parallel and uses them in order. A place in
// the batch keeps its T from one batch to the next, so that buffers are reused.
func inBatches[T any](ctx context.Context, examples []example, workers int, prepare, use func(*example, *T)) error {
	results := make([]T, batchPapers)
	for batch := range slices.Chunk(examples, batchPapers) {
		if err := ctx.Err(); err != nil {
			return err
		}
		var wg sync.WaitGroup
		for w := range min(workers, len(batch)) {
			wg.Go(func() {
				for i := w; i < len(batch); i += workers {
					prepare(&batch[i], &results[i])
				}
			})
		}
		wg.Wait()
		for i := range batch {
			use(&batch[i], &results[i])
		}
	}
	return nil
}

func (t *trainer) count(ctx context.Context) error {
	t.Log.Info("counting phrases", "papers", len(t.examples))
	var all []mention
	err := inBatches(ctx, t.examples, t.Workers,
		func(e *example, m *[]mention) { *m = mentions(e.read()) },
		func(_ *example, m *[]mention) { all = append(all, *m...) })
	if err != nil {
		return err
	}
	t.table = newTable(all, len(t.examples))
	return nil
}

// labelledSheet is a training paper's features and answers.
type labelledSheet struct {
	sheet
	labels labels
	terms  []int // the candidates that are described
	sample []int // those that the linear model learns from
}

// describe does no more of the candidates than will be used.
func (t *trainer) describe(e *example, s *labelledSheet) {
	var d *document.Document
	d, s.labels = e.read()
	phrases := candidates(d)
	a := t.table.analyse(d, phrases, t.table.without(s.labels, mainPhrases(d, phrases)))
	s.analysis, s.terms, s.sample = a, a.terms(), s.sample[:0]
	for _, i := range s.terms {
		if uint64(document.Key(e.hash).Then(phrases[i].Key))>>32%s.oneIn(i) == 0 {
			s.sample = append(s.sample, i)
		}
	}
	if e.weight == 0 {
		s.terms = s.sample
	}
	s.fill(a, s.terms)
}

// oneIn is how many like candidate i are passed over for each that is learned from. Most are plainly no keyphrases.
func (s *labelledSheet) oneIn(i int) uint64 {
	if p := &s.phrases[i]; !s.labels[p.Key] && len(p.Spans) == 1 && p.First() >= s.TitleLen && s.known[i].keyRate() < 0.03 {
		return 4
	}
	return 1
}

// fitLinear makes one pass, ending with the papers of the trees. Each of those
// is shortlisted before the linear model learns from it, so the trees see that
// model's judgement of unseen papers, as they will when serving.
func (t *trainer) fitLinear(ctx context.Context) error {
	t.Log.Info("fitting the linear model", "phrases_known", len(t.table.entries))
	slices.Reverse(t.examples)
	// A small collection goes to the trees whole, so its first shortlists need
	// a start. The numeric weights are too few to remember a paper.
	err := inBatches(ctx, t.examples[:min(len(t.examples), warmUpPapers)], t.Workers, t.describe,
		func(_ *example, s *labelledSheet) { t.learn(s, false) })
	if err != nil {
		return err
	}
	t.train.Width, t.valid.Width = current.treeFeatures(), current.treeFeatures()
	t.train.Values = make([]float32, 0, min(len(t.examples), maxTreePapers)*current.shortlistSize*current.treeFeatures())
	return inBatches(ctx, t.examples, t.Workers, t.describe, func(e *example, s *labelledSheet) {
		if e.weight > 0 {
			t.keep(e, s)
		}
		t.learn(s, true)
	})
}

// learn shows the linear model a paper's keyphrases and a sample of its other candidates.
func (t *trainer) learn(s *labelledSheet, withWording bool) {
	var residuals style
	shift := t.learner.style(s.styled)
	t.random.Shuffle(len(s.sample), func(i, j int) { s.sample[i], s.sample[j] = s.sample[j], s.sample[i] })
	for _, i := range s.sample {
		var cues []cue
		if withWording {
			cues = s.cuesOf(i)
		}
		class := s.classOf(i)
		residuals[class] += t.learner.learn(s.rowOf(i), cues, shift[class], s.labels[s.phrases[i].Key], float32(s.oneIn(i)))
	}
	if withWording {
		t.learner.learnStyle(s.styled, residuals)
	}
}

// keep adds a paper's shortlist to the training or the validation set of the trees.
func (t *trainer) keep(e *example, s *labelledSheet) {
	list, set := s.shortlist(t.learner.linear, s.terms), &t.train
	if e.valid {
		set, list.rows.Values = &t.valid, slices.Clone(list.rows.Values)
		t.heldOut = append(t.heldOut, heldOut{e, s.Document, s.labels, list})
	}
	set.Values, set.Start = append(set.Values, list.rows.Values...), append(set.Start, list.logOdds...)
	for _, p := range list.phrases {
		set.Label, set.Weight = append(set.Label, s.labels[p.Key]), append(set.Weight, e.weight)
	}
}

func (t *trainer) fitTrees(ctx context.Context) (err error) {
	if !slices.Contains(t.train.Label, true) || !slices.Contains(t.valid.Label, true) {
		return fmt.Errorf("hardly any gold keyphrase of the %d papers occurs in its title or abstract, and a ranker only picks phrases from the text; "+
			"check the labels, or train a generator", len(t.examples))
	}
	t.Log.Info("fitting the trees", "candidates", t.train.Len())
	t.forest, err = boost.Train(ctx, t.train, t.valid, boost.Options{Trees: mostTrees, Seed: t.Seed, Workers: t.Workers})
	return err
}
