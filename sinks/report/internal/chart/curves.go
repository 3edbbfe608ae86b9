package chart

import (
	"html/template"
	"image/color"
	"math"
	"slices"

	"paperpipe/internal/run/metrics"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Okabe and Ito's colours, which the colour-blind can tell apart, with grey for their black and a darker yellow.
var palette = []color.NRGBA{
	{0x00, 0x72, 0xb2, 0xff}, {0xe6, 0x9f, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff}, {0xcc, 0x79, 0xa7, 0xff},
	{0x56, 0xb4, 0xe9, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0x8b, 0x95, 0xa5, 0xff}, {0xb8, 0xae, 0x1c, 0xff},
}

var glyphs = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}}

// Curves draws them over a logarithmic horizontal axis, with their names below. One at least must have Points.
func (a Axes) Curves(curves []metrics.Curve) (template.HTML, error) {
	p := a.plot()
	var xs []float64
	for _, c := range curves {
		for _, m := range c.Points {
			xs = append(xs, math.Log10(m.X))
		}
	}
	slices.Sort(xs)
	if len(xs) == 0 {
		return a.render(p)
	}
	pad := max(xs[len(xs)-1]-xs[0], 0.5) / 25
	from, to := xs[0]-pad, xs[len(xs)-1]+pad
	for _, x := range xs {
		if last := len(a.marks) - 1; last < 0 || x-a.marks[last].Value > (to-from)/9 {
			a.marks = append(a.marks, plot.Tick{Value: x, Label: humanize.Commaf(math.Round(math.Pow(10, x)))})
		}
	}
	for i, c := range curves {
		k := key{name: c.Name, line: draw.LineStyle{Color: palette[i%len(palette)], Width: 1.5}}
		points := plotter.XYs{{X: from, Y: c.Level}, {X: to, Y: c.Level}}
		if len(c.Points) == 0 {
			k.line.Dashes = []vg.Length{4, 3}
		} else {
			points, k.dot = nil, draw.GlyphStyle{Color: k.line.Color, Radius: 2.6, Shape: glyphs[i%len(glyphs)]}
		}
		for _, m := range c.Points {
			x := math.Log10(m.X)
			if points = append(points, Point{X: x, Y: m.Y}); m.Spread > 0 {
				whisker := plotter.XYs{{X: x, Y: max(0, m.Y-m.Spread)}, {X: x, Y: m.Y + m.Spread}}
				p.Add(&plotter.Line{XYs: whisker, LineStyle: draw.LineStyle{Color: k.line.Color, Width: 0.8}})
			}
		}
		if p.Add(&plotter.Line{XYs: points, LineStyle: k.line}); len(c.Points) > 0 {
			p.Add(&plotter.Scatter{XYs: points, GlyphStyle: k.dot})
		}
		a.legend = append(a.legend, k)
	}
	p.X.Min, p.X.Max = from, to
	return a.render(p)
}

// legend names a chart's lines, two to a row.
type legend []key

type key struct {
	name string
	line draw.LineStyle
	dot  draw.GlyphStyle
}

const keyHeight = 16

func (l legend) height() vg.Length {
	if len(l) == 0 {
		return 0
	}
	return vg.Length((len(l)+1)/2*keyHeight + rowInset)
}

func (l legend) draw(c draw.Canvas) {
	const sample = 20
	style := lettering(text.Style{YAlign: draw.YCenter}, 11, 1)
	for i, k := range l {
		x, y := vg.Length(i%2*width/2+rowInset), l.height()-rowInset-vg.Length(i/2*keyHeight+keyHeight/2)
		if c.StrokeLine2(k.line, x, y, x+sample, y); k.dot.Shape != nil {
			c.DrawGlyph(k.dot, vg.Point{X: x + sample/2, Y: y})
		}
		c.FillText(style, vg.Point{X: x + sample + rowInset, Y: y}, fit(k.name, style, width/2-sample-rowInset))
	}
}
