package chart

import (
	"html/template"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Bar is a row of a ranking: a label and a figure, written over a tinted bar.
type Bar struct {
	Label  string // any text; it is cut to fit
	Figure string
	Value  float64
	After  float64 // where the bar starts; the way there is shaded
	Mark   float64 // if above 0, a value to compare with, shown as a notch
	Tone   Tone
}

const (
	rowHeight = 23
	rowGap    = 3
	rowInset  = 6
)

// Bars draws rows from the top down. The longest bar fills the width.
func Bars(title string, bars []Bar) (template.HTML, error) {
	p := plot.New()
	p.HideAxes()
	p.X.Padding, p.Y.Padding, p.X.Min, p.X.Max = 0, 0, 0, 0
	for _, b := range bars {
		p.X.Max = max(p.X.Max, b.After+b.Value, b.Mark)
	}
	if p.X.Max == 0 {
		p.X.Max = 1
	}
	p.Add(rows(bars))
	return render(p, title, vg.Length(len(bars)*rowHeight), nil)
}

type rows []Bar

func (bars rows) Plot(c draw.Canvas, p *plot.Plot) {
	x, _ := p.Transforms(&c)
	label := lettering(text.Style{}, 12, 1)
	figure := lettering(text.Style{XAlign: draw.XRight}, 12, 1)
	for i, b := range bars {
		top := c.Max.Y - vg.Length(i*rowHeight)
		bottom := top - rowHeight + rowGap
		fill := func(from, to float64, tone Tone, opacity float64) {
			if to > from {
				right := max(x(to), x(from)+1) // the smallest share still shows
				c.SetColor(tone.color(opacity))
				c.Fill(vg.Rectangle{Min: vg.Point{X: min(x(from), c.Max.X-1), Y: bottom}, Max: vg.Point{X: right, Y: top}}.Path())
			}
		}
		fill(0, b.After, Grey, 0.12)
		fill(b.After, b.After+b.Value, b.Tone, 0.34)
		if at := min(x(b.Mark), c.Max.X-1); b.Mark > 0 { // under the text, and not through it
			c.SetColor(Orange.color(1))
			c.Fill(vg.Rectangle{Min: vg.Point{X: at - 3, Y: bottom}, Max: vg.Point{X: at + 1, Y: bottom + 4}}.Path())
		}
		room := c.Max.X - c.Min.X - 4*rowInset - figure.Width(b.Figure)
		c.FillText(label, vg.Point{X: c.Min.X + rowInset, Y: bottom + 4}, fit(b.Label, label, room))
		c.FillText(figure, vg.Point{X: c.Max.X - rowInset, Y: bottom + 4}, b.Figure)
	}
}

// fit makes one line of a label, and cuts it to a width.
func fit(label string, style text.Style, room vg.Length) string {
	var line strings.Builder
	face := style.Handler.Cache().Lookup(style.Font, style.Font.Size)
	for _, r := range label {
		if unicode.IsControl(r) {
			r = ' '
		}
		// Past Cyrillic, the browser has to find another font, whose letters may be square.
		advance := style.Font.Size
		if r < 0x500 {
			advance = face.Width(string(r))
		}
		if room -= advance; room < style.Font.Size {
			return line.String() + "…"
		}
		line.WriteRune(r)
	}
	return line.String()
}
