package study

import (
	"context"
	"fmt"
	"slices"

	"paperpipe/internal/run/metrics"
	"paperpipe/internal/run/progress"
	"paperpipe/train/internal/study/design"
)

// runCells starts, whenever fewer than Jobs are running, the first cell that waits for no other.
func (j *job) runCells(ctx context.Context, todo []*cell) error {
	return j.run.Phase("cells", 0, func(*progress.Meter) error { // cells differ too much for their count to tell the time left
		waiting, ended, running := slices.Clone(todo), make(chan *cell), 0
		unfinished := map[*design.Cell]bool{}
		for _, c := range todo {
			unfinished[c.Cell] = true
		}
		ready := func(c *cell) bool {
			return !slices.ContainsFunc(c.Needs(), func(need *design.Cell) bool { return unfinished[need] })
		}
		for {
			if i := slices.IndexFunc(waiting, ready); i >= 0 && running < j.Jobs && ctx.Err() == nil {
				c := waiting[i]
				waiting, running = slices.Delete(waiting, i, i+1), running+1
				go func() {
					j.advance(ctx, c, j.execute, noRepeats)
					ended <- c
				}()
				continue
			} else if running == 0 {
				return context.Cause(ctx)
			}
			c := <-ended
			running--
			delete(unfinished, c.Cell)
			switch trainCPU, predictCPU, _ := c.cost(); {
			case ctx.Err() != nil:
			case c.status == metrics.CellFailed:
				j.log.Warn("cell failed", "cell", c.Name, "cause", c.problem)
			default:
				j.log.Info("cell done", "cell", c.Name, "cpu_seconds", fmt.Sprintf("%.1f", trainCPU+predictCPU), "left", len(unfinished))
			}
		}
	})
}

// runTimings has the machine to itself. It goes round the cells, so that a slow spell falls on them all.
func (j *job) runTimings(ctx context.Context, todo []*cell) error {
	repeats := 0
	for _, c := range todo {
		for _, t := range c.Timings {
			repeats = max(repeats, t.Repeat)
		}
	}
	if repeats == 0 {
		return nil
	}
	return j.run.Phase("speed", 0, func(*progress.Meter) error {
		for repeat := 1; repeat <= repeats; repeat++ {
			for _, c := range todo {
				if len(c.Timings) > 0 && ctx.Err() == nil {
					j.advance(ctx, c, j.execute, repeat)
				}
			}
		}
		return context.Cause(ctx)
	})
}
