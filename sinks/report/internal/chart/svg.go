// Package chart draws the reports' charts with gonum/plot, as SVG to put straight
// into a page. A chart takes the page's font and text colour, scales with its
// container, and needs no inline style, which the page's policy forbids.
package chart

import (
	"fmt"
	"html"
	"html/template"
	"image/color"
	"regexp"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A chart is this narrow so that its text can still be read when it is scaled to a phone.
const width = 400

// Tone is a colour that shows on a light page and on a dark one. The page's
// style sheet has a class of the same name, for legends.
type Tone string

const (
	Blue   Tone = "blue"
	Orange Tone = "orange"
	Grey   Tone = "grey"
)

func (t Tone) color(opacity float64) color.Color {
	c := color.NRGBA{0x3b, 0x82, 0xf6, uint8(255 * opacity)}
	switch t {
	case Orange:
		c.R, c.G, c.B = 0xf0, 0x7d, 0x20
	case Grey:
		c.R, c.G, c.B = 0x8b, 0x95, 0xa5
	}
	return c
}

// lettering is black, which gonum leaves unsaid, and so the text inherits the page's colour.
// Liberation Sans, which measures it, has the widths of Arial and Helvetica.
func lettering(style text.Style, size vg.Length, opacity float64) text.Style {
	style.Font = font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
	style.Color, style.Handler = color.NRGBA{A: uint8(255 * opacity)}, text.Plain{Fonts: font.DefaultCache}
	return style
}

// gonum escapes the quotes in a label, so this matches none of a label's text.
var styleAttribute = regexp.MustCompile(`\s+style="[^"]*"`)

func render(p *plot.Plot, title string, height vg.Length, below legend) (template.HTML, error) {
	p.BackgroundColor = nil
	height += below.height()
	canvas := vgsvg.New(width, height)
	p.Draw(draw.Crop(draw.New(canvas), 0, 0, below.height(), 0))
	below.draw(draw.New(canvas))
	var document strings.Builder
	if _, err := canvas.WriteTo(&document); err != nil {
		return "", err
	}
	_, body, _ := strings.Cut(document.String(), "<g ")
	return template.HTML(fmt.Sprintf(`<svg viewBox="0 0 %d %.0f" role="group" aria-label="%s"><g %s`,
		width, height, html.EscapeString(title), styleAttribute.ReplaceAllStringFunc(body, asAttributes))), nil
}

// asAttributes turns style="a:b;c:d" into a="b" c="d", and leaves the choice of font to the page.
func asAttributes(style string) string {
	var out strings.Builder
	for rule := range strings.SplitSeq(strings.Split(style, `"`)[1], ";") {
		if name, value, _ := strings.Cut(rule, ":"); name == "font-size" || !strings.HasPrefix(name, "font-") {
			fmt.Fprintf(&out, ` %s="%s"`, name, value)
		}
	}
	return out.String()
}

var viewBox = regexp.MustCompile(`^<svg viewBox="0 0 \d+ (\d+)"`)

// Alone makes a file of a chart, with a caption and on white, for a page that is not ours.
func Alone(chart template.HTML, caption string) []byte {
	const margin, top = 16, 36
	height, _ := strconv.Atoi(viewBox.FindStringSubmatch(string(chart))[1])
	w, h := width+2*margin, height+top+margin
	_, body, _ := strings.Cut(string(chart), ">")
	caption = html.EscapeString(fit(caption, lettering(text.Style{}, 13, 1), width))
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%d" height="%d" fill="#1b2430" font-family="Arial, Helvetica, Liberation Sans, sans-serif">
<title>%s</title>
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="%d" y="24" font-size="13">%s</text>
<g transform="translate(%d %d)">%s</g>
</svg>
`, w, h, w*3/2, h*3/2, caption, margin, caption, margin, top, strings.TrimSuffix(strings.TrimSpace(body), "</svg>"))
}
