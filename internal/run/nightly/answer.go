package nightly

import (
	"context"
	"fmt"

	"paperpipe/internal/storage/table"
	"paperpipe/paper"
	"paperpipe/stages/keyphrase"
)

// answer is all that a model has to say of a paper.
type answer struct {
	Phrases   []paper.Keyphrase
	Generated bool // the model writes text
	Raw       string
	Truncated bool
	InputCut  bool
	Concepts  []keyphrase.Concept
	Foreign   bool // the model does not read the paper's language
}

func (a *answer) status() string {
	switch {
	case a.Foreign:
		return table.StatusUnsupportedLanguage
	case len(a.Phrases) == 0:
		return table.StatusNoPhrases
	}
	return table.StatusOK
}

// answerer is a model, in this process or another.
type answerer interface {
	answer(ctx context.Context, papers []paper.Paper) ([]*answer, error)
	close()
}

type inProcess struct {
	model   *keyphrase.Model
	predict predictFunc
}

func (m inProcess) close() { _ = m.model.Close() }

func (m inProcess) answer(ctx context.Context, papers []paper.Paper) (answers []*answer, err error) {
	defer func() {
		if v := recover(); v != nil {
			answers, err = nil, fmt.Errorf("panic: %v", v)
		}
	}()
	predicted, err := m.predict(ctx, paper.Batch{Papers: papers})
	if err != nil {
		return nil, err
	}
	answers = make([]*answer, len(papers))
	for i, r := range predicted.Results {
		answers[i] = &answer{r.Keyphrases, r.Generated, r.RawOutput, r.Truncated, r.InputTruncated, r.Concepts, r.UnsupportedLanguage}
	}
	return answers, nil
}

// harmless tells a model that fails on one paper from one that fails on all.
var harmless = paper.Paper{
	ID: "harmless", Title: "Sensor networks", Abstract: "We study the energy use of routing in wireless sensor networks.", Lang: "en",
}

// predict answers a batch. If that fails it tries each paper alone, and blames a
// paper only if it fails again while the model still answers a harmless one.
func (w *worker) predict(ctx context.Context, b *batch) (_ *batch, err error) {
	if b.answers, err = w.answer(ctx, b.papers); err == nil || ctx.Err() != nil {
		return b, context.Cause(ctx)
	}
	w.run.Log.Warn("a batch failed; trying its papers one at a time", "error", err)
	b.answers = make([]*answer, len(b.papers))
	for i, p := range b.papers {
		answers, err := w.answer(ctx, b.papers[i:i+1])
		if err == nil {
			b.answers[i] = answers[0]
			continue
		}
		_, broken := w.answer(ctx, []paper.Paper{harmless})
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case broken != nil:
			return nil, fmt.Errorf("the model fails on any paper: %w", broken)
		}
		w.run.Log.Warn("the model fails on a paper, which is rejected", "id", p.ID, "file", p.SourceFile, "line", p.SourceLine, "error", err)
	}
	return b, nil
}
