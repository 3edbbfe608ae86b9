package report

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"paperpipe/internal/run/metrics"
	"paperpipe/sinks/report/internal/chart"
)

// training shows how a model learned.
func (p *page) training(c *chapter) error {
	if t := p.Training; t != nil {
		c.add(p.validation().turned().panel())
		c.add(section{"The ranker", [][]string{
			{"trees", "phrases known", "calibration error"},
			append(commas(int64(t.Trees), int64(t.Phrases)), fmt.Sprintf("%.3f", t.CalibrationError)),
		}}.turned().panel())
	}
	l := p.Learning
	if l == nil {
		return nil
	}
	if err := drawLoss(l, c); err != nil {
		return err
	}
	figures := learningSection(l).turned().panel()
	figures.Tall = true
	c.add(figures)
	if l.Seconds <= 0 {
		return nil
	}
	share := func(label string, seconds float64, tone chart.Tone) chart.Bar {
		return chart.Bar{Label: label, Figure: duration(seconds) + " · " + percent(seconds, l.Seconds), Value: seconds, Tone: tone}
	}
	note := fmt.Sprintf("Over all the runs that it took: %s tokens a second, and %s of CPU time in the first process.",
		humanize.Comma(int64(float64(l.Tokens)/l.Seconds)), duration(l.CPUSeconds))
	return c.addBars(panel{Title: "Where the time went", Note: note}, []chart.Bar{
		share("working", max(0, l.Seconds-l.WaitSeconds), chart.Blue), share("waiting for data", l.WaitSeconds, chart.Orange),
	})
}

func drawLoss(l *metrics.Learning, c *chapter) error {
	about := panel{Title: "Loss"}
	var series []chart.Series
	add := func(name string, losses []metrics.Point, s chart.Series) {
		for _, at := range losses {
			s.Points = append(s.Points, chart.Point{X: float64(at.Step), Y: at.Loss})
		}
		if len(losses) > 0 {
			series, about.Legend = append(series, s), append(about.Legend, legend{s.Tone, name})
		}
	}
	add("training", l.TrainLoss, chart.Series{Tone: chart.Blue, Line: true})
	add("validation", l.ValidLoss, chart.Series{Tone: chart.Orange, Line: true, Dots: len(l.ValidLoss) <= 40})
	if len(series) == 0 {
		return nil
	}
	if best, found := bestLoss(l); found {
		series = append(series, chart.Series{Points: []chart.Point{{X: float64(best.Step), Y: best.Loss}}, Tone: chart.Orange})
		about.Note = fmt.Sprintf("The ring marks step %s, whose weights were kept.", humanize.Comma(best.Step))
	}
	return c.addLines(about, chart.Axes{X: "step", XTick: humanize.Commaf}, series...)
}

// bestLoss returns the validation loss of the weights that were kept.
func bestLoss(l *metrics.Learning) (metrics.Point, bool) {
	if i := slices.IndexFunc(l.ValidLoss, func(at metrics.Point) bool { return at.Step == l.BestStep }); i >= 0 {
		return l.ValidLoss[i], true
	}
	return metrics.Point{}, false
}

func learningTiles(l *metrics.Learning) []tile {
	tiles := []tile{{compact(l.Steps), "steps"}}
	if best, found := bestLoss(l); found {
		tiles = append(tiles, tile{fmt.Sprintf("%.3f", best.Loss), "validation loss"})
	}
	return append(tiles, tile{duration(l.Seconds), "of training"}, tile{percent(l.WaitSeconds, l.Seconds), "waiting for data"})
}

// learningSection is the training in a table.
func learningSection(l *metrics.Learning) section {
	s := section{"Training of " + l.Recipe + " on " + l.Device, [][]string{nil, nil}}
	if l.Processes > 1 {
		s.Title += fmt.Sprintf(", in %d processes", l.Processes)
	}
	add := func(name, value string) { s.Rows[0], s.Rows[1] = append(s.Rows[0], name), append(s.Rows[1], value) }
	add("parameters", humanize.Comma(l.Parameters))
	steps := humanize.Comma(l.Steps)
	if l.StoppedEarly {
		steps += " (stopped early)"
	}
	add("steps", steps)
	add("examples seen", humanize.Comma(l.Examples))
	add("tokens", humanize.Comma(l.Tokens))
	if len(l.TrainLoss) > 0 {
		add("last training loss", fmt.Sprintf("%.3f", l.TrainLoss[len(l.TrainLoss)-1].Loss))
	}
	if best, found := bestLoss(l); found {
		add("step kept", humanize.Comma(best.Step))
		add("its validation loss", fmt.Sprintf("%.3f", best.Loss))
	}
	add("time", duration(l.Seconds))
	add("waiting for data", percent(l.WaitSeconds, l.Seconds))
	return s
}
