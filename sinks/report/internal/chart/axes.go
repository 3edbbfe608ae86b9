package chart

import (
	"errors"
	"html/template"
	"math"
	"slices"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Axes describes a chart that has two.
type Axes struct {
	Title    string
	X        string               // what the horizontal axis counts
	XTick    func(float64) string // if set, it names the whole numbers there
	YUnit    string               // follows each figure of the vertical axis
	FromZero bool
	Short    bool // for one of several in a set

	marks  plot.ConstantTicks // if set, those of the horizontal axis
	legend legend
}

// Point is a place on the axes.
type Point = plotter.XY

// Series is a line through points in order of X, or without Line, rings round them.
type Series struct {
	Points     []Point
	Tone       Tone
	Line, Dots bool
}

// A longer line is averaged down to this many points, about one a pixel.
const maxPoints = 400

// Lines draws series over each other, leaving out points that are not finite.
func (a Axes) Lines(series ...Series) (template.HTML, error) {
	p := a.plot()
	for _, s := range series {
		points := thin(slices.DeleteFunc(slices.Clone(s.Points), func(at Point) bool { return plotter.CheckFloats(at.X, at.Y) != nil }))
		line, dots, err := plotter.NewLinePoints(plotter.XYs(points))
		if err != nil {
			return "", err
		}
		line.Color, line.Width = s.Tone.color(1), 1.5
		dots.Color, dots.Shape, dots.Radius = s.Tone.color(1), draw.CircleGlyph{}, 2.2
		if !s.Line {
			dots.Shape, dots.Radius = ring{}, 5.5
		}
		if s.Line && len(points) > 1 {
			p.Add(line)
		}
		if s.Dots || len(points) == 1 {
			p.Add(dots)
		}
	}
	return a.render(p)
}

// ring is bolder than the library's, which is a hairline.
type ring struct{}

func (ring) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	var path vg.Path
	path.Move(at.Add(vg.Point{X: style.Radius}))
	path.Arc(at, style.Radius, 0, 2*math.Pi)
	c.SetLineStyle(draw.LineStyle{Color: style.Color, Width: 1.6})
	c.Stroke(path)
}

func thin(points []Point) []Point {
	if len(points) <= maxPoints {
		return points
	}
	var means []Point
	for group := range slices.Chunk(points, (len(points)+maxPoints-1)/maxPoints) {
		var mean Point
		for _, at := range group {
			mean.X, mean.Y = mean.X+at.X/float64(len(group)), mean.Y+at.Y/float64(len(group))
		}
		means = append(means, mean)
	}
	return means
}

// Histogram draws columns of one width side by side, the first starting at from.
func (a Axes) Histogram(from, binWidth float64, heights []float64) (template.HTML, error) {
	h := &plotter.Histogram{Width: binWidth, FillColor: Blue.color(0.8)}
	for i, height := range heights {
		start := from + float64(i)*binWidth
		h.Bins = append(h.Bins, plotter.HistogramBin{Min: start + binWidth/20, Max: start + binWidth - binWidth/20, Weight: height})
	}
	p := a.plot()
	p.Add(h)
	p.X.Min, p.X.Max, a.FromZero = from, from+float64(len(heights))*binWidth, true
	return a.render(p)
}

func (a Axes) plot() *plot.Plot {
	p := plot.New()
	rule := draw.LineStyle{Color: Grey.color(0.3), Width: 0.7}
	p.Add(&plotter.Grid{Horizontal: rule})
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle, axis.Tick.Label = lettering(axis.Label.TextStyle, 11, 0.72), lettering(axis.Tick.Label, 11, 0.72)
		axis.Width, axis.Padding, axis.Tick.LineStyle, axis.Tick.Length = 0, 0, rule, 4
	}
	p.X.Label.Text, p.X.Label.Padding = a.X, 2
	return p
}

func (a Axes) render(p *plot.Plot) (template.HTML, error) {
	if a.FromZero {
		p.Y.Min = min(p.Y.Min, 0)
	}
	if p.X.Min == p.X.Max {
		p.X.Min, p.X.Max = p.X.Min-1, p.X.Max+1
	}
	if p.Y.Max-p.Y.Min <= 1e-6*max(1, math.Abs(p.Y.Max)) {
		p.Y.Max += max(1, math.Abs(p.Y.Max)/10)
	}
	if plotter.CheckFloats(p.X.Max-p.X.Min, p.Y.Max-p.Y.Min) != nil {
		return "", errors.New("there is nothing to draw")
	}
	yStep, xStep := Step(p.Y.Max-p.Y.Min, 5), Step(p.X.Max-p.X.Min, 6)
	p.Y.Min, p.Y.Max = math.Floor(p.Y.Min/yStep)*yStep, math.Ceil(p.Y.Max/yStep)*yStep
	p.Y.Tick.Marker = ticks(p.Y, yStep, func(y float64) string { return figure(y) + a.YUnit })
	if p.X.Tick.Marker = ticks(p.X, xStep, figure); a.XTick != nil {
		p.X.Tick.Marker = ticks(p.X, max(1, xStep), a.XTick)
	}
	if a.marks != nil {
		p.X.Tick.Marker = a.marks
	}
	height := vg.Length(210)
	if a.Short {
		height = 130
	}
	return render(p, a.Title, height, a.legend)
}

// Step returns the least of 1, 2 and 5 times a power of ten that covers a span in so many steps.
func Step(span float64, steps int) float64 {
	least := span / float64(steps)
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, times := range []float64{1, 2, 5} {
		if times*power >= least*(1-1e-9) {
			return times * power
		}
	}
	return 10 * power
}

func ticks(axis plot.Axis, step float64, name func(float64) string) (marks plot.ConstantTicks) {
	for n := math.Ceil(axis.Min/step - 1e-9); n <= axis.Max/step+1e-9 && len(marks) < 12; n++ {
		// The library drops a mark that rounding has pushed off the axis.
		marks = append(marks, plot.Tick{Value: max(axis.Min, min(axis.Max, n*step)), Label: name(n * step)})
	}
	return marks
}

func figure(v float64) string {
	return humanize.Commaf(math.Round(v*1e9)/1e9 + 0) // adding 0 takes the sign off a zero
}
