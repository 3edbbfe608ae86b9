package selection

import (
	"context"
	"fmt"
	"strings"

	"paperpipe/internal/extract/ranker"
	"paperpipe/internal/run"
	"paperpipe/paper"
	"paperpipe/stages"
)

const (
	minValid = 50
	maxValid = 10_000 // far more than some eighty weights need

	// Without --valid, one paper in so many is held out, up to a limit.
	heldOutEvery, maxHeldOut = 8, 3000
)

// read loads the papers, and sees to it that none for training is also one for validation or for a test.
func (j *job) read(ctx context.Context) (err error) {
	if len(j.o.Decontaminate) > 0 {
		if j.testSets, err = j.TestSets(ctx, j.o.Decontaminate); err != nil {
			return err
		}
	}
	if len(j.o.Valid) > 0 {
		if j.validSets, err = j.Discover(ctx, j.o.Valid, j.Fields); err != nil {
			return fmt.Errorf("--valid: %w", err)
		}
	}
	tests, err := j.IndexTestSets(ctx, j.testSets)
	if err != nil {
		return err
	}
	j.LogSources()
	input, err := j.ReadLabelled(ctx, j.Sources, j.Limit, tests)
	if err != nil {
		return err
	}
	valid, err := j.ReadLabelled(ctx, j.validSets, 0, tests)
	if err != nil {
		return fmt.Errorf("--valid: %w", err)
	}
	j.papers, j.rejects = input.Papers, append(input.Rejects, valid.Rejects...)
	records := &j.Metrics.Records
	records.Read = int64(len(j.papers) + len(valid.Papers) + len(j.rejects))
	err = j.split(valid.Papers)
	records.Kept = records.Read - int64(len(j.rejects))
	for _, r := range j.rejects {
		records.Rejected[r.Reason]++
	}
	j.CheckMalformed()
	return err
}

// split chooses the validation papers, and takes them and their twins out of the training papers.
func (j *job) split(valid []paper.Paper) error {
	heldOut := make(map[*paper.Paper]bool)
	if len(j.o.Valid) > 0 {
		all := ranker.Distinct(valid, j.Seed)
		if j.parts.Valid = all[:min(len(all), maxValid)]; len(all) < minValid {
			return run.Usagef("--valid has %d different papers with gold keyphrases, and tuning needs %d", len(all), minValid)
		}
	} else {
		all := ranker.Distinct(j.papers, j.Seed)
		j.parts.Valid = all[:min(len(all), max(minValid, min(len(all)/heldOutEvery, maxHeldOut)))]
	}
	twins := stages.NewTestSet()
	for _, p := range j.parts.Valid {
		twins.Add(p)
		heldOut[p] = true
	}
	training := paper.Batch{Papers: make([]paper.Paper, 0, len(j.papers))}
	for i := range j.papers {
		if !heldOut[&j.papers[i]] {
			training.Papers = append(training.Papers, j.papers[i])
		}
	}
	training.Filter(func(p *paper.Paper) (reason, detail string) {
		if detail, found := twins.Match(p.Title, p.Abstract); found {
			return "contaminated", strings.Replace(detail, "test paper", "validation paper", 1)
		}
		return "", ""
	})
	j.papers, j.rejects = training.Papers, append(j.rejects, training.Rejects...)
	if n := len(ranker.Distinct(j.papers, j.Seed)); n < ranker.MinPapers {
		return run.Usagef("the select recipe needs %d different papers with gold keyphrases besides the %d for validation, and the input has %d",
			ranker.MinPapers, len(j.parts.Valid), n)
	}
	return nil
}
